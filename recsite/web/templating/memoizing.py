"""Rendering a part of a page once for each set of values that it shows.

Django's `{% cache %}` goes through the shared cache, which is slower than rendering a card, and expires by
time. Here the key holds all that the part shows, so nothing can be stale. A template is compiled for each
language, so a key needn't name that. Keep `{% csrf_token %}` outside.
"""

from collections.abc import Hashable, Sequence

from django.template import Context, Library, Node, NodeList, defaulttags
from django.template.base import FilterExpression, Parser, Token
from django.templatetags import static as static_tags

MOST_CHARACTERS, MOST_PARTS = 1_000_000, 2000  # For one tag, which then starts afresh.

register = Library()
register.tags.update(static_tags.register.tags)  # It stands in for `static`.


class MemoizedNode(Node):
    def __init__(self, nodelist: NodeList, keys: Sequence[FilterExpression] = ()) -> None:
        self.nodelist, self.keys = nodelist, keys
        self.rendered: dict[Hashable, str] = {}
        self.characters = 0

    def render(self, context: Context) -> str:
        key = tuple([expression.resolve(context) for expression in self.keys])
        if (text := self.recall(key)) is None:
            self.remember(key, text := self.nodelist.render(context))
        return text

    def recall(self, key: Hashable) -> str | None:
        return self.rendered.get(key)

    def remember(self, key: Hashable, text: str) -> None:
        if self.characters > MOST_CHARACTERS or len(self.rendered) > MOST_PARTS:
            self.rendered, self.characters = {}, 0
        self.rendered[key] = text
        self.characters += len(text)


@register.tag
def memoize(parser: Parser, token: Token) -> Node:
    """{% memoize KEY ... %} … {% endmemoize %}"""
    nodelist = parser.parse(["endmemoize"])
    parser.delete_first_token()
    return MemoizedNode(nodelist, [parser.compile_filter(key) for key in token.split_contents()[1:]])


@register.tag
def url(parser: Parser, token: Token) -> Node:
    return _once_if_constant(defaulttags.url(parser, token), token)


@register.tag
def static(parser: Parser, token: Token) -> Node:
    return _once_if_constant(static_tags.do_static(parser, token), token)


def _once_if_constant(node: Node, token: Token) -> Node:
    _tag, name, *rest = token.split_contents()
    if rest or "|" in name or name[0] not in "'\"":
        return node
    node.token = token
    return MemoizedNode(NodeList([node]))
