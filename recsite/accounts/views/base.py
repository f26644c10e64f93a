"""What the account pages share."""

from typing import Any, cast

from django.core.exceptions import PermissionDenied, ValidationError
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.decorators import method_decorator
from django.views.decorators.debug import sensitive_post_parameters
from django.views.generic import FormView

from recsite.accounts.models import User
from recsite.core.limits import TooManyAttempts


def refuse(request: HttpRequest, heading: str, reason: str, status: int = 403) -> HttpResponse:
    return render(request, "accounts/notice.html", {"heading": heading, "text": reason}, status=status)


@method_decorator(sensitive_post_parameters(), name="dispatch")
class ActionView(FormView):
    """A page whose form calls one function, and shows that function's errors beside their fields."""

    template_name = "accounts/form.html"
    heading: Any  # Each is a string, or a lazy translation of one.
    button: Any
    text: Any = ""

    def act(self, **fields: Any) -> HttpResponse:
        raise NotImplementedError

    def check_open(self) -> None:
        """Raise PermissionDenied, with the reason, if the form should not be offered."""

    @property
    def member(self) -> User:
        return cast(User, self.request.user)

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        try:
            self.check_open()
            return super().dispatch(request, *args, **kwargs)
        except PermissionDenied as error:
            return refuse(request, self.heading, str(error))

    def get_form(self, form_class: Any = None) -> Form:
        form = super().get_form(form_class)
        if self.request.user.is_authenticated and not self.member.has_usable_password():
            for name in form.fields.keys() & {"password", "old_password"}:
                form.fields[name].required = False
                form.fields[name].widget = form.fields[name].hidden_widget()
        return form

    def form_valid(self, form: Form) -> HttpResponse:
        try:
            return self.act(**form.cleaned_data)
        except ValidationError as error:
            form.add_error(None, error)
            response = self.form_invalid(form)
            if isinstance(error, TooManyAttempts):
                response.status_code = 429
                response["Retry-After"] = error.retry_after
            return response
