from django.apps import AppConfig

from recsite.core.languages.particles import teach_particles


class WebConfig(AppConfig):
    name = "recsite.web"

    def ready(self) -> None:
        teach_particles()
