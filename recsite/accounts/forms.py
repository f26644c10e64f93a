"""The fields of the account pages. The rules are in the functions that the views call."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy

from recsite.accounts.children import NAME_LENGTH
from recsite.accounts.models import OLDEST_CHILD

PASSWORD_HINT = gettext_lazy("At least 8 characters, and not a common password. A few words make a good one.")


def _password(label: Any, autocomplete: str, **options: Any) -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": autocomplete})
    return forms.CharField(label=label, strip=False, widget=widget, **options)


def _username(**options: Any) -> forms.CharField:
    attributes = {"autocomplete": "username", "autocapitalize": "none", "autofocus": True}
    return forms.CharField(
        label=gettext_lazy("Username"), max_length=150, widget=forms.TextInput(attributes), **options
    )


def _email(**options: Any) -> forms.EmailField:
    options.setdefault("label", gettext_lazy("E-mail address"))
    return forms.EmailField(widget=forms.EmailInput({"autocomplete": "email"}), **options)


class SignInForm(forms.Form):
    username = _username()
    password = _password(gettext_lazy("Password"), "current-password")


class SignUpForm(forms.Form):
    username = _username(help_text=gettext_lazy("Letters, digits and @ . + - _"))
    password = _password(gettext_lazy("Password"), "new-password", help_text=PASSWORD_HINT)
    email = _email(
        label=gettext_lazy("E-mail address (optional)"),
        required=False,
        help_text=gettext_lazy("Only for resetting your password. You get a link to confirm it."),
    )


class ResetRequestForm(forms.Form):
    email = _email()


class NewPasswordForm(forms.Form):
    new_password = _password(gettext_lazy("New password"), "new-password", help_text=PASSWORD_HINT)


class ChangePasswordForm(NewPasswordForm):
    old_password = _password(gettext_lazy("Current password"), "current-password")
    field_order = ["old_password", "new_password"]


class ConfirmForm(forms.Form):
    password = _password(gettext_lazy("Your password"), "current-password")


class EmailForm(ConfirmForm):
    email = _email(required=False, help_text=gettext_lazy("Leave it empty to remove the address."))
    field_order = ["email", "password"]


class TokenForm(forms.Form):
    name = forms.CharField(label=gettext_lazy("Name of the app or device"), max_length=100)


def _pin(**options: Any) -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": "one-time-code", "inputmode": "numeric", "autofocus": True})
    return forms.CharField(label=gettext_lazy("PIN"), required=False, max_length=8, widget=widget, **options)


class ChildForm(forms.Form):
    name = forms.CharField(label=gettext_lazy("Name"), max_length=NAME_LENGTH)
    age = forms.IntegerField(
        label=gettext_lazy("Age"),
        min_value=0,
        max_value=OLDEST_CHILD,
        help_text=gettext_lazy("It stays as it is until you change it."),
    )


class PinForm(ConfirmForm):
    pin = _pin(help_text=gettext_lazy("4 to 8 digits. Leave it empty to remove the PIN."))
    field_order = ["pin", "password"]


class SwitchBackForm(forms.Form):
    pin = _pin()
    # Not "current-password", which a browser would fill in for the child.
    password = _password(gettext_lazy("Password"), "new-password", required=False)
