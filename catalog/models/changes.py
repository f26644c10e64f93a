"""The log of what has changed among each member's marks."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from catalog.models.fields import InstantField


class Change(models.Model):
    """Says that a mark changed; its own table says what it is now. Written by catalog.ratings.triggers.

    A member's rows are numbered in the order of their commits.
    """

    # No constraint: deleting an account logs the removal of its marks, and a trigger then clears its log.
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.DO_NOTHING,
        related_name="changes",
        db_index=False,
        db_constraint=False,
    )
    kind = models.CharField(max_length=20)
    subject = models.CharField(max_length=120, help_text="A film's id, or a feature as kind:key.")
    logged_at = InstantField(default=timezone.now)
    decided_at = InstantField(
        null=True,
        help_text="When the member removed, restored or repeated the mark, which its own time doesn't tell.",
    )

    class Meta:
        default_permissions = ()
        indexes = [
            models.Index(fields=["user", "id"], name="changes_in_order"),
            models.Index(fields=["user", "kind", "subject"], name="changes_by_subject"),
        ]

    def __str__(self) -> str:
        return f"Change to {self.kind} {self.subject}"
