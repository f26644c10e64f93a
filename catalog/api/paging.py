"""Paging through lists whose order changes as the member rates."""

from collections.abc import Callable
from typing import Any, TypeVar
from zlib import crc32

import numpy as np
from django.utils.translation import gettext_lazy as _
from rest_framework import serializers

from recsite.core.api.paging import LimitQuery
from recsite.core.cursors import CURSOR, turn_page

Item = TypeVar("Item")


class PageQuery(LimitQuery):
    cursor = serializers.RegexField(
        f"^({CURSOR.pattern})?$",
        default="",
        allow_blank=True,
        trim_whitespace=False,
        help_text="Comes with `next`.",
        error_messages={"invalid": _("Follow `next`, or start again from the first page.")},
    )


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
