"""The pages for someone who is not signed in."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import RedirectURLMixin
from django.core.exceptions import PermissionDenied, ValidationError
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.decorators import method_decorator
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from recsite.accounts import forms, passwords
from recsite.accounts.addresses import check_mail_is_set_up
from recsite.accounts.signin import sign_in
from recsite.accounts.signup import check_sign_up_is_open, sign_up
from recsite.accounts.views.base import ActionView


@method_decorator(login_not_required, name="dispatch")
class EntryView(RedirectURLMixin, ActionView):
    """Ends signed in, at the page named by `next` if that is on this site."""

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        if request.user.is_authenticated and request.method == "GET":
            return redirect(self.get_redirect_url() or settings.LOGIN_REDIRECT_URL)
        return super().dispatch(request, *args, **kwargs)

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(
            next=self.get_redirect_url(), sign_up=settings.SIGN_UP, provider=settings.OIDC_NAME, **context
        )


class SignIn(EntryView):
    form_class = forms.SignInForm
    template_name = "accounts/sign_in.html"
    heading = button = gettext_lazy("Sign in")
    next_page = settings.LOGIN_REDIRECT_URL

    def act(self, **fields: Any) -> HttpResponse:
        login(self.request, sign_in(self.request, **fields))
        return redirect(self.get_success_url())


class SignUp(EntryView):
    form_class = forms.SignUpForm
    template_name = "accounts/sign_up.html"
    heading = button = gettext_lazy("Sign up")
    text = gettext_lazy("Rate ten films and you have picks of your own, each with its reason.")
    next_page = "onboarding"

    @property
    def invitation(self) -> str:
        return self.request.GET.get("invitation", "")

    def check_open(self) -> None:
        check_sign_up_is_open(self.invitation)

    def get_form(self, form_class: Any = None) -> Form:
        form = super().get_form(form_class)
        if not settings.MAIL_IS_SET_UP:
            del form.fields["email"]
        return form

    def act(self, **fields: Any) -> HttpResponse:
        login(self.request, sign_up(self.request, invitation=self.invitation, **fields))
        return redirect(self.get_success_url())


@method_decorator(login_not_required, name="dispatch")
class RequestReset(ActionView):
    form_class = forms.ResetRequestForm
    heading, button = gettext_lazy("Reset your password"), gettext_lazy("Send the link")
    text = gettext_lazy(
        "Give the address that you confirmed, and a link to choose a new password goes there. "
        "If you confirmed none, ask the site’s admin for a link."
    )

    def check_open(self) -> None:
        check_mail_is_set_up()

    def act(self, **fields: Any) -> HttpResponse:
        passwords.request_password_reset(self.request, **fields)
        messages.success(self.request, _("If an account has confirmed that address, a link is on its way."))
        return redirect("account_login")


@method_decorator(login_not_required, name="dispatch")
class Reset(ActionView):
    form_class = forms.NewPasswordForm
    heading, button = gettext_lazy("Choose a new password"), gettext_lazy("Save and sign in")

    def check_open(self) -> None:
        try:
            self.text = _("For %(name)s.") % {
                "name": passwords.member_to_reset(self.request.GET.get("key", ""))
            }
        except ValidationError as error:
            raise PermissionDenied(error.messages[0]) from None

    def act(self, **fields: Any) -> HttpResponse:
        login(self.request, passwords.reset_password(key=self.request.GET["key"], **fields))
        messages.success(self.request, _("Your password is changed."))
        return redirect(settings.LOGIN_REDIRECT_URL)
