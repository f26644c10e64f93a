"""Compiling each template once for each language."""

from typing import Any

from django.template import NodeList, Template
from django.template.base import Lexer
from django.template.loaders import base, cached
from django.utils.translation import get_language

from recsite.web.templating.short_cuts import Parser


class _QuickTemplate(Template):
    def compile_nodelist(self) -> NodeList:
        engine, tokens = self.engine, Lexer(self.source).tokenize()
        return Parser(tokens, engine.template_libraries, engine.template_builtins, self.origin).parse()


class _Compiling(base.Loader):
    def get_template(self, template_name: str, skip: Any = None) -> Template:
        plain = super().get_template(template_name, skip)
        if self.engine.debug:  # Django's own nodes say on which line an error arose.
            return plain
        return _QuickTemplate(plain.source, plain.origin, plain.name, self.engine)


class Loader(cached.Loader, _Compiling):
    def cache_key(self, template_name: str, skip: Any = None) -> str:
        return f"{get_language()}:{super().cache_key(template_name, skip)}"
