"""Turning the nodes that Django has parsed into one Python function, which is several times as fast.

Only values, `if`, `for`, `with`, `include` and the site's own tags are written out. Any other node renders
itself, and an expression that raises is put to Django, so a template means what it always does.

In the function, `v` is the top layer of the context. It holds every variable, so one look-up finds any.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, cached_property
from keyword import iskeyword
from typing import Any

from django.template import Engine, NodeList, Variable
from django.template.base import FilterExpression, TextNode, VariableNode
from django.template.defaulttags import CsrfTokenNode, ForNode, IfNode, TemplateLiteral, WithNode
from django.template.loader_tags import BlockNode, IncludeNode
from django.utils.safestring import SafeString, mark_safe

from recsite.web.templating import runtime
from recsite.web.templating.memoizing import MemoizedNode
from recsite.web.templating.translating import SentenceNode


class CompiledNodes(NodeList):
    def __init__(self, nodes: NodeList, engine: Engine) -> None:
        super().__init__(nodes)
        self.engine = engine
        # `extends` searches its parent for blocks each time that it is rendered.
        self.get_nodes_by_type = cache(nodes.get_nodes_by_type)  # type: ignore[assignment,method-assign]

    @cached_property
    def write(self) -> Callable[[Any, dict[str, Any], list[str]], None]:
        """Takes the context, all of its variables, and a list to add text to."""
        return _Source(self.engine).function(self)

    def render(self, context: Any) -> SafeString:
        parts: list[str] = []
        depth = len(context.dicts)
        try:
            self.write(context, context.flatten(), parts)
        finally:
            del context.dicts[depth:]
        return SafeString("".join(parts))


class _Source:
    def __init__(self, engine: Engine) -> None:
        self.engine, self.depth = engine, 0
        self.lines: list[str] = []
        self.names: dict[str, Any] = dict(vars(runtime))

    def function(self, nodes: NodeList) -> Callable:
        with self.under("def write(context, v, out):"):
            self.line("add, layers = out.append, context.dicts")
            with self.layer("v"):
                self.nodes(nodes)
        exec(compile("\n".join(self.lines), "<template>", "exec"), self.names)
        return self.names["write"]

    def nodes(self, nodes: NodeList) -> None:
        for node in nodes:
            self.node(node)

    def node(self, node: Any) -> None:
        kind, itself = type(node), self.constant(node)
        if kind is TextNode:
            self.line(f"add({self.constant(node.s)})")
        elif kind is VariableNode:
            self.line(f"add(as_text({self.value(node.filter_expression)}, context))")
        elif kind is SentenceNode:
            self.line(f"add({itself}.text % {{{self.entries(node.values, 'as_text({}, context)')}}})")
        elif kind is CsrfTokenNode:
            self.line(f"add(once_a_page({itself}, context))")
        elif kind is IfNode:
            self.branches(node.conditions_nodelists)
        elif kind is ForNode and not node.is_reversed:
            self.loop(node)
        elif kind is WithNode:
            with self.layer(f"{{**v, {self.entries(node.extra_context)}}}"):
                self.nodes(node.nodelist)
        elif kind is IncludeNode and (included := self.included(node)) is not None:
            self.line(
                f"{self.constant(included)}.write(context, {{**v, {self.entries(node.extra_context)}}}, out)"
            )
        elif kind is MemoizedNode:
            self.memoized(node)
        else:
            self.line(f"add({itself}.render(context))")

    def branches(self, branches: list[tuple[Any, NodeList]]) -> None:
        (condition, nodes), *others = branches
        if condition is None:
            return self.nodes(nodes)
        holds = self.attempt(self.condition(condition), f"holds({self.constant(condition)}, context)")
        with self.under(f"if {holds}:"):
            self.nodes(nodes)
        if others:
            with self.under("else:"):
                self.branches(others)

    def loop(self, node: Any) -> None:
        loop, targets = f"loop{self.depth}", ", ".join(f"v[{name!r}]" for name in node.loopvars)
        self.line(f"{loop} = Loop({self.value(node.sequence, None)}, v.get('forloop'))")
        with self.under(f"if {loop}.items:"), self.layer(f"{{**v, 'forloop': {loop}}}"):  # noqa: SIM117
            with self.under(f"for {loop}.counter0, ({targets}) in enumerate({loop}.items):"):
                self.nodes(node.nodelist_loop)
        with self.under("else:"):
            self.nodes(node.nodelist_empty)

    def memoized(self, node: MemoizedNode) -> None:
        itself, key, start = self.constant(node), f"key{self.depth}", f"start{self.depth}"
        self.line(f"{key} = ({''.join(f'{self.value(part)}, ' for part in node.keys)})")
        with self.under(f"if (text := {itself}.recall({key})) is not None:"):
            self.line("add(text)")
        with self.under("else:"):
            self.line(f"{start} = len(out)")
            self.nodes(node.nodelist)
            self.line(f"{itself}.remember({key}, ''.join(out[{start}:]))")

    def included(self, node: IncludeNode) -> CompiledNodes | None:
        if node.isolated_context or node.template.filters or not isinstance(node.template.var, str):
            return None
        nodes = self.engine.get_template(node.template.var).nodelist
        has_blocks = nodes.get_nodes_by_type(BlockNode)
        return nodes if isinstance(nodes, CompiledNodes) and not has_blocks else None

    def entries(self, values: Mapping[str, FilterExpression], around: str = "{}") -> str:
        return ", ".join(f"{name!r}: {around.format(self.value(value))}" for name, value in values.items())

    def value(self, expression: Any, if_absent: str | None = "") -> str:
        by_django = f"{self.constant(expression)}.resolve(context, {if_absent is None})"
        return self.attempt(self.expression(expression, if_absent), by_django)

    def attempt(self, quickly: str, by_django: str) -> str:
        name = f"value{len(self.lines)}"
        self.line(f"try: {name} = {quickly}")
        self.line(f"except Exception: {name} = {by_django}")
        return name

    def condition(self, condition: Any) -> str:
        if isinstance(condition, TemplateLiteral):
            return self.expression(condition.value, None)
        if condition.second is None:
            return f"(not {self.condition(condition.first)})"
        return f"({self.condition(condition.first)} {condition.id} {self.condition(condition.second)})"

    def expression(self, expression: Any, if_absent: str | None) -> str:
        variable = expression.var
        if not isinstance(variable, Variable):
            code = self.constant(variable)
        elif variable.translate:
            code = f"{self.constant(variable)}.resolve(context)"
        elif not variable.lookups:
            code = self.constant(variable.literal)
        else:
            code = f"v.get({variable.lookups[0]!r}, ABSENT)"
            for name in variable.lookups[1:]:
                attribute = (
                    f"x.{name}" if name.isidentifier() and not iskeyword(name) else f"step(x, {name!r})"
                )
                code = f"({attribute} if type(x := {code}) in ATTRIBUTES_ONLY else step(x, {name!r}))"
            code = f"(x if type(x := {code}) in INERT else settled(x, {if_absent!r}))"
        for function, arguments in expression.filters:
            if getattr(function, "needs_autoescape", False) or getattr(function, "expects_localtime", False):
                return f"{self.constant(expression)}.resolve(context, {if_absent is None})"
            given = (
                f"{self.constant(one)}.resolve(context)" if is_variable else self.constant(mark_safe(one))
                for is_variable, one in arguments
            )
            code = f"filtered({', '.join([self.constant(function), code, *given])})"
        return code

    def constant(self, value: object) -> str:
        self.names[name := f"constant{len(self.names)}"] = value
        return name

    def line(self, text: str) -> None:
        self.lines.append(" " * self.depth + text)

    @contextmanager
    def under(self, heading: str) -> Iterator[None]:
        self.line(heading)
        self.depth += 1
        self.line("pass")
        yield
        self.depth -= 1

    @contextmanager
    def layer(self, variables: str) -> Iterator[None]:
        self.line(f"layers.append(v := {variables})")
        yield
        self.line("layers.pop(); v = layers[-1]")
