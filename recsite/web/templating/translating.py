"""Translating a template once, as it is compiled, rather than each time that it is rendered.

A page of films has hundreds of messages. This module stands in for Django's `i18n` tags, and the loader
keeps a compiled template for each language. So `{% language %}` is left out: use `translation.override`.
"""

from django.template import Context, Library, Node
from django.template.base import FilterExpression, Parser, TextNode, Token, Variable
from django.templatetags import i18n
from django.utils.translation import gettext

from recsite.core.languages.recorded import translate_recorded
from recsite.web.templating.runtime import as_text

register = Library()
register.filters.update(i18n.register.filters, translate_recorded=translate_recorded)
register.tags.update({name: tag for name, tag in i18n.register.tags.items() if name != "language"})


class SentenceNode(Node):
    """A translation that has only to be filled in."""

    def __init__(self, text: str, values: dict[str, FilterExpression]) -> None:
        self.text, self.values = text, values

    def render(self, context: Context) -> str:
        return self.text % {
            name: as_text(value.resolve(context), context) for name, value in self.values.items()
        }


@register.tag("translate")
def translate(parser: Parser, token: Token) -> Node:
    node = i18n.do_translate(parser, token)
    message = node.filter_expression
    is_literal = isinstance(message.var, Variable) and message.var.literal is not None
    if is_literal and not (message.filters or node.asvar or node.message_context):
        return TextNode(node.render(Context()))
    return node


@register.tag("blocktranslate")
def block_translate(parser: Parser, token: Token) -> Node:
    node = i18n.do_block_translate(parser, token)
    if node.plural or node.asvar or node.message_context:
        return node
    message, names = node.render_token_list(node.singular)
    values = {name: node.extra_context.get(name) or parser.compile_filter(name) for name in names}
    return SentenceNode(gettext(message), values)
