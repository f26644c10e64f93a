"""No value, in any field or parameter of any operation, gives a 500 or an error of another shape."""

import json
from urllib.parse import quote_plus, urlencode

import pytest

from recsite.web.api.docs import describe_api
from tests.api_client import ApiClient, problem
from tests.recsite.web.api.operations import operations, undone

TEXTS = [
    "",
    "\x00",
    "-1",
    "NaN",
    "1e999",
    "9" * 18,
    "9" * 5000,
    "²",
    "'\";%_\\\r\n<b>💥",
    "0" * 32 + "-999999",
]
TIMES = ["0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "2024-02-30T00:00:00Z"]
VALUES = [
    *TEXTS,
    *TIMES,
    "\ud800",
    None,
    True,
    0,
    -1,
    0.1,
    2**63,
    10**400,
    float("nan"),
    float("inf"),
    [[]],
    {},
]
BODIES = ["null", "7", '"text"', "[]", "9" * 5000, '{"\\ud800": 1}', '{"a":' * 5000, "[" * 900 + "]" * 900]


def check(response, *context):
    assert response.status_code < 500, context
    if response.status_code >= 400:
        problem(response, response.status_code)
    elif response.get("Content-Type") == "application/json":
        json.loads(response.content, parse_constant=lambda name: 1 / 0)


def resolve(schema):
    return (
        describe_api()["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
        if "$ref" in schema
        else schema
    )


def spoil(body, schema, values):
    """Yield the body with one field at a time, at any depth, replaced by each value."""
    for name, field in resolve(schema)["properties"].items():
        yield from (body | {name: value} for value in values)
        if "items" in field:
            yield from (body | {name: [value]} for value in values)
        if "anyOf" in field.get("items", ()):  # Rows, and not plain text
            shape = field["items"]["anyOf"][0]
            yield from (body | {name: [row]} for row in spoil(body[name][0], shape, values))


@pytest.mark.slow
def test_query_parameters(world):
    api = ApiClient(world.owner)

    for operation in operations():
        path = operation.route.format(**world.ids)
        names = [one["name"] for one in operation.described.get("parameters", []) if one["in"] == "query"]
        for name in names:
            for value in [*map(quote_plus, TEXTS), "%ff%ed%a0%80"]:
                query = f"{urlencode(world.inputs.get(str(operation), {}))}&{name}={value}"
                check(api.get(f"{path}?{query}"), operation, query)


def test_ids(world):
    api = ApiClient(world.owner)

    for operation in operations():
        for name in operation.parameters:
            for value in ("0", "-1", "9" * 18, "9" * 19, "%00", "٣"):
                path = operation.route.format(**world.ids | {name: value})
                response = api.send(operation.method, path, world.inputs.get(str(operation)))
                assert response.status_code in (204, 404), (operation, value)
                check(response, operation, value)


@pytest.mark.slow
def test_bodies(world):
    api = ApiClient(world.owner)

    for operation in operations():
        for kind, content in operation.described.get("requestBody", {}).get("content", {}).items():
            values = VALUES if kind == "application/json" else TEXTS
            for body in spoil(world.inputs.get(str(operation), {}), content["schema"], values):
                with undone():
                    check(operation.send(api, world, body), operation, body)
            for raw in BODIES:
                for header in (kind, f"{kind}; boundary=x; charset=utf-16"):
                    with undone():
                        path = operation.route.format(**world.ids)
                        check(api.generic(operation.method, path, raw, header), operation, raw)
