"""What the frame around every page needs."""

from html import escape

from django import template
from django.conf import settings
from django.utils.safestring import SafeString

from recsite.core.addresses import named_path

register = template.Library()


@register.simple_tag(takes_context=True)
def nav_link(context: template.Context, name: str, label: str) -> str:
    url = named_path(name)
    is_current = "request" in context and context["request"].path.startswith(url)
    current = "page" if is_current else "false"
    return SafeString(f'<a href="{url}" aria-current="{current}">{escape(str(label))}</a>')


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
