"""The way to the OpenID Connect provider and back."""

from typing import Any

from allauth.socialaccount.adapter import get_adapter
from allauth.socialaccount.models import SocialAccount
from allauth.socialaccount.providers import registry
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.mixins import LoginRequiredMixin
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from recsite.accounts.forms import ConfirmForm
from recsite.accounts.signin import confirm_password
from recsite.accounts.views.base import ActionView, refuse


@login_not_required
@require_POST
def sign_in(request: HttpRequest) -> HttpResponse:
    wanted = request.POST.get("next", "")
    return _go_to_provider(
        request,
        process="login",
        next_url=wanted if url_has_allowed_host_and_scheme(wanted, request.get_host()) else None,
        data={"invitation": request.POST.get("invitation", "")},
    )


@login_not_required
def callback(request: HttpRequest, provider_id: str) -> HttpResponse:
    _require_provider()
    if provider_id != "sso":
        raise Http404
    from recsite.accounts.oidc_client import finish_sign_in

    return finish_sign_in(request, provider_id)


class Connect(LoginRequiredMixin, ActionView):
    form_class = ConfirmForm
    heading, button = gettext_lazy("Connect a sign-in"), gettext_lazy("Continue")
    text = gettext_lazy("Afterwards you can sign in either way.")

    def act(self, **fields: Any) -> HttpResponse:
        confirm_password(self.request, user=self.member, **fields)
        return _go_to_provider(self.request, process="connect")


class Disconnect(LoginRequiredMixin, ActionView):
    form_class = ConfirmForm
    heading, button = gettext_lazy("Disconnect a sign-in"), gettext_lazy("Disconnect")
    text = gettext_lazy("Afterwards only your password signs you in.")

    def check_open(self) -> None:
        if self.request.user.is_authenticated and not self.member.has_usable_password():
            raise PermissionDenied(_("Set a password first, or you could not sign in again."))

    def act(self, **fields: Any) -> HttpResponse:
        confirm_password(self.request, user=self.member, **fields)
        SocialAccount.objects.filter(user=self.member).delete()
        messages.success(self.request, _("The sign-in is disconnected."))
        return redirect("account")


def _go_to_provider(request: HttpRequest, **state: Any) -> HttpResponse:
    _require_provider()
    try:
        url = get_adapter().get_provider(request, "sso").redirect(request, **state).get("Location")
    except OSError:  # Which includes every error of `requests`. Newer allauth answers with a page instead.
        url = None
    if not url:
        return refuse(
            request,
            _("Sign in"),
            _("%(oidc_name)s doesn't answer. Try again later.") % {"oidc_name": settings.OIDC_NAME},
            503,
        )
    # Not a redirect: the content security policy keeps a form, and all its redirects, on this site.
    response = render(request, "accounts/leaving.html", {"url": url, "provider": settings.OIDC_NAME})
    response["Refresh"] = f"0; url={url}"
    return response


def _require_provider() -> None:
    """Register it on first use. As an installed app, it would load its libraries into every command."""
    if not settings.OIDC_URL:
        raise Http404
    from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider

    registry.register(OpenIDConnectProvider)
