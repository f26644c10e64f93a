from unittest.mock import Mock

import pytest
from django.core.exceptions import PermissionDenied
from django.test import Client

from recsite.web.pages import catalogue


@pytest.mark.parametrize(
    ("error", "status", "heading"),
    [(PermissionDenied, 403, "isn’t open to you"), (RuntimeError("a secret"), 500, "Something broke")],
)
def test_failure_gets_the_sites_own_page(db, monkeypatch, error, status, heading):
    monkeypatch.setattr(catalogue, "browse_movies", Mock(side_effect=error))
    response = Client(raise_request_exception=False).get("/")
    assert response.status_code == status
    assert heading in response.text
    assert "a secret" not in response.text


def test_form_without_its_token_changes_nothing_and_says_so(member):
    client = Client(enforce_csrf_checks=True)
    client.force_login(member)
    response = client.post("/nights/")
    assert response.status_code == 403
    assert "That form had expired" in response.text
    assert not member.movie_nights.exists()
