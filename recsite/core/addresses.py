"""Paths of the things that pages list by the hundred, for which `reverse` is too slow."""

from functools import cache, lru_cache

from django.urls import reverse


def path_to(route: str, pk: int) -> str:
    before, after = _around_id(route)
    return f"{before}{pk}{after}"


@lru_cache(maxsize=256)
def named_path(route: str, *arguments: str) -> str:
    return reverse(route, args=arguments)


@cache
def _around_id(route: str) -> tuple[str, str]:
    before, _, after = reverse(route, args=[0]).rpartition("0")
    return before, after
