"""What the views share: who is asking, and how a button's press is answered."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.http import url_has_allowed_host_and_scheme
from django_htmx.http import trigger_client_event
from django_htmx.middleware import HtmxDetails

from recsite.accounts.models import User
from recsite.core.languages.text import one_full_stop


class MemberRequest(HttpRequest):
    user: User
    htmx: HtmxDetails


def go_back(request: HttpRequest, otherwise: str) -> HttpResponse:
    origin = request.headers.get("Referer", "")
    is_ours = url_has_allowed_host_and_scheme(origin, {request.get_host()})
    return HttpResponseRedirect(origin if is_ours else otherwise)


def confirm(request: MemberRequest, sentence: str, *, otherwise: str, **context: object) -> HttpResponse:
    """Say what a button did: in a toast while the page refreshes itself, or else back on that page."""
    context["sentence"] = one_full_stop(sentence)
    if request.htmx:
        return trigger_client_event(render(request, "pages/_toast.html", context), "changed")
    messages.success(request, render_to_string("pages/_confirmation.html", context, request))
    return go_back(request, otherwise)


def refuse(request: MemberRequest, *problems: str) -> HttpResponse:
    template = "pages/_refusal.html" if request.htmx else "400.html"
    return render(request, template, {"problem": " ".join(problems)}, status=400)
