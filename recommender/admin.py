"""The recommender's entries in the admin's index. Most lead to the dashboard's own pages."""

from typing import Any

from django.contrib import admin
from django.contrib.admin.models import LogEntry
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy

from catalog.admin.read_only import ReadOnlyAdmin
from recommender.models import Evaluation, ModelVersion, TrainingPlan, TrainingRun
from recsite.core.languages.recorded import translate_recorded


@admin.register(Evaluation, ModelVersion, TrainingPlan)
class DashboardLink(ReadOnlyAdmin):
    """All staff may read the dashboard. Its buttons ask for permissions of their own."""

    PAGES = {Evaluation: "evaluation", ModelVersion: "retraining", TrainingPlan: "training_settings"}

    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.is_staff

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_staff

    def changelist_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect(self.PAGES[self.model])

    change_view = changelist_view


@admin.register(TrainingRun)
class TrainingRunAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "kind", "trigger", "status", "started_at", "took", "n_ratings", "outcome"]
    list_filter = ["status", "kind", "trigger"]
    exclude = ["heartbeat_at", "progress", "cancel_requested"]

    @admin.display(description=gettext_lazy("duration"))
    def took(self, run: TrainingRun) -> str:
        return run.duration

    @admin.display(description=gettext_lazy("message"))
    def outcome(self, run: TrainingRun) -> str:
        return translate_recorded(run.message)


@admin.register(LogEntry)
class LogEntryAdmin(ReadOnlyAdmin):
    list_display = ["action_time", "user", "content_type", "object_repr", "action_flag", "get_change_message"]
    list_filter = ["action_flag", ("content_type", admin.RelatedOnlyFieldListFilter)]
    list_select_related = ["user", "content_type"]
    search_fields = ["user__username", "object_repr", "change_message"]
