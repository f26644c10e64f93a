"""Showing films in templates."""

from django import template

from catalog.covers.drawing import cover_url

register = template.Library()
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
    return " ".join(f"{count} {unit}" for count, unit in ((hours, "h"), (rest, "min")) if count)


@register.filter
def pairs(mapping: dict) -> list[tuple]:
    """List a dictionary's items. In a template, `.items` would find the value of a member named "items"."""
    return list(mapping.items())
