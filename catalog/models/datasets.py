"""The data sets of outside raters that have been imported."""

from django.db import models
from django.utils.translation import gettext_lazy as _


class DataSet(models.Model):
    """Its raters are the users whose `dataset` is its name. The row outlives them."""

    name = models.CharField(_("name"), max_length=100, unique=True)
    is_release = models.BooleanField(
        _("has MovieLens’s film ids"),
        default=False,
        help_text=_("The 100K release and look-alikes have their own."),
    )
    imported_at = models.DateTimeField(_("imported at"), null=True, blank=True)
    unfinished = models.BooleanField(
        _("unfinished"),
        default=False,
        help_text=_("An import is under way or was cut short. Running it again completes it."),
    )
    raters_removed_at = models.DateTimeField(_("raters removed at"), null=True, blank=True)
    sample_loaded = models.BooleanField(
        null=True, editable=False, help_text="Whether the site’s own sample is complete. Empty for any other."
    )

    starter_edition = models.CharField(
        max_length=20, blank=True, editable=False, help_text="The starter catalogue that the sample last got."
    )

    ends_at = models.DateTimeField(_("latest rating"), null=True, blank=True)
    from_update = models.BooleanField(
        default=False, editable=False, help_text=_("The next update replaces it.")
    )
    most_ratings = models.PositiveIntegerField(
        null=True,
        editable=False,
        help_text=_("The limit that an update took it with, once that has finished."),
    )

    class Meta:
        verbose_name = _("data set")
        verbose_name_plural = _("data sets")
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def id_source(self) -> str:
        """The `OutsideId.source` of this data set's own film ids."""
        return f"dataset:{self.name}"
