"""The design's rules on who may import whom. Imports inside functions count too."""

import ast
import sys
import tomllib
from functools import cache
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "glyphlive").rglob("*.py")
}


@cache
def imports(module):
    found = set()
    for node in ast.walk(ast.parse(FILES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            found.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            members = (f"{node.module}.{alias.name}" for alias in node.names)
            found.update(member if member in FILES else node.module for member in members)
    return found


def within(module, package):
    return f"{module}.".startswith((f"{package}.", f"glyphlive.{package}."))


def chains_from(package):
    """Every module that the package leads to, with one chain of imports that gets there."""
    chains = {module: [module] for module in FILES if within(module, package)}
    assert chains, f"there is no {package}"
    for module in (queue := list(chains)):
        for imported in sorted(imports(module) - set(chains)) if module in FILES else ():
            chains[imported] = [*chains[module], imported]
            queue.append(imported)
    return chains


PURE = ["duel.phases", "duel.verdict", "duel.extract", "terminal.cast", "ssh.scene.layout", "ranking.ratings",
        "ranking.draw", "lab.rule"]  # fmt: skip
RULES = {
    "broadcast.hub": ["models"],
    "broadcast": ["models.gate", "store", "web", "ssh", "lab"],
    "web": ["ssh", "app", "cli"],
    "ssh": ["web", "store", "models", "lab"],
    "web.viewer": ["store", "models"],
    "models": ["lab", "web", "broadcast"],
    "vault": ["models", "lab"],
    "lab": ["broadcast", "web", "ssh", "store"],
    "app.edge": ["store", "models.gate", "models.providers", "terminal.sandbox", "web.presenter", "lab"],
    **{module: ["asyncio"] for module in PURE},
}


@pytest.mark.parametrize("package", RULES)
def test_a_part_never_leads_to_one_that_it_must_not_know(package):
    broken = [
        " → ".join(chain)
        for module, chain in chains_from(package).items()
        if any(within(module, forbidden) for forbidden in RULES[package])
    ]
    assert broken == []


def test_only_the_gate_holds_the_model_client():
    holders = {module for module in FILES if "glyphlive.models.client" in imports(module)}
    assert holders == {"glyphlive.models.gate", "glyphlive.models.catalog"}


def test_the_dependencies_are_exactly_those_imported():
    roots = {name.partition(".")[0] for module in FILES for name in imports(module)} - sys.stdlib_module_names
    provided_by = packages_distributions()
    used = {canonicalize_name(name) for root in roots for name in provided_by.get(root, ())}
    wanted = map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"])
    declared = {canonicalize_name(it.name) for it in wanted if not it.marker or it.marker.evaluate()}
    assert declared == used - {"glyphlive"}
