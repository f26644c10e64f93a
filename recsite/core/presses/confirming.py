"""Asking before something that cannot be taken back."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render


def ask_first(
    request: HttpRequest, *, question: str, text: str, button: str, back: str
) -> HttpResponse | None:
    """Give the way to the question, or None once it is answered with yes. The view must also take GET."""
    if request.method != "POST":
        context = {"question": question, "text": text, "button": button, "back": back}
        return render(request, "confirm.html", context)
    # A redirect, so that Back and reload have no form to send again.
    return None if "confirmed" in request.POST else redirect(request.get_full_path())
