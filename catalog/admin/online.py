"""The admin's panel for the online update: where the data ends, the button, and the progress."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import permission_required
from django.core.exceptions import ValidationError
from django.db.models import Count, Max
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from catalog.models import DataSet, Movie, OnlineUpdate
from catalog.search.wanted import count_wanted_movies
from catalog.sources.online import asking
from recsite.core.progress import Report

PERMISSIONS = ["catalog.add_movie", "catalog.change_movie"]
FILMS_OF_A_COVERED_YEAR = 20
STAGE_NAMES = {
    "ratings": gettext_lazy("GroupLens’s films and ratings"),
    "wanted": gettext_lazy("Members’ missing films"),
    "years": gettext_lazy("Later films"),
    "details": gettext_lazy("Credits, titles, series and age ratings"),
    "plots": gettext_lazy("Plots"),
    "posters": gettext_lazy("Posters"),
    "training": gettext_lazy("Retraining"),
}


class UpdateForm(forms.Form):
    most_ratings = forms.IntegerField(
        label=gettext_lazy("Ratings to take"),
        min_value=0,
        max_value=asking.MOST_RATINGS,
        help_text=gettext_lazy(
            "With two million, the site and its update take about 3 GB of memory. 0 leaves GroupLens out."
        ),
    )
    contact = forms.CharField(
        label=gettext_lazy("Your address"),
        max_length=OnlineUpdate.MAX_CONTACT,
        help_text=gettext_lazy("An e-mail or web address. Wikimedia requires one with every request."),
    )
    look_up_wanted = forms.BooleanField(
        label=gettext_lazy("Look up members’ missing films"),
        required=False,
        help_text=gettext_lazy(
            "The titles, years and ids of films that members have added for themselves or are waiting for "
            "go to Wikidata, without names or ratings."
        ),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if settings.CONTACT:
            del self.fields["contact"]


def panel_context(request: HttpRequest) -> dict[str, Any]:
    update = asking.current_update()
    contact = asking.owners_contact() or getattr(request.user, "email", "")
    by_year = dict(Movie.objects.values_list("year").annotate(count=Count("*")))
    years = [year for year in by_year if year and year <= timezone.now().year]
    covered = [year for year in years if by_year[year] >= FILMS_OF_A_COVERED_YEAR]
    return _progress_context(update) | {
        "update_form": UpdateForm(
            initial={"most_ratings": update.most_ratings, "contact": contact, "look_up_wanted": True}
        ),
        "n_movies": sum(by_year.values()),
        "last_year": max(covered or years, default=None),
        "ratings_end": DataSet.objects.filter(raters_removed_at=None).aggregate(at=Max("ends_at"))["at"],
        "is_first_update": not DataSet.objects.filter(from_update=True).exists()
        and not update.finished_stages,
        "n_wanted": count_wanted_movies(),
        "scheduled": settings.ONLINE_UPDATES,
        "has_tmdb_token": bool(settings.TMDB_TOKEN),
    }


def _progress_context(update: OnlineUpdate) -> dict[str, Any]:
    is_running = asking.UPDATING.is_held()
    states = dict.fromkeys(update.finished_stages, _("done"))
    states |= dict.fromkeys(update.stopped_stages, _("stopped")) | dict.fromkeys(update.stages, _("waiting"))
    failed = {stage for _text, stage in update.problems}
    states |= dict.fromkeys(failed, _("failed"))
    if is_running:
        states[update.running_stage] = update.status
    return {
        "update": update,
        "is_running": is_running,
        "is_under_way": is_running or not failed.issuperset(update.stages),
        "problems": list(dict.fromkeys(text for text, _stage in update.problems)),
        "stages": [(name, states[stage]) for stage, name in STAGE_NAMES.items() if stage in states],
        "update_report": Report.from_json(update.report).lines(),
    }


@permission_required(PERMISSIONS, raise_exception=True)
def show_progress(request: HttpRequest) -> HttpResponse:
    context = _progress_context(asking.current_update())
    if not context["is_under_way"]:
        return HttpResponseClientRefresh()
    return render(request, "admin/catalog/_update_progress.html", context)


@require_POST
@permission_required(PERMISSIONS, raise_exception=True)
def change_update(request: HttpRequest) -> HttpResponse:
    """Start, stop or resume."""
    if "stop" in request.POST:
        asking.stop_update()
        return redirect("admin:index")
    try:
        if "resume" in request.POST:
            asking.resume_update()
        elif (form := UpdateForm(request.POST)).is_valid():
            asking.ask_for_update(**form.cleaned_data)
        else:
            raise ValidationError(form.errors.as_data())
    except ValidationError as error:
        messages.error(request, " ".join([_("The update was not started."), *error.messages]))
    else:
        asking.wake_worker()
    return redirect("admin:index")


@require_POST
@permission_required("catalog.add_movie", raise_exception=True)
def look_up(request: HttpRequest) -> HttpResponse:
    """Look up members' missing films, and nothing else."""
    asking.ask_for(["wanted"])
    asking.wake_worker()
    messages.success(request, _("Asking Wikidata. Waiting ratings are applied as their films arrive."))
    back = request.POST.get("next", "")
    return redirect(
        back if back.startswith("/") and url_has_allowed_host_and_scheme(back, None) else "admin:index"
    )
