"""The imported data sets, to look at. Commands import them and remove their raters."""

from django.contrib import admin
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from catalog.admin.read_only import ReadOnlyAdmin
from catalog.models import DataSet
from recsite.accounts.models import User


@admin.register(DataSet)
class DataSetAdmin(ReadOnlyAdmin):
    list_display = ["name", "raters", "is_release", "imported_at", "state"]
    readonly_fields = ["raters", "state"]
    exclude = ["unfinished"]

    @admin.display(description=gettext_lazy("raters"))
    def raters(self, dataset: DataSet) -> str:
        return f"{User.objects.filter(dataset=dataset.name).count():,}"

    @admin.display(description=gettext_lazy("state"))
    def state(self, dataset: DataSet) -> str:
        if dataset.unfinished:
            return _("Being imported, or cut short: running import_movielens again completes it.")
        if not User.objects.filter(dataset=dataset.name).exists():
            return _("Only its films are here.")
        return _("To remove its raters, run: recsite remove_raters %(name)s") % {"name": dataset.name}
