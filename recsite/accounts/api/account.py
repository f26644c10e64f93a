"""Signing up and in, a member's devices, and their account."""

from datetime import datetime
from typing import Annotated, Any, Literal, cast

from django.conf import settings
from django.urls import reverse
from rest_framework import serializers
from rest_framework.request import Request
from typing_extensions import TypedDict

from recsite.accounts import addresses, passwords
from recsite.accounts.api.views import MemberView, OpenView
from recsite.accounts.children import takes_pin
from recsite.accounts.devices.authorizing import redeem_code
from recsite.accounts.devices.tokens import create_token
from recsite.accounts.language import choose_language
from recsite.accounts.models import DeviceToken, User
from recsite.accounts.signin import confirm_password, sign_in
from recsite.accounts.signup import sign_up
from recsite.core.api.endpoints import endpoint
from recsite.core.api.fields import Choice, Text
from recsite.core.api.paging import NumberedPageQuery, Page, page_of_rows


def _password(**options: Any) -> Text:
    return Text(trim_whitespace=False, max_length=passwords.MAX_PASSWORD_LENGTH, **options)


def _present_password() -> Text:
    return _password(default="", allow_blank=True, help_text="The present one, if the member has one.")


def _device() -> Text:
    return Text(default="", allow_blank=True, max_length=100, help_text="A name for the list of tokens.")


class LoginSerializer(serializers.Serializer):
    username = Text(max_length=150)
    password = _password()
    device = _device()


class RegistrationSerializer(LoginSerializer):
    email = Text(default="", allow_blank=True, max_length=254, help_text="Only for resetting the password.")
    invitation = Text(default="", allow_blank=True, max_length=100, help_text="The key in its link.")


class CodeSerializer(serializers.Serializer):
    code = Text(max_length=2000, help_text="From the redirect at the end of `authorize_url`.")
    code_verifier = Text(max_length=128, help_text="The secret whose SHA-256 was the `code_challenge`.")


class ConfirmationSerializer(serializers.Serializer):
    password = _present_password()


class DeviceSerializer(serializers.Serializer):
    device = _device()


class NewTokenSerializer(ConfirmationSerializer, DeviceSerializer):
    pass


class EmailChangeSerializer(ConfirmationSerializer):
    email = Text(allow_blank=True, max_length=254, help_text="Empty to remove it.")


class LanguageSerializer(serializers.Serializer):
    language = Choice(
        [code for code, _name in settings.LANGUAGES], allow_null=True, help_text="Null to follow the browser."
    )


class EmailKeySerializer(serializers.Serializer):
    key = Text(max_length=200, help_text="The key in the mailed link.")


class PasswordChangeSerializer(serializers.Serializer):
    old_password = _present_password()
    new_password = _password()


class ResetMailSerializer(serializers.Serializer):
    email = Text(max_length=254)


class ResetSerializer(serializers.Serializer):
    key = Text(max_length=200, help_text="The key in the link, from the mail or from staff.")
    new_password = _password()


class SiteJson(TypedDict):
    sign_up: Literal["open", "invitation", "closed"]
    sign_in_methods: Annotated[
        list[Literal["password", "oidc"]], "With oidc, send the member to `authorize_url`."
    ]
    oidc_name: str | None
    authorize_url: Annotated[str, "Where a member signs in with their browser and connects an app."]
    password_reset_by_mail: bool
    private: Annotated[bool, "Whether even the catalogue needs a token."]


class SecretJson(TypedDict):
    token: Annotated[str, "Shown only once. Send it as `Authorization: Bearer TOKEN`."]
    id: int
    username: str


class DeviceJson(TypedDict):
    id: int
    device: str
    current: Annotated[bool, "Whether this request was made with it."]
    created_at: datetime
    last_used_at: Annotated[datetime, "Right to within a day."]
    expires_at: Annotated[datetime, "Moves on with use."]


class AccountJson(TypedDict):
    username: str
    email: str | None
    email_confirmed: Annotated[bool, "Only a confirmed address can reset the password."]
    language: Annotated[str | None, "Of their pages and mail, if chosen. The API follows Accept-Language."]
    has_password: bool
    has_pin: Annotated[bool, "Whether a PIN switches back: the member's own, or a child's parent's."]
    age: Annotated[int | None, "In a child's profile, the age that every film suits. Otherwise null."]
    parent: Annotated[str | None, "In a child's profile, the parent's username."]
    is_staff: bool
    joined_at: datetime


def issue_token(user: User, device: str) -> SecretJson:
    token, secret = create_token(user=user, name=device)
    return {"token": secret, "id": token.pk, "username": user.username}


def _present_account(user: User) -> AccountJson:
    return {
        "username": user.username,
        "email": user.email or None,
        "email_confirmed": user.email_is_confirmed,
        "language": user.language or None,
        "has_password": user.has_usable_password(),
        "has_pin": takes_pin(user.parent or user),
        "age": user.age,
        "parent": user.parent.username if user.parent else None,
        "is_staff": user.is_staff,
        "joined_at": user.date_joined,
    }


class SiteView(OpenView):
    @endpoint()
    def get(self, request: Request) -> SiteJson:
        """Learn how one joins and signs in to this site."""
        return {
            "sign_up": cast(Any, settings.SIGN_UP),
            "sign_in_methods": ["password", "oidc"] if settings.OIDC_NAME else ["password"],
            "oidc_name": settings.OIDC_NAME or None,
            "authorize_url": request.build_absolute_uri(reverse("account_authorize")),
            "password_reset_by_mail": settings.MAIL_IS_SET_UP,
            "private": settings.REQUIRE_SIGN_IN,
        }


class RegisterView(OpenView):
    @endpoint(body=RegistrationSerializer, status=201, errors=(403,))
    def post(self, request: Request, body: dict[str, Any]) -> SecretJson:
        """Open an account and get its first token.

        The site's sign-up mode and password rules apply.
        """
        device = body.pop("device")
        return issue_token(sign_up(request._request, **body), device)


class LoginView(OpenView):
    @endpoint(body=LoginSerializer)
    def post(self, request: Request, body: dict[str, Any]) -> SecretJson:
        """Get a token for this device.

        Wrong credentials are a 400, and count towards the same limit as on the site's form.
        """
        device = body.pop("device")
        return issue_token(sign_in(request._request, **body), device)


class CodeView(OpenView):
    @endpoint(body=CodeSerializer)
    def post(self, request: Request, body: dict[str, Any]) -> SecretJson:
        """Get a token for the code that the member's browser brought back.

        A code works once, within five minutes.
        """
        return issue_token(*redeem_code(**body))


class LogoutView(MemberView):
    @endpoint()
    def post(self, request: Request) -> None:
        """Revoke the token that this request carries."""
        cast(DeviceToken, request.auth).delete()


class TokensView(MemberView):
    @endpoint(query=NumberedPageQuery)
    def get(self, request: Request, query: dict[str, Any]) -> Page[DeviceJson]:
        """List the member's tokens, newest first."""

        def present(token: DeviceToken) -> DeviceJson:
            return {
                "id": token.pk,
                "device": token.name,
                "current": token == request.auth,
                "created_at": token.created_at,
                "last_used_at": token.last_used_at,
                "expires_at": token.expires_at,
            }

        return page_of_rows(request, query, self.member.tokens.live(), present)

    @endpoint(body=NewTokenSerializer, status=201)
    def post(self, request: Request, body: dict[str, Any]) -> SecretJson:
        """Make a token for another device."""
        confirm_password(request._request, user=self.member, password=body["password"])
        return issue_token(self.member, body["device"])


class TokenView(MemberView):
    @endpoint()
    def delete(self, request: Request, token_id: int) -> None:
        """Revoke a token."""
        self.refuse_strangers(DeviceToken.objects, token_id)
        self.member.tokens.filter(pk=token_id).delete()


class ResetMailView(OpenView):
    @endpoint(body=ResetMailSerializer, errors=(403,))
    def post(self, request: Request, body: dict[str, Any]) -> None:
        """Ask for a password reset link by mail.

        The answer is the same whether or not the address is known. A site that sends no mail answers 403.
        """
        passwords.request_password_reset(request._request, **body)


class ResetView(OpenView):
    @endpoint(body=ResetSerializer)
    def post(self, request: Request, body: dict[str, Any]) -> None:
        """Set a new password with the key of a reset link.

        Every token is revoked.
        """
        passwords.reset_password(**body)


class MeView(MemberView):
    @endpoint()
    def get(self, request: Request) -> AccountJson:
        """Read the member's account."""
        return _present_account(self.member)


class EmailView(MemberView):
    @endpoint(body=EmailChangeSerializer)
    def put(self, request: Request, body: dict[str, Any]) -> AccountJson:
        """Set or remove the address that password resets go to.

        One that is not yet confirmed is mailed a link, each time.
        """
        addresses.change_email(request._request, user=self.member, **body)
        return _present_account(self.member)


class EmailConfirmationView(MemberView):
    @endpoint(body=EmailKeySerializer)
    def post(self, request: Request, body: dict[str, Any]) -> AccountJson:
        """Confirm the address with the key that was mailed to it."""
        addresses.confirm_email(user=self.member, **body)
        return _present_account(self.member)


class LanguageView(MemberView):
    @endpoint(body=LanguageSerializer)
    def put(self, request: Request, body: dict[str, Any]) -> AccountJson:
        """Choose the language of the member's pages and mail."""
        choose_language(user=self.member, language=body["language"] or "")
        return _present_account(self.member)


class PasswordView(MemberView):
    @endpoint(body=PasswordChangeSerializer)
    def post(self, request: Request, body: dict[str, Any]) -> None:
        """Change the password.

        Every session, and every token but this one, is ended.
        """
        keep = cast(DeviceToken, request.auth)
        passwords.change_password(request._request, user=self.member, keep=keep, **body)
