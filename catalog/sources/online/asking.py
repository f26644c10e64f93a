"""Asking for online work. The request is a row, so it outlives a lost message or a killed worker."""

from collections.abc import Iterable

from django.db import transaction

from catalog.models import OnlineUpdate

STAGES = ("wanted", "years", "credits", "posters")


@transaction.atomic
def change_stages(*, add: Iterable[str] = (), remove: Iterable[str] = ()) -> list[str]:
    update, _ = OnlineUpdate.objects.select_for_update().get_or_create(pk=1)
    stages = {*update.stages, *add} - {*remove}
    update.stages = [stage for stage in STAGES if stage in stages]
    update.save(update_fields=["stages"])
    return update.stages
