import json

from django.test import Client

from recsite.accounts.devices.tokens import create_token

ROOT = "/api/v1/"


class ApiClient(Client):
    """Speaks JSON to the API, with a token of the user's if one is given. Paths may omit /api/v1/."""

    def __init__(self, user=None, *, secret=None, **options):
        if user:
            self.token, secret = create_token(user=user, name="tests")
        super().__init__(headers={"Authorization": f"Bearer {secret}"} if secret else {}, **options)

    def generic(self, method, path, *arguments, **options):
        return super().generic(
            method, path if path.startswith(("/", "http")) else ROOT + path, *arguments, **options
        )

    def send(self, method, path, body=None, **options):
        return self.generic(
            method, path, "" if body is None else json.dumps(body), "application/json", **options
        )

    def post(self, path, body=None, **options):
        return self.send("POST", path, body, **options)

    def put(self, path, body=None, **options):
        return self.send("PUT", path, body, **options)

    def upload(self, path, form):
        return super().post(path, form)

    def read(self, path, **query):
        response = self.get(path, query)
        assert response.status_code == 200, response.content
        return response.json()

    def pages(self, path, **query):
        """Yield each page's results, asking for the next only when it is wanted."""
        while path:
            page = self.read(path, **query)
            yield page["results"]
            path, query = page["next"], {}


def problem(response, status):
    """Check that a response is an error of the one shape, and give what it says."""
    assert response.status_code == status, response.content
    assert list(response.json()) == ["error"]
    error = response.json()["error"]
    assert list(error) == ["code", "message", "fields"]
    assert error["message"]
    return error
