"""What the frame around every page needs."""

from functools import cache

from django import template
from django.conf import settings
from django.urls import reverse
from django.utils.html import format_html

register = template.Library()
_path = cache(reverse)


@register.simple_tag(takes_context=True)
def nav_link(context: template.Context, name: str, label: str) -> str:
    url = _path(name)
    is_current = "request" in context and context["request"].path.startswith(url)
    return format_html('<a href="{}" aria-current="{}">{}</a>', url, "page" if is_current else "false", label)


@register.simple_tag
def posters_are_on() -> bool:
    return bool(settings.TMDB_TOKEN)


@register.simple_tag
def sign_up_is_open() -> bool:
    return settings.SIGN_UP == "open"


@register.simple_tag
def site_is_private() -> bool:
    return settings.REQUIRE_SIGN_IN


@register.simple_tag
def language_names() -> str:
    """Each is in its own language, so that someone who can't read the page still finds theirs."""
    return " / ".join(name for _code, name in settings.LANGUAGES)
