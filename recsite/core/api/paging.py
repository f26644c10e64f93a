"""Lists come a page at a time, as `{results, next}`."""

from collections.abc import Callable
from typing import Annotated, Any, Generic, TypeVar

from django.db.models import Model, QuerySet
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.utils.urls import replace_query_param
from typing_extensions import TypedDict

from recsite.core.api.fields import LARGEST_ID

DEFAULT_LIMIT, MAX_LIMIT = 20, 100

Item = TypeVar("Item")
Row = TypeVar("Row", bound=Model)


class Page(TypedDict, Generic[Item]):
    results: list[Item]
    next: Annotated[str | None, "The absolute URL of the next page, or null on the last."]


class LimitQuery(serializers.Serializer):
    limit = serializers.IntegerField(
        min_value=1,
        default=DEFAULT_LIMIT,
        help_text=f"Results a page. More than {MAX_LIMIT} gives that many.",
    )

    def validate_limit(self, limit: int) -> int:
        return min(limit, MAX_LIMIT)


class NumberedPageQuery(LimitQuery):
    cursor = serializers.IntegerField(
        default=None, min_value=0, max_value=LARGEST_ID, help_text="Comes with `next`."
    )


def make_page(request: Request, results: list[Item], next_cursor: str | int | None) -> Page[Item]:
    if next_cursor is None:
        return {"results": results, "next": None}
    return {
        "results": results,
        "next": replace_query_param(request.build_absolute_uri(), "cursor", next_cursor),
    }


def page_by_offset(
    request: Request, query: dict[str, Any], read: Callable[[int, int], list[Item]]
) -> Page[Item]:
    """Page a list that a member's own actions don't reorder. `read` takes an offset and a count."""
    limit, offset = query["limit"], query["cursor"] or 0
    found = read(offset, limit + 1)
    return make_page(request, found[:limit], offset + limit if len(found) > limit else None)


def page_of_rows(
    request: Request,
    query: dict[str, Any],
    rows: QuerySet[Row],
    present: Callable[[Row], Item],
    *,
    newest_first: bool = True,
) -> Page[Item]:
    """Page by id for a `NumberedPageQuery`, so that rows added or deleted meanwhile shift nothing."""
    limit, cursor = query["limit"], query["cursor"]
    if cursor is not None:
        rows = rows.filter(pk__lt=cursor) if newest_first else rows.filter(pk__gt=cursor)
    found = list(rows.order_by("-pk" if newest_first else "pk")[: limit + 1])
    next_cursor = found[limit - 1].pk if len(found) > limit else None
    return make_page(request, [present(row) for row in found[:limit]], next_cursor)
