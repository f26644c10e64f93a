"""Short cuts through the steps that a page takes thousands of times: look a value up, escape it, include.

Each takes only the plain case and leaves any other to Django, so a template means what it always does.
"""

from collections.abc import Iterable
from functools import cached_property
from html import escape
from typing import Any

from django.template import Context, Node, NodeList, Template, Variable, VariableDoesNotExist, base
from django.template.defaulttags import CsrfTokenNode
from django.template.loader_tags import IncludeNode
from django.utils.safestring import SafeString

_ABSENT = object()


def as_text(value: object, context: Context) -> str:
    kind = type(value)
    if kind is str:
        return escape(value) if context.autoescape else value  # type: ignore[type-var,return-value]
    if kind is SafeString or (kind is int and -1000 < value < 1000):  # type: ignore[operator]
        return str(value)
    return base.render_value_in_context(value, context)


class _Lookup(Variable):
    """Reads plain attributes. Django first tries each step as a key, and logs every miss."""

    def __init__(self, dotted: str) -> None:
        super().__init__(dotted)
        self.name, *steps = dotted.split(".")
        # With each step goes what is left of the way, for when Django must take over from there.
        self.steps = [(step, Variable(".".join(["it", *steps[place:]]))) for place, step in enumerate(steps)]
        self.end = Variable("it")

    def resolve(self, context: Any) -> Any:
        name = self.name
        for layer in reversed(context.dicts):
            if name in layer:
                value = layer[name]
                break
        else:
            raise VariableDoesNotExist("There is no %s", (name,))  # type: ignore[arg-type]
        for step, rest in self.steps:
            if type(value) is dict:
                found = value.get(step, _ABSENT)
            elif callable(value) or hasattr(value, "__getitem__"):
                found = _ABSENT
            elif value is None:
                raise VariableDoesNotExist("None has no %s", (step,))  # type: ignore[arg-type]
            else:
                found = getattr(value, step, _ABSENT)
            if found is _ABSENT:
                return _by_django(rest, value, context)
            value = found
        return _by_django(self.end, value, context) if callable(value) else value


def _by_django(rest: Variable, value: object, context: Any) -> Any:
    context.dicts.append({"it": value})
    try:
        return rest.resolve(context)
    finally:
        context.dicts.pop()


class _Value(base.VariableNode):
    def render(self, context: Context) -> str:
        return as_text(self.filter_expression.resolve(context), context)  # type: ignore[arg-type]


class _CsrfField(CsrfTokenNode):
    """Every card has a form, and all have the same field."""

    def render(self, context: Context) -> str:
        whole_page = context.render_context.dicts[0]
        if _CsrfField not in whole_page:
            whole_page[_CsrfField] = super().render(context)
        return whole_page[_CsrfField]


class _Include(Node):
    """Includes a template whose name is written out, and so need be found only once."""

    child_nodelists = ()

    def __init__(self, node: IncludeNode) -> None:
        self.name, self.values = node.template.var, node.extra_context
        self.included: Template | None = None

    def render(self, context: Any) -> str:
        self.included = self.included or context.template.engine.get_template(self.name)
        context.dicts.append({name: value.resolve(context) for name, value in self.values.items()})
        context.render_context.dicts.append({})
        try:
            return self.included.nodelist.render(context)
        finally:
            context.dicts.pop()
            context.render_context.dicts.pop()


class _Nodes(NodeList):
    @cached_property
    def _parts(self) -> list[Any]:
        return [node.s if type(node) is base.TextNode else node.render for node in self]

    @cached_property
    def _by_type(self) -> dict[type, list[Node]]:
        return {}

    def render(self, context: Context) -> SafeString:
        return SafeString("".join([part(context) if callable(part) else part for part in self._parts]))

    def get_nodes_by_type(self, nodetype: type[Node]) -> list[Node]:
        """`extends` searches its parent for blocks each time that it is rendered."""
        if nodetype not in self._by_type:
            self._by_type[nodetype] = super().get_nodes_by_type(nodetype)
        return self._by_type[nodetype]


class Parser(base.Parser):
    def parse(self, parse_until: Iterable[str] | None = None) -> NodeList:
        return _Nodes(super().parse(parse_until))

    def compile_filter(self, token: str) -> base.FilterExpression:
        expression = super().compile_filter(token)
        if isinstance(found := expression.var, Variable) and found.lookups and not found.translate:
            expression.var = _Lookup(str(found))
        return expression

    def extend_nodelist(self, nodelist: NodeList, node: Node, token: base.Token) -> None:
        if type(node) is base.VariableNode:
            node = _Value(node.filter_expression)
        elif type(node) is CsrfTokenNode:
            node = _CsrfField()
        elif type(node) is IncludeNode and not (
            node.isolated_context or node.template.filters or isinstance(node.template.var, Variable)
        ):
            node = _Include(node)
        super().extend_nodelist(nodelist, node, token)
