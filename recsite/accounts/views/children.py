"""A parent's pages for their children's profiles, and the child's way back."""

from functools import cached_property
from typing import Any, cast

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_required
from django.contrib.auth.mixins import LoginRequiredMixin
from django.core.exceptions import ValidationError
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from recsite.accounts import children, forms
from recsite.accounts.devices.tokens import sign_out_child
from recsite.accounts.models import User
from recsite.accounts.views.base import ActionView


def _child(request: HttpRequest, pk: int) -> User:
    return get_object_or_404(cast(User, request.user).children, pk=pk)


class Children(LoginRequiredMixin, ActionView):
    form_class = forms.ChildForm
    template_name = "accounts/children.html"
    heading = gettext_lazy("Children")

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(
            children=self.member.children.order_by("id"),
            takes_pin=children.takes_pin(self.member),
            is_private=settings.REQUIRE_SIGN_IN,
            **context,
        )

    def act(self, **fields: Any) -> HttpResponse:
        child = children.add_child(parent=self.member, **fields)
        messages.success(self.request, _("%(name)s has a profile.") % {"name": child.first_name})
        return redirect("children")


class ChildPage(LoginRequiredMixin, ActionView):
    @cached_property
    def child(self) -> User:
        return _child(self.request, self.kwargs["pk"])

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(child=self.child, **context)


class ChangeChild(ChildPage):
    form_class = forms.ChildForm
    template_name = "accounts/child.html"
    heading, button = gettext_lazy("A child’s profile"), gettext_lazy("Save")

    def get_initial(self) -> dict[str, Any]:
        return {"name": self.child.first_name, "age": self.child.age}

    def act(self, **fields: Any) -> HttpResponse:
        children.change_child(child=self.child, **fields)
        messages.success(self.request, _("The profile is saved."))
        return redirect("children")


class SetPin(LoginRequiredMixin, ActionView):
    form_class = forms.PinForm
    heading, button = gettext_lazy("Your PIN"), gettext_lazy("Save the PIN")
    text = gettext_lazy("It switches back from a child’s profile, in place of your password.")

    def act(self, **fields: Any) -> HttpResponse:
        children.set_pin(self.request, parent=self.member, **fields)
        messages.success(self.request, _("Your PIN is saved.") if fields["pin"] else _("You have no PIN."))
        return redirect("children")


@login_required
@require_POST
def switch(request: HttpRequest, pk: int) -> HttpResponse:
    child = _child(request, pk)
    try:
        children.check_switch_to(child)
    except ValidationError as error:
        messages.error(request, error.messages[0])
        return redirect("children")
    login(request, child)  # Which ends the parent's session.
    return redirect("for_you" if child.ratings.exists() else "onboarding")


@login_required
@require_POST
def sign_out(request: HttpRequest, pk: int) -> HttpResponse:
    sign_out_child(child := _child(request, pk))
    messages.success(request, _("%(name)s is signed out everywhere.") % {"name": child.first_name})
    return redirect("children")


class SwitchBack(LoginRequiredMixin, ActionView):
    form_class = forms.SwitchBackForm
    template_name = "accounts/switch_back.html"
    heading = button = gettext_lazy("Switch back")

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        if request.user.is_authenticated and not self.member.is_child:
            return redirect("children")
        return super().dispatch(request, *args, **kwargs)

    def get_form(self, form_class: Any = None) -> Form:
        form, parent = forms.SwitchBackForm(**self.get_form_kwargs()), cast(User, self.member.parent)
        if not parent.pin:
            del form.fields["pin"]
        else:
            form.fields["password"].label = _("Or the password")
        if not parent.has_usable_password():
            del form.fields["password"]
        return form

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        parent = User.objects.get(children=self.member)  # Afresh, as this very try may have locked the PIN.
        is_locked = bool(parent.pin) and not children.takes_pin(parent)
        return super().get_context_data(
            parent=parent, is_locked=is_locked, mail=settings.MAIL_IS_SET_UP, **context
        )

    def act(self, **fields: Any) -> HttpResponse:
        login(self.request, children.unlock_parent(self.request, child=self.member, **fields))
        return redirect("for_you")
