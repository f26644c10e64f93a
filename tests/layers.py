"""The import-linter contract of pyproject.toml. Its own `exhaustive` option covers only one package."""

from importlinter import ContractCheck, output
from importlinter.contracts.layers import LayersContract


class ExhaustiveLayers(LayersContract):
    """Layers in which every module has a place, but for a package's `__init__` that imports nothing."""

    type_name = "exhaustive_layers"

    def check(self, graph, verbose):
        roots = tuple(f"{name}." for name in self.session_options["root_packages"])
        layers = tuple(f"{tail.name}." for layer in self.layers for tail in layer.module_tails)
        unplaced = sorted(
            module
            for module in graph.modules
            if f"{module}.".startswith(roots)
            and not f"{module}.".startswith(layers)
            and (graph.find_modules_directly_imported_by(module) or not graph.find_children(module))
        )
        check = super().check(graph, verbose)
        return ContractCheck(check.kept and not unplaced, check.metadata | {"unplaced": unplaced})

    def render_broken_contract(self, check):
        for module in check.metadata["unplaced"]:
            output.print_error(f"{module} is in no layer.")
        super().render_broken_contract(check)
