"""Showing films in templates."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import starmap

from django import template
from django.utils.html import format_html
from django.utils.safestring import mark_safe
from django.utils.translation import gettext as _

from catalog.covers.drawing import cover_url
from catalog.models import Movie, Person
from recsite.core.languages.terms import local_term
from recsite.web.pages.cards import stars_in_words

register = template.Library()
register.filter(stars_in_words)
register.filter(cover_url)


@register.filter
def chance(probability: float) -> str:
    """Write a chance in whole per cent. Nothing is certain, so it is never 0 or 100."""
    return f"{min(max(round(100 * probability), 1), 99)}%"


@register.filter
def share(fraction: float) -> str:
    """Write a share in per cent, with a decimal where it is small."""
    return f"{fraction:.1%}" if fraction < 0.095 else f"{fraction:.0%}"


@register.filter
def duration(minutes: int) -> str:
    hours, rest = divmod(minutes, 60)
    wording = (
        _("%(hours)s h %(minutes)s min")
        if hours and rest
        else _("%(hours)s h")
        if hours
        else _("%(minutes)s min")
    )
    return wording % {"hours": hours, "minutes": rest}


@register.filter
def local_language(language: str) -> str:
    return local_term("language", language)


@register.filter
def local_keyword(keyword: str) -> str:
    return local_term("keyword", keyword)


@register.filter
def links(named: Iterable[Movie | Person]) -> str:
    """List films or people as links, for a sentence to take whole."""
    names = (
        (one.get_absolute_url(), one.local_title if isinstance(one, Movie) else one.local_name)
        for one in named
    )
    return mark_safe(", ".join(starmap(_link, names)))


@lru_cache(maxsize=4096)
def _link(path: str, name: str) -> str:
    return format_html('<a href="{}">{}</a>', path, name)


@register.filter
def pairs(mapping: dict) -> list[tuple]:
    """List a dictionary's items. In a template, `.items` would find the value of a member named "items"."""
    return list(mapping.items())
