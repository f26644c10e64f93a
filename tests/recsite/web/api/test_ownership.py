"""An operation is taken to be private unless it is listed here."""

import pytest

from tests.api_client import ApiClient, problem
from tests.factories import make_movie
from tests.recsite.web.api.operations import operations, undone
from tests.recsite.web.api.world import furnish

ALWAYS_OPEN = {
    "GET site/",
    "POST auth/register/",
    "POST auth/login/",
    "POST auth/code/",
    "POST auth/password-reset/",
    "POST auth/password-reset/confirm/",
}
CATALOGUE = {
    "GET schema/",
    "GET movies/",
    "GET movies/filters/",
    "GET movies/{movie_id}/",
    "GET movies/{movie_id}/cover/",
    "GET movies/{movie_id}/similar/",
    "GET people/",
    "GET people/{person_id}/",
}
SHARED_IDS = {"movie_id", "person_id"}


def belongings(user):
    user.refresh_from_db()
    rows = {"user": (user.password, user.email)}
    for relation in user._meta.related_objects:
        found = relation.related_model.objects.filter(**{relation.field.name: user})
        rows[relation.name] = list(found.order_by("pk").values())
    return rows | {"import rows": [list(job.rows.values()) for job in user.imports.order_by("pk")]}


@pytest.mark.parametrize(("private", "allowed"), [(False, ALWAYS_OPEN | CATALOGUE), (True, ALWAYS_OPEN)])
def test_a_visitor_reaches_only_what_is_public(world, settings, private, allowed):
    settings.REQUIRE_SIGN_IN = private
    reached = set()

    for operation in operations():
        with undone():
            if operation.call(ApiClient(), world).status_code != 401:
                reached.add(str(operation))

    assert reached == allowed
    assert ApiClient().get("docs/").status_code == (302 if private else 200)


def test_another_members_things_are_not_found_and_never_change(world, stranger):
    api, before = ApiClient(stranger), belongings(world.owner)

    for operation in operations():
        if str(operation) in ALWAYS_OPEN:
            continue
        with undone():
            response = operation.call(api, world)
            assert belongings(world.owner) == before, operation
        if operation.route.startswith("training/"):
            problem(response, 403)
        elif set(operation.parameters) - SHARED_IDS:
            assert response.status_code == 404, operation


def test_what_one_member_reads_does_not_depend_on_anothers_private_rows(fan, stranger, trained):
    def read_everything():
        return {str(operation): operation.call(api, world).content for operation in reads}

    api, movie = ApiClient(stranger), make_movie(cast=["Nobody Famous"])
    reads = [
        operation
        for operation in operations()
        if operation.method == "GET"
        and set(operation.parameters) <= SHARED_IDS
        and "join" not in operation.route
    ]
    with undone():
        world = furnish(fan, movie, [])
        with_them = read_everything()

    assert read_everything() == with_them
