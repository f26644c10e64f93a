"""Proving to the OpenID Connect provider which client this is."""

from typing import Any
from urllib.parse import quote

from allauth.socialaccount.providers.oauth2.client import OAuth2Error
from allauth.socialaccount.providers.oauth2.views import OAuth2CallbackView
from allauth.socialaccount.providers.openid_connect.views import OpenIDConnectOAuth2Adapter
from django.http import HttpRequest, HttpResponse

BASIC, POST = "client_secret_basic", "client_secret_post"


class _Protocol(OpenIDConnectOAuth2Adapter):
    def get_access_token_data(self, request: HttpRequest, app: Any, client: Any, **options: Any) -> Any:
        """Try each way of sending the secret, the standard's default first.

        A provider lists the ways that it knows, but not the one that it allows this client.
        """
        known = self.openid_config.get("token_endpoint_auth_methods_supported") or []
        refusals = []
        for method in [method for method in (BASIC, POST) if method in known] or (BASIC, POST):
            client.basic_auth = method == BASIC
            # RFC 6749, section 2.3.1, has them percent-encoded inside the header.
            client.consumer_key, client.consumer_secret = (
                quote(part, safe="") if client.basic_auth else part for part in (app.client_id, app.secret)
            )
            try:
                return super().get_access_token_data(request, app, client, **options)
            except OAuth2Error as error:
                refusals.append(f"{method}: {error}")
        raise OAuth2Error("; ".join(refusals))


def finish_sign_in(request: HttpRequest, provider_id: str) -> HttpResponse:
    return OAuth2CallbackView.adapter_view(_Protocol(request, provider_id))(request)
