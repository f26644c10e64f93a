"""The page on which a member lets an app in."""

from typing import cast
from urllib.parse import urlencode, urlsplit

from csp.decorators import csp_update
from django import forms
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from recsite.accounts.devices.authorizing import destination_of, issue_code
from recsite.accounts.models import User
from recsite.accounts.views.base import refuse


class AppRequest(forms.Form):
    redirect_uri = forms.CharField(max_length=500)
    code_challenge = forms.RegexField(r"\A[A-Za-z0-9_-]{43}\Z")
    code_challenge_method = forms.ChoiceField(choices=[("S256", "S256")], required=False)
    state = forms.CharField(max_length=500, required=False, strip=False)
    device = forms.CharField(max_length=100, required=False)

    def clean_redirect_uri(self) -> str:
        self.destination = destination_of(self.cleaned_data["redirect_uri"])
        return self.cleaned_data["redirect_uri"]


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def authorize(request: HttpRequest) -> HttpResponseBase:
    form = AppRequest(request.GET)
    if not form.is_valid():
        problems = " ".join(f"{name}: {errors[0]}" for name, errors in form.errors.items())
        return refuse(request, _("This app can’t be connected"), problems, 400)
    asked = form.cleaned_data
    device, back = asked["device"] or form.destination, asked["redirect_uri"]
    if request.method != "POST":
        page = render(request, "accounts/authorize.html", {"device": device, "destination": form.destination})
        # The content security policy would keep the form's redirect on this site.
        return csp_update({"form-action": [f"{urlsplit(back).scheme}:"]})(lambda request: page)(request)
    answer = {"error": "access_denied"}
    if "allow" in request.POST:
        user = cast(User, request.user)
        answer = {"code": issue_code(user=user, device=device[:100], challenge=asked["code_challenge"])}
    answer |= {"state": asked["state"]} if asked["state"] else {}
    # Django's own redirect refuses an app's scheme.
    return HttpResponse(
        status=303, headers={"Location": f"{back}{'&' if '?' in back else '?'}{urlencode(answer)}"}
    )
