"""Choosing the site's language, which visitors and children may do too."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.decorators import method_decorator
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext_lazy

from recsite.accounts.language import choose_language
from recsite.accounts.views.base import ActionView


class LanguageForm(forms.Form):
    language = forms.ChoiceField(
        label=gettext_lazy("Show the site in"),
        choices=[("", gettext_lazy("The browser’s language")), *settings.LANGUAGES],
        required=False,
        widget=forms.RadioSelect,
    )


@method_decorator(login_not_required, name="dispatch")
class ChooseLanguage(ActionView):
    """A member's choice holds on all their devices. A visitor's is a cookie."""

    form_class = LanguageForm
    template_name = "accounts/language.html"
    heading, button = gettext_lazy("Language"), gettext_lazy("Save")

    def get_initial(self) -> dict[str, Any]:
        in_cookie = self.request.COOKIES.get(settings.LANGUAGE_COOKIE_NAME, "")
        return {"language": getattr(self.request.user, "language", "") or in_cookie}

    def act(self, **fields: Any) -> HttpResponse:
        back = self.request.GET.get("back", "")
        is_ours = back.startswith("/") and url_has_allowed_host_and_scheme(back, allowed_hosts=None)
        response = redirect(back if is_ours else "home")
        if self.request.user.is_authenticated:
            choose_language(user=self.member, **fields)
        if fields["language"] and not self.request.user.is_authenticated:
            response.set_cookie(
                settings.LANGUAGE_COOKIE_NAME,
                fields["language"],
                max_age=settings.LANGUAGE_COOKIE_AGE,
                secure=settings.HTTPS,
                httponly=True,
                samesite="Lax",
            )
        else:
            response.delete_cookie(settings.LANGUAGE_COOKIE_NAME)
        return response
