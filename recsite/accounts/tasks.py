from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.core.mail import send_mail
from django.template.loader import render_to_string
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from recsite.accounts.addresses import CONFIRMATION_LIFETIME, awaits_confirmation, confirmation_path
from recsite.accounts.models import INVITATION_LIFETIME, DeviceToken, Invitation
from recsite.accounts.passwords import reset_path, resettable_by_mail, resettable_members
from recsite.celery import app
from recsite.core.clock import pending


@app.task
def renew_token(token_id: int) -> None:
    DeviceToken.objects.filter(pk=token_id).update(last_used_at=timezone.now())


@app.task(autoretry_for=[OSError], retry_backoff=30, max_retries=4)
def send_reset_mail(user_id: int, language: str = "en") -> None:
    """The link is made here, so that no secret passes through the broker."""
    if user := resettable_by_mail().filter(pk=user_id).first():
        context = {
            "username": user.username,
            "link": settings.SITE_URL + reset_path(user),
            "hours": settings.PASSWORD_RESET_TIMEOUT // 3600,
        }
        with translation.override(user.language or language):
            body = render_to_string("accounts/reset_mail.txt", context)
            send_mail(_("Reset your Recsite password"), body, None, [user.email])


@app.task(autoretry_for=[OSError], retry_backoff=30, max_retries=4)
def send_confirmation_mail(user_id: int, language: str = "en") -> None:
    """It doesn't name the account, as the address may be a stranger's."""
    user = resettable_members().filter(pk=user_id).first()
    if user and awaits_confirmation(user):
        context = {
            "site": settings.SITE_URL,
            "link": settings.SITE_URL + confirmation_path(user),
            "days": CONFIRMATION_LIFETIME.days,
        }
        with translation.override(user.language or language):
            body = render_to_string("accounts/confirmation_mail.txt", context)
            send_mail(_("Confirm your address for Recsite"), body, None, [user.email])


@app.task
def clear_expired() -> None:
    SessionStore.clear_expired()
    DeviceToken.objects.expired().delete()
    Invitation.objects.exclude(pending("expires_at", INVITATION_LIFETIME)).delete()
