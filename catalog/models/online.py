"""What keeping the catalogue current has to remember between runs."""

from datetime import timedelta

from django.db import models
from django.db.models import Q
from django.utils import timezone

from recsite.core.clock import is_pending


class OnlineUpdate(models.Model):
    """The one row that says which online work is asked for, and who is doing it."""

    LONGEST_HOLD = timedelta(minutes=10)

    stages = models.JSONField(default=list, help_text="Those that are asked for and not yet finished.")
    holder = models.CharField(max_length=32, blank=True)
    held_until = models.DateTimeField(default=timezone.now)
    first_year = models.PositiveSmallIntegerField(null=True, help_text="Where the catalogue ended at first.")
    status = models.TextField(blank=True)

    class Meta:
        default_permissions = ()
        constraints = [models.CheckConstraint(condition=Q(id=1), name="one_online_update")]

    def __str__(self) -> str:
        return self.status

    @property
    def is_running(self) -> bool:
        return is_pending(self.held_until, self.LONGEST_HOLD)


class LookUp(models.Model):
    """A question that a service has been asked. A run goes on from those that have no row or are due."""

    key = models.CharField(max_length=100, unique=True)
    due_at = models.DateTimeField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.key


class DeletedId(models.Model):
    """An outside id of a film that staff deleted, so that no automatic source adds it again."""

    source = models.CharField(max_length=120)
    value = models.CharField(max_length=40)

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["source", "value"], name="deleted_id_once")]

    def __str__(self) -> str:
        return f"{self.source}:{self.value}"
