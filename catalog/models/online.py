"""What keeping the catalogue current has to remember between runs."""

from django.db import models
from django.db.models import Q

USUAL_RATINGS = 2_000_000  # As many as a small machine copes with.


class OnlineUpdate(models.Model):
    """The one row that says which online work is asked for, and how far it is."""

    MAX_CONTACT = 200

    stages = models.JSONField(default=list, help_text="Those that are asked for and not yet finished.")
    finished_stages = models.JSONField(default=list, help_text="Those of the latest request.")
    stopped_stages = models.JSONField(default=list, help_text="Those that resuming asks for again.")
    most_ratings = models.PositiveIntegerField(default=USUAL_RATINGS)
    release_path = models.TextField(blank=True, help_text="A zip that stands in for GroupLens's download.")
    contact = models.CharField(
        max_length=MAX_CONTACT, blank=True, help_text="How Wikimedia can reach the owner."
    )
    first_year = models.PositiveSmallIntegerField(null=True, help_text="Where the catalogue ended at first.")
    running_stage = models.CharField(max_length=20, blank=True)
    status = models.TextField(blank=True, help_text="The step under way.")
    report = models.JSONField(default=dict, help_text="What the latest request has done so far.")
    problems = models.JSONField(default=list)

    class Meta:
        default_permissions = ()
        constraints = [models.CheckConstraint(condition=Q(id=1), name="one_online_update")]

    def __str__(self) -> str:
        return self.status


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
