"""Compiling each template once for each language."""

from pathlib import Path
from typing import Any

from django.template import Template
from django.template.loader_tags import BlockNode
from django.template.loaders import base, cached
from django.utils.translation import get_language

from recsite.web.templating.compiling import CompiledNodes


class _Compiling(base.Loader):
    def get_template(self, template_name: str, skip: Any = None) -> Template:
        """Only the site's own templates are compiled, and not while debugging, which wants their lines."""
        template: Any = super().get_template(template_name, skip)
        if not self.engine.debug and any(map(Path(template.origin.name).is_relative_to, self.engine.dirs)):
            for holder in [template, *template.nodelist.get_nodes_by_type(BlockNode)]:
                holder.nodelist = CompiledNodes(holder.nodelist, self.engine)
        return template


class Loader(cached.Loader, _Compiling):
    def cache_key(self, template_name: str, skip: Any = None) -> str:
        return f"{get_language()}:{super().cache_key(template_name, skip)}"
