"""What the admin's front page shows above its list of apps."""

from django import template
from django.template.loader import render_to_string

from catalog.admin.online import PERMISSIONS, panel_context

register = template.Library()


@register.simple_tag(takes_context=True)
def update_panel(context: template.Context) -> str:
    request = context["request"]
    if not request.user.has_perms(PERMISSIONS):
        return ""
    return render_to_string("admin/catalog/_update.html", panel_context(request), request)
