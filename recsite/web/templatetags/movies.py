"""Showing films in templates."""

from collections.abc import Iterable
from functools import lru_cache
from html import escape
from itertools import starmap

from django import template
from django.utils.safestring import SafeString

from catalog.covers.drawing import cover_url
from catalog.models import Movie, Person
from recsite.core.addresses import path_to
from recsite.core.languages.terms import local_term
from recsite.core.languages.text import one_full_stop
from recsite.web.pages.cards import duration, stars_in_words

register = template.Library()
register.filter(stars_in_words)
register.filter(cover_url)
register.filter(duration)
register.filter("one_full_stop", one_full_stop, is_safe=True)


@register.filter
def chance(probability: float) -> str:
    """Write a chance in whole per cent. Nothing is certain, so it is never 0 or 100."""
    return f"{min(max(round(100 * probability), 1), 99)}%"


@register.filter
def share(fraction: float) -> str:
    """Write a share in per cent, with a decimal where it is small."""
    if fraction < 0.0005:
        return "<0.1%" if fraction > 0 else "0%"
    return f"{fraction:.1%}" if fraction < 0.095 else f"{fraction:.0%}"


@register.filter
def tenths(stars: float) -> str:
    """Round as `floatformat:1` does, half up, but without its decimal arithmetic."""
    return f"{stars + 1e-9:.1f}"


@register.filter
def grouped(count: int) -> str:
    return f"{count:,}"


@register.filter
def local_language(language: str) -> str:
    return local_term("language", language)


@register.filter
def local_keyword(keyword: str) -> str:
    return local_term("keyword", keyword)


@register.filter
def links(named: Iterable[Movie | Person]) -> str:
    """List films or people as links, for a sentence to take whole."""
    keys = [
        ("movie", one.id, one.local_title) if isinstance(one, Movie) else ("person", one.id, one.local_name)
        for one in named
    ]
    return SafeString(", ".join(starmap(_link, keys)))


@lru_cache(maxsize=4096)
def _link(route: str, pk: int, name: str) -> str:
    return f'<a href="{path_to(route, pk)}">{escape(name)}</a>'


@register.filter
def pairs(mapping: dict) -> list[tuple]:
    """List a dictionary's items. In a template, `.items` would find the value of a member named "items"."""
    return list(mapping.items())
