"""What compiled templates call. Each function takes the plain case, and leaves any other to Django."""

from collections.abc import Callable, Sized
from html import escape
from typing import Any

from django.template import Context, Node, VariableDoesNotExist
from django.template.base import render_value_in_context
from django.utils.safestring import SafeData, SafeString, mark_safe

ABSENT = object()
# The types met so far of which a dot can only mean an attribute, and those that are never called.
ATTRIBUTES_ONLY: set[type] = set()
INERT: set[type] = set()


class Unusual(Exception):
    """The expression is one for Django to resolve."""


def step(value: Any, name: str) -> Any:
    """Follow one dot, in Django's order: a key, an attribute, a position."""
    if value is ABSENT or (value := settled(value, ABSENT)) is None:
        return ABSENT
    if not hasattr(type(value), "__getitem__") or type(value).__getitem__ is tuple.__getitem__:
        if not callable(value):
            ATTRIBUTES_ONLY.add(type(value))
    elif not isinstance(value, list | str):
        try:
            return value[name]
        except (TypeError, LookupError):
            pass
    return value[int(name)] if name.isdecimal() else getattr(value, name)


def settled(value: Any, if_absent: object) -> Any:
    """Give what a value stands for: a method stands for its result."""
    if value is ABSENT:
        return if_absent
    if not callable(value):
        INERT.add(type(value))
        return value
    if getattr(value, "alters_data", False) or getattr(value, "do_not_call_in_templates", False):
        raise Unusual
    return value()


def holds(condition: Any, context: Context) -> object:
    try:
        return condition.eval(context)
    except VariableDoesNotExist:
        return False


def filtered(function: Callable, value: object, *arguments: object) -> object:
    result = function(value, *arguments)
    return (
        mark_safe(result) if isinstance(value, SafeData) and getattr(function, "is_safe", False) else result
    )


def as_text(value: Any, context: Context) -> str:
    if type(value) is str:
        return escape(value) if context.autoescape else value
    if type(value) is SafeString or (type(value) is int and -1000 < value < 1000):
        return str(value)
    return render_value_in_context(value, context)


def once_a_page(node: Node, context: Any) -> str:
    """Every card has a form, and all have the same CSRF field."""
    whole_page = context.render_context.dicts[0]
    if type(node) not in whole_page:
        whole_page[type(node)] = node.render(context)
    return whole_page[type(node)]


class Loop:
    """A template's `forloop`."""

    def __init__(self, items: Any, outer: object) -> None:
        self.items = items if isinstance(items, Sized) else list(items or ())
        self.parentloop, self.counter0 = outer, 0

    counter = property(lambda loop: loop.counter0 + 1)
    revcounter = property(lambda loop: len(loop.items) - loop.counter0)
    revcounter0 = property(lambda loop: loop.revcounter - 1)
    first = property(lambda loop: loop.counter0 == 0)
    last = property(lambda loop: loop.revcounter == 1)
