"""A member's account page and the forms behind it."""

from typing import Any, cast

from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.mixins import LoginRequiredMixin
from django.core.exceptions import PermissionDenied, ValidationError
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from recsite.accounts import addresses, forms
from recsite.accounts.devices.tokens import create_token
from recsite.accounts.models import TOKEN_LIFETIME, User
from recsite.accounts.passwords import change_password
from recsite.accounts.views.base import ActionView


class AccountPage(LoginRequiredMixin, ActionView):
    """Its form makes a token. The secret is in the answer alone, never in the session or a cookie."""

    form_class = forms.TokenForm
    template_name = "accounts/account.html"
    heading = gettext_lazy("Account")

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(
            tokens=self.member.tokens.live().order_by("-created_at"),
            token_days=TOKEN_LIFETIME.days,
            awaits_confirmation=addresses.awaits_confirmation(self.member),
            mail=settings.MAIL_IS_SET_UP,
            provider=settings.OIDC_NAME,
            connected=SocialAccount.objects.filter(user=self.member).exists(),
            **context,
        )

    def act(self, **fields: Any) -> HttpResponse:
        token, secret = create_token(user=self.member, **fields)
        return self.render_to_response(
            self.get_context_data(form=forms.TokenForm(), made=token, secret=secret)
        )


@login_required
@require_POST
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    token = get_object_or_404(cast(User, request.user).tokens, pk=pk)
    token.delete()
    messages.success(request, _("%(name)s is signed out.") % {"name": token.name})
    return redirect("account")


class ChangePassword(LoginRequiredMixin, ActionView):
    form_class = forms.ChangePasswordForm
    heading, button = gettext_lazy("Choose a new password"), gettext_lazy("Save the password")
    text = gettext_lazy("Every other browser, app and token is signed out.")

    def act(self, **fields: Any) -> HttpResponse:
        change_password(self.request, user=self.member, **fields)
        update_session_auth_hash(self.request, self.member)
        messages.success(self.request, _("Your password is changed."))
        return redirect("account")


class ChangeEmail(LoginRequiredMixin, ActionView):
    form_class = forms.EmailForm
    heading, button = gettext_lazy("Your e-mail address"), gettext_lazy("Save the address")
    text = gettext_lazy("It is used only for resetting your password, and other members never see it.")

    def get_initial(self) -> dict[str, Any]:
        return {"email": self.member.email}

    def act(self, **fields: Any) -> HttpResponse:
        is_mailed = addresses.change_email(self.request, user=self.member, **fields)
        messages.success(
            self.request, _("Your address is saved.") if fields["email"] else _("Your address is removed.")
        )
        if is_mailed:
            messages.info(
                self.request, _("A link is on its way to %(address)s.") % {"address": self.member.email}
            )
        return redirect("account")


@login_required
@require_POST
def send_confirmation(request: HttpRequest) -> HttpResponse:
    member = cast(User, request.user)
    try:
        addresses.request_confirmation(member)
    except ValidationError as error:
        messages.error(request, error.messages[0])
    else:
        messages.success(request, _("A link is on its way to %(address)s.") % {"address": member.email})
    return redirect("account")


class ConfirmEmail(LoginRequiredMixin, ActionView):
    form_class = Form
    heading, button = gettext_lazy("Confirm your e-mail address"), gettext_lazy("Confirm the address")

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        text = _("Links to reset the password of %(name)s will then go to %(address)s.")
        self.text = text % {"name": self.member.username, "address": self.member.email}
        return super().get_context_data(**context)

    def act(self, **fields: Any) -> HttpResponse:
        try:
            addresses.confirm_email(user=self.member, key=self.request.GET.get("key", ""))
        except ValidationError as error:
            raise PermissionDenied(error.messages[0]) from None
        messages.success(self.request, _("Your address is confirmed."))
        return redirect("account")
