"""recipes.json, which people and Glyph Arena edit too, and where each recipe's model runs."""

import json
from collections.abc import Collection
from dataclasses import replace
from itertools import chain, count
from typing import Any

import msgspec

from glyphlive.disk import read_bytes
from glyphlive.errors import BadInput, NotFound
from glyphlive.lab.files import Fields, Lab
from glyphlive.lab.records import TOOLS, Recipe
from glyphlive.lab.settings import domain_name
from glyphlive.models.providers import Provider
from glyphlive.models.rules import HomeOnly
from glyphlive.vault import Lines

FILE = "recipes.json"

_KEYS = {field.encode_name.casefold(): field.encode_name for field in msgspec.structs.fields(Recipe)}


def read_recipes(lab: Lab) -> Lines[Recipe]:
    """One faulty recipe is left out with a message. A file that is not JSON raises BadInput."""
    found: Lines[Recipe] = Lines([], [])
    for number, entry in enumerate(_entries(lab), 1):
        try:
            recipe = parse_recipe(entry)
            if any(recipe.id == earlier.id for earlier in found.records):
                raise BadInput(f"an earlier recipe has the id {recipe.id}")
            found.records.append(recipe)
        except BadInput as error:
            found.problems.append(f"{_place_of(lab, number, entry)} was skipped: {error}. Mend or delete it.")
    return found


def parse_recipe(entry: object) -> Recipe:
    if not isinstance(entry, dict):
        raise BadInput("a recipe is an object with `id`, `cli` and `model`")
    fields = {_known(key): value for key, value in entry.items() if value not in (None, "")}
    for key in ("id", "cli", "model"):
        if isinstance(fields.get(key), str):
            fields[key] = fields[key].strip()
    for key in ("prompt", "context", "tools"):
        if isinstance(fields.get(key), str):
            fields[key] = fields[key].replace(" ", "").casefold()
    try:
        recipe = msgspec.convert(fields, Recipe, strict=False)
    except msgspec.ValidationError as error:
        raise BadInput(str(error)) from None
    if recipe.tools != "none" and not set(recipe.tools.split("+")) <= set(TOOLS):
        raise BadInput(f"`tools` is none, or any of {', '.join(TOOLS)} joined with +")
    return recipe


def save_recipes(lab: Lab, changes: list[Fields]) -> None:
    """Adds recipes, or changes the given fields of those whose ids exist. Nothing else is touched."""
    with lab.vault.lock():
        entries = _entries(lab)
        for change in changes:
            if (entry := _entry_with(entries, change.get("id"))) is None:
                entries.append(entry := {})
            for key in [key for key in entry if _known(key) in change and key not in change]:
                del entry[key]
            entry.update(change)
            try:
                whole = msgspec.to_builtins(parse_recipe(entry))
            except BadInput as error:
                raise BadInput(f"The recipe was not saved: {error}.") from None
            entry.update(whole | {"label": whole["label"] or whole["id"]})
            for key in [key for key in whole if entry[key] is None]:
                del entry[key]
        lab.write_json(FILE, entries)


def new_recipe(model: str, taken: Collection[str], **fields: str) -> Fields:
    """A recipe for PROVIDER/MODEL, with an id that no other has."""
    provider, _, model_id = model.partition("/")
    traits = [fields.get("prompt"), "notes" if "context" in fields else None]
    name = model_id.rpartition("/")[2]
    label = f"{name} ({', '.join(filter(None, traits))})" if any(traits) else name
    ids = (domain_name(f"{label} {suffix}") for suffix in chain(["", provider], count(2)))
    recipe_id = next(it for it in ids if it not in taken)
    if recipe_id != domain_name(label):
        label += f" at {provider}"
    return {"id": recipe_id, "label": label, "cli": provider, "model": model_id, **fields}


def delete_recipe(lab: Lab, recipe_id: str) -> None:
    with lab.vault.lock():
        entries = _entries(lab)
        if (entry := _entry_with(entries, recipe_id)) is None:
            raise NotFound(f"There is no recipe {recipe_id}.")
        lab.write_json(FILE, [other for other in entries if other is not entry])


def model_of(lab: Lab, recipe: Recipe) -> str:
    """The PROVIDER/MODEL to call. A `baseUrl` must be some provider's, so that no key goes elsewhere."""
    if recipe.base_url is None:
        return recipe.contestant
    if provider := _provider_at(lab, recipe):
        return f"{provider.name}/{recipe.model}"
    raise BadInput(f"No provider has the baseUrl of {recipe.name}. Add one to the config file.")


def seems_home(lab: Lab, recipe: Recipe, rules: HomeOnly) -> bool:
    """Whether a recipe is local, as far as can be told without asking its server. The gate asks."""
    provider = lab.providers.get(recipe.cli)
    if recipe.base_url:
        moved = provider and replace(provider, base_url=recipe.base_url, declared_local=None)
        provider = _provider_at(lab, recipe) or moved
    return provider is not None and rules.looks_home(provider, recipe.model)


def _provider_at(lab: Lab, recipe: Recipe) -> Provider | None:
    root_url = (recipe.base_url or "").rstrip("/").removesuffix("/v1").replace("//localhost", "//127.0.0.1")
    there = [
        it for it in lab.providers.values() if it.root_url.replace("//localhost", "//127.0.0.1") == root_url
    ]
    return min(there, key=lambda provider: provider.name != recipe.cli, default=None)


def _known(key: str) -> str:
    return _KEYS.get(key.strip().casefold(), key)


def _entries(lab: Lab) -> list[Any]:
    return lab.vault.read_json(FILE, list[Any]) or []


def _id_of(entry: object) -> object:
    return (
        next((entry[key] for key in entry if _known(key) == "id"), None) if isinstance(entry, dict) else None
    )


def _entry_with(entries: list[Any], recipe_id: object) -> Fields | None:
    return next((entry for entry in entries if recipe_id and _id_of(entry) == recipe_id), None)


def _place_of(lab: Lab, number: int, entry: object) -> str:
    path = lab.vault.arena / FILE
    before, found, _ = read_bytes(path).partition(json.dumps(_id_of(entry) or entry).encode())
    line = before.count(b"\n") + 1
    return f"{path}, recipe {number}" + (f" near line {line}," if found else ",")
