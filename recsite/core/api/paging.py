"""Lists come a page at a time, as `{results, next}`."""

from collections.abc import Callable
from typing import Annotated, Any, Generic
from zlib import crc32

import numpy as np
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.utils.urls import replace_query_param
from typing_extensions import TypedDict

from recsite.core.api.fields import LARGEST_ID
from recsite.core.paging import CURSOR, Item, Row, read_from, rows_after, turn_page

DEFAULT_LIMIT, MAX_LIMIT = 20, 100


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


class PageQuery(LimitQuery):
    cursor = serializers.RegexField(
        f"^({CURSOR.pattern})?$",
        default="",
        allow_blank=True,
        trim_whitespace=False,
        help_text="Comes with `next`.",
        error_messages={"invalid": _("Follow `next`, or start again from the first page.")},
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
    found, has_next = read_from(read, offset, limit)
    return make_page(request, found, offset + limit if has_next else None)


def page_of_rows(
    request: Request,
    query: dict[str, Any],
    rows: QuerySet[Row],
    present: Callable[[Row], Item],
    *,
    newest_first: bool = True,
) -> Page[Item]:
    """Page by id for a `NumberedPageQuery`, so that rows added or deleted meanwhile shift nothing."""
    found, last_id = rows_after(rows, query["cursor"], query["limit"], newest_first=newest_first)
    return make_page(request, [present(row) for row in found], last_id)


def turn_short_list(
    owner: str, query: dict[str, Any], items: list[Item], name: Callable[[Item], object]
) -> tuple[list[Item], str | None]:
    """Page a list that is made whole each time, so that a change in its order repeats and skips nothing."""
    by_key = {crc32(repr(name(item)).encode()): item for item in items}
    keys = np.array(list(by_key), np.int64)
    shown, cursor = turn_page(
        owner=owner,
        cursor=query["cursor"],
        limit=query["limit"],
        rank=lambda skipped, count: keys[~np.isin(keys, skipped)],
        check=lambda kept: np.isin(kept, keys),
    )
    return [by_key[key] for key in shown.tolist()], cursor
