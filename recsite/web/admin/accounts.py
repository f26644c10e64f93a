"""Accounts and invitations in the admin. They are here because suspending and deleting span every app."""

from typing import Any, cast

from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialAccount, SocialApp, SocialToken
from django.conf import settings
from django.contrib import admin, messages
from django.contrib.auth.admin import UserAdmin as BaseUserAdmin
from django.contrib.auth.forms import UserChangeForm
from django.core.exceptions import PermissionDenied
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from catalog.models import Rating
from recommender.training.runs.audit import FORMER_STAFF
from recsite.accounts.links import absolute_url
from recsite.accounts.models import Invitation, User
from recsite.accounts.passwords import reset_path, resettable_members
from recsite.accounts.signup import INVITATION_LIFETIME, issue_invitation

admin.site.site_header = admin.site.site_title = gettext_lazy("Recsite admin")
# allauth only speaks to the provider, which the environment sets up.
admin.site.unregister([EmailAddress, SocialAccount, SocialApp, SocialToken])


class KindFilter(admin.SimpleListFilter):
    title, parameter_name = gettext_lazy("kind"), "kind"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        raters = model_admin.get_queryset(request).exclude(dataset="")
        datasets = raters.order_by("dataset").values_list("dataset", flat=True)
        return [
            ("members", _("Members")),
            *((f"of-{name}", _("Raters of %(name)s") % {"name": name}) for name in datasets.distinct()),
        ]

    def queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> QuerySet[User]:
        kind = self.value()
        return queryset.filter(dataset=kind.partition("-")[2]) if kind else queryset


class AccountForm(UserChangeForm):
    def clean(self) -> dict[str, Any] | None:
        from recsite.membership.removal import keep_an_admin

        if not all(self.cleaned_data.get(right, True) for right in ("is_staff", "is_superuser")):
            # Locked until the form is saved, or two admins could each step down trusting in the other.
            list(User.objects.filter(is_superuser=True).order_by("id").select_for_update(no_key=True))
            keep_an_admin(User.objects.filter(pk=self.instance.pk))
        return super().clean()


@admin.register(User)
class UserAdmin(BaseUserAdmin):
    form = AccountForm
    list_display = ["username", "is_active", "rating_count", "dataset", "is_staff", "date_joined"]
    list_filter = [KindFilter, "is_active", "is_staff"]
    search_fields = ["username", "email"]
    ordering = ["dataset", "rater_id"]  # Members first, by an index.
    show_full_result_count = False
    actions = ["suspend", "reinstate", "make_reset_link"]
    fieldsets = [
        (
            None,
            {"fields": ["username", "password", "email", "confirmed", "is_active", "is_sample", "dataset"]},
        ),
        (gettext_lazy("Rights"), {"fields": ["is_staff", "is_superuser", "groups", "user_permissions"]}),
        (gettext_lazy("Dates"), {"fields": ["date_joined", "last_login"]}),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return super().get_queryset(request).exclude(dataset=FORMER_STAFF)

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        """Count the ratings of this page's accounts alone."""
        listing = super().get_changelist_instance(request)
        ratings = Rating.objects.filter(user__in=list(listing.result_list))
        counts = dict(ratings.order_by().values_list("user").annotate(Count("movie")))
        for user in listing.result_list:
            user.rating_count = counts.get(user.pk, 0)
        return listing

    @admin.display(description=gettext_lazy("ratings"))
    def rating_count(self, user: Any) -> int:
        return user.rating_count

    @admin.display(description=gettext_lazy("address confirmed"), boolean=True)
    def confirmed(self, user: User) -> bool:
        return user.email_is_confirmed

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        return [
            *self.list_display,
            *(["picks"] if request.user.has_perm("recommender.see_as_member") else []),
        ]

    @admin.display(description=gettext_lazy("picks"))
    def picks(self, user: User) -> str:
        return format_html(
            '<a href="{}">{}</a>', reverse("see_as_member", args=[user.pk]), _("See as member")
        )

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        fields = ["dataset", "confirmed", "date_joined", "last_login"]
        if obj and (obj.dataset or obj.is_child):
            fields += ["username", "email", "is_sample", "parent", "age"]
        if not request.user.is_superuser or (obj and (obj.dataset or obj.is_child)):
            fields += ["is_staff", "is_superuser", "groups", "user_permissions"]
        return fields

    def get_fieldsets(self, request: HttpRequest, obj: User | None = None) -> Any:
        if obj and obj.dataset:
            return [(None, {"fields": ["username", "dataset", "is_active"]})]
        if obj and obj.is_child:
            return [(None, {"fields": ["username", "parent", "age", "is_active"]})]
        return super().get_fieldsets(request, obj)

    def has_change_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return super().has_change_permission(request, obj) and _outranks(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return super().has_delete_permission(request, obj) and _outranks(request, obj) and obj != request.user

    def user_change_password(self, request: HttpRequest, id: str, form_url: str = "") -> HttpResponse:
        if (user := self.get_object(request, id)) and (user.dataset or user.is_child):
            raise PermissionDenied
        return super().user_change_password(request, id, form_url)

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        if not change:
            return super().save_model(request, obj, form, change)
        edited = {field.name for field in User._meta.concrete_fields}.intersection(form.changed_data)
        obj.save(update_fields=edited - {"is_active"})
        if "is_active" in edited:
            self._set_suspended(request, User.objects.filter(pk=obj.pk), suspended=not obj.is_active)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Give counts. Django's own page would load and list every rating."""
        users = objs if isinstance(objs, QuerySet) else User.objects.filter(pk__in=[user.pk for user in objs])
        going = users | User.objects.filter(parent__in=users)
        counts = {"accounts": going.count(), "ratings": Rating.objects.filter(user__in=going).count()}
        barred = users.exclude(pk__in=_within_reach(request, User.objects.all())).exists()
        names = list(going.values_list("username", flat=True)[:100])
        return names, counts, {_("your own account, or a staff account")} if barred else set(), []

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        self.delete_queryset(request, User.objects.filter(pk=obj.pk))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        from recsite.membership.removal import delete_accounts

        delete_accounts(queryset)

    @admin.action(
        description=gettext_lazy("Suspend: no sign-in, and ratings don't count"), permissions=["change"]
    )
    def suspend(self, request: HttpRequest, users: QuerySet[User]) -> None:
        self._set_suspended(request, users, suspended=True)

    @admin.action(description=gettext_lazy("Reinstate"), permissions=["change"])
    def reinstate(self, request: HttpRequest, users: QuerySet[User]) -> None:
        self._set_suspended(request, users, suspended=False)

    @admin.action(description=gettext_lazy("Make a password reset link"), permissions=["change"])
    def make_reset_link(self, request: HttpRequest, users: QuerySet[User]) -> HttpResponse | None:
        chosen = list(resettable_members().filter(pk__in=users)[:2])
        if len(chosen) != 1 or not _outranks(request, chosen[0]):
            self.message_user(request, _("Choose one active member whom you may change."), messages.ERROR)
            return None
        self.log_change(request, chosen[0], "Made a password reset link.")
        text = _("It works once, for %(password_reset_timeout)s hours.") % {
            "password_reset_timeout": settings.PASSWORD_RESET_TIMEOUT // 3600
        }
        link = absolute_url(request, reset_path(chosen[0]))
        return _show_link(self, request, _("Reset link for %(chosen)s") % {"chosen": chosen[0]}, text, link)

    def _set_suspended(self, request: HttpRequest, users: QuerySet[User], *, suspended: bool) -> None:
        from recsite.membership.removal import set_suspended

        allowed = _within_reach(request, users)
        if allowed.count() < users.count():
            text = _("Left unchanged: your own account and, unless you are a superuser, staff accounts.")
            self.message_user(request, text, messages.WARNING)
        changed = set_suspended(allowed, suspended=suspended, by=cast(User, request.user))
        text = _("Accounts suspended: %(count)s.") if suspended else _("Accounts reinstated: %(count)s.")
        self.message_user(request, text % {"count": f"{changed:,}"})


@admin.register(Invitation)
class InvitationAdmin(admin.ModelAdmin):
    list_display = ["__str__", "note", "created_by", "expires_at", "used_at"]
    list_select_related = ["created_by"]

    def has_change_permission(self, request: HttpRequest, obj: Invitation | None = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        obj.created_by = request.user
        obj.link = issue_invitation(request, invitation=obj)

    def response_add(self, request: HttpRequest, obj: Any, post_url_continue: Any = None) -> HttpResponse:
        text = _("It lets one person sign up, within %(days)s days.") % {"days": INVITATION_LIFETIME.days}
        if settings.SIGN_UP == "closed":
            text += _(" Sign-up is closed, so it won't work until RECSITE_SIGN_UP is set to invitation.")
        return _show_link(self, request, _("Invitation link"), text, obj.link)


def _outranks(request: HttpRequest, user: User | None) -> bool:
    """Only a superuser may touch a staff account, or other staff could take one over."""
    return cast(User, request.user).is_superuser or user is None or not (user.is_staff or user.is_superuser)


def _within_reach(request: HttpRequest, users: QuerySet[User]) -> QuerySet[User]:
    actor = cast(User, request.user)
    others = users.exclude(pk=actor.pk)
    return others if actor.is_superuser else others.filter(is_staff=False, is_superuser=False)


def _show_link(
    page: admin.ModelAdmin, request: HttpRequest, title: str, text: str, link: str
) -> HttpResponse:
    context = {"title": title, "text": text, "link": link, "opts": page.opts}
    return render(request, "admin/one_time_link.html", page.admin_site.each_context(request) | context)
