"""A small OpenID Connect provider on loopback, which checks the client's secret and PKCE."""

import base64
import hashlib
import secrets
import threading
import time
from contextlib import contextmanager
from urllib.parse import unquote_plus, urlencode

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from flask import Flask, abort, redirect, request
from jwt.algorithms import RSAAlgorithm
from werkzeug.serving import make_server

from recsite.environment import oidc_providers

CLIENT_ID, CLIENT_SECRET = "recsite", "the client's secret: 100%+"


class Provider(Flask):
    """Signs in whoever `person` describes, or refuses while that is None."""

    def __init__(self):
        super().__init__(__name__)
        self.key = rsa.generate_private_key(65537, 2048)
        self.url, self.person, self.audience, self.challenges = "", None, CLIENT_ID, {}
        self.allowed_method = "client_secret_basic"
        self.get("/.well-known/openid-configuration")(self.describe)
        self.get("/authorize")(self.authorize)
        self.post("/token")(self.token)
        self.get("/userinfo")(self.userinfo)

    def describe(self):
        endpoints = {"authorization": "authorize", "token": "token", "userinfo": "userinfo"}
        return {f"{name}_endpoint": f"{self.url}/{path}" for name, path in endpoints.items()} | {
            "issuer": self.url,
            "jwks_uri": f"{self.url}/keys",
            "token_endpoint_auth_methods_supported": ["client_secret_post", "client_secret_basic"],
        }

    def authorize(self):
        code = secrets.token_hex()
        self.challenges[code] = request.args["code_challenge"]
        answer = {"code": code} if self.person else {"error": "access_denied"}
        return redirect(
            f"{request.args['redirect_uri']}?{urlencode(answer | {'state': request.args['state']})}"
        )

    def token(self):
        basic = request.authorization and unquote_plus(request.authorization.password)
        sent = {"client_secret_basic": basic, "client_secret_post": request.form.get("client_secret")}
        if {method: secret for method, secret in sent.items() if secret} != {
            self.allowed_method: CLIENT_SECRET
        }:
            return {"error": "invalid_client"}, 401
        digest = hashlib.sha256(request.form["code_verifier"].encode()).digest()
        challenge = base64.urlsafe_b64encode(digest).decode().rstrip("=")
        if challenge != self.challenges.pop(request.form["code"], None):
            abort(400)
        now = int(time.time())
        claims = self.person | {"iss": self.url, "aud": self.audience, "iat": now, "exp": now + 60}
        return {
            "access_token": "access",
            "token_type": "Bearer",
            "id_token": jwt.encode(claims, jwt.PyJWK(RSAAlgorithm.to_jwk(self.key, as_dict=True)), "RS256"),
        }

    def userinfo(self):
        return self.person


@contextmanager
def provider_for(settings):
    """Run a provider, and set the site up as RECSITE_OIDC_URL and its companions do."""
    provider = Provider()
    server = make_server("127.0.0.1", 0, provider, threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    provider.url = settings.OIDC_URL = f"http://127.0.0.1:{server.server_port}"
    settings.OIDC_NAME = "Home ID"
    settings.SOCIALACCOUNT_PROVIDERS = oidc_providers(provider.url, CLIENT_ID, CLIENT_SECRET)
    try:
        yield provider
    finally:
        server.shutdown()
        server.server_close()
