"""Installing the site as a web app: its manifest, and a service worker that knows one page."""

import json

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.templatetags.static import static
from django.urls import reverse
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

COLOUR = "#12151c"
OFFLINE_FILES = ("recsite/base.css", "recsite/components.css", "recsite/logo.svg")


@login_not_required
@require_safe
@cache_control(no_cache=True)
def manifest(request: HttpRequest) -> HttpResponse:
    icons = [
        {
            "src": static(f"recsite/icon-{size}.png"),
            "sizes": f"{size}x{size}",
            "type": "image/png",
            "purpose": purpose,
        }
        for size in (192, 512)
        for purpose in ("any", "maskable")
    ]
    return JsonResponse(
        {
            "name": "Recsite",
            "description": _("Films you will like, and why"),
            "lang": get_language(),
            "start_url": reverse("home"),
            "display": "standalone",
            "background_color": COLOUR,
            "theme_color": COLOUR,
            "icons": icons,
            "shortcuts": [
                {"name": _("Watchlist"), "url": reverse("watchlist")},
                {"name": _("Browse films"), "url": reverse("browse")},
            ],
        },
        content_type="application/manifest+json",
    )


@login_not_required
@require_safe
@cache_control(no_cache=True)
def service_worker(request: HttpRequest) -> HttpResponse:
    """The offline page is written into the script, so a change to either makes browsers fetch both.

    It is rendered without the request, so it can hold nothing of the member's.
    """
    context = {
        "page": json.dumps(render_to_string("offline.html")),
        "files": json.dumps([static(name) for name in OFFLINE_FILES]),
    }
    return render(request, "service_worker.js", context, content_type="text/javascript; charset=utf-8")
