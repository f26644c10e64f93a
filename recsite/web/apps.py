from django.apps import AppConfig

from recsite.core.languages.particles import teach_particles
from recsite.core.languages.speed import shorten_lookups


class WebConfig(AppConfig):
    name = "recsite.web"

    def ready(self) -> None:
        teach_particles()
        shorten_lookups()
