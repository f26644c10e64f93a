from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.mixins import LoginRequiredMixin
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from recommender.training.registry.retention import KEPT_DAYS
from recsite.accounts.forms import ConfirmForm
from recsite.accounts.signin import confirm_password
from recsite.accounts.views.base import ActionView
from recsite.membership.removal import delete_account


class DeleteAccount(LoginRequiredMixin, ActionView):
    form_class = ConfirmForm
    template_name = "accounts/delete.html"
    heading = gettext_lazy("Delete your account")
    extra_context = {"model_days": KEPT_DAYS, "backup_days": settings.LONGEST_BACKUP_DAYS}

    def act(self, **fields: Any) -> HttpResponse:
        confirm_password(self.request, user=self.member, **fields)
        delete_account(user=self.member)
        logout(self.request)
        messages.success(self.request, _("Your account is deleted."))
        return redirect("home")
