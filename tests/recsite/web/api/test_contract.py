"""Each operation, given a good request, does what the schema says at a steady cost."""

import jsonschema_rs
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from recommender.feedback.changes import KINDS
from recsite.web.api.docs import describe_api
from tests.api_client import ApiClient
from tests.recsite.web.api.operations import operations, undone
from tests.recsite.web.api.world import furnish

# The first call ends the token or the password that a second would need, or takes the name or place.
ONCE_ONLY = {
    "DELETE private-movies/{private_movie_id}/",
    "POST private-movies/{private_movie_id}/merge/",
    "POST auth/code/",
    "POST movie-nights/{night_id}/leave/",
    "POST auth/register/",
    "POST auth/logout/",
    "POST auth/password-reset/confirm/",
    "POST me/password/",
    "POST me/delete/",
    "POST children/{child_id}/delete/",
}


def test_the_schema_is_valid_has_no_warnings_and_describes_every_operation(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")

    described = [operation.described for operation in operations()]
    assert all(one["summary"] and "429" in one["responses"] for one in described)
    assert len({one["operationId"] for one in described}) == len(described)


def test_every_operation_answers_its_owner_exactly_as_described(world):
    api, components = ApiClient(world.owner), describe_api()["components"]
    # So that a field missing from the schema fails too.
    closed = {name: {"additionalProperties": False} | one for name, one in components["schemas"].items()}

    for operation in operations():
        with undone():
            caller = ApiClient(world.child) if operation.route == "auth/switch-back/" else api
            response = operation.call(caller, world)
        assert response.status_code < 300, (operation, response.content)
        content = operation.described["responses"][str(response.status_code)].get("content")
        assert bool(content) == (response.status_code != 204), operation
        if content and (schema := content[response["Content-Type"].partition(";")[0]].get("schema")):
            schema = schema | {"components": {"schemas": closed}}
            if response["Content-Type"] == "application/json":
                jsonschema_rs.validate(schema, response.json(), validate_formats=True)


def test_writes_are_safe_to_repeat(world):
    api = ApiClient(world.owner)

    for operation in operations():
        if operation.method != "GET" and str(operation) not in ONCE_ONLY:
            with undone():
                first, second = (operation.call(api, world) for _ in range(2))
            assert second.status_code == first.status_code, (operation, second.content)


def test_reads_write_nothing_and_their_queries_do_not_grow_with_the_list(world, site):
    def count_queries(world, limit):
        counts = {}
        for operation in operations():
            if operation.method == "GET":
                query = world.inputs.get(str(operation), {}) | {"limit": limit}
                operation.send(api, world, query)  # Fills what a process remembers.
                with CaptureQueriesContext(connection) as queries:
                    assert operation.send(api, world, query).status_code == 200
                assert {query["sql"].split()[0] for query in queries} <= {"SELECT"}, operation
                counts[str(operation)] = len(queries)
        return counts

    api = ApiClient(world.owner)
    few = count_queries(world, limit=2)

    many = count_queries(furnish(world.owner, site.action[0], site.romance[2:]), limit=100)

    few["GET changes/"] += len(KINDS) - 1  # A query for each kind of mark on the page
    # Names of people take one query, which a list that names nobody is spared.
    assert {name: (few[name], count) for name, count in many.items() if count > few[name] + 1} == {}
