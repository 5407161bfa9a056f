"""`lab init`: maps the notes to domains, and proposes recipes from the providers that are set up."""

import asyncio
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from glyphlive.errors import NotFound
from glyphlive.lab.files import Fields, Lab
from glyphlive.lab.mapping import mapped
from glyphlive.lab.notes import notes_folder, read_notes
from glyphlive.lab.policy import refuse_demo
from glyphlive.lab.recipes import new_recipe, parse_recipe, read_recipes, save_recipes
from glyphlive.lab.records import Recipe
from glyphlive.lab.scout import Listing, list_models
from glyphlive.lab.session import Session
from glyphlive.lab.setup import Setup, read_setup, save_setup
from glyphlive.models.calls import Call
from glyphlive.models.providers import Provider, has_cloud_tag

LOCAL_MODELS = 2
CLOUD_MODELS = 3
"""Few, since twenty picks shared among many recipes would say nothing about any."""

_NEWEST = 24
_DEAREST_ANSWER_USD = 0.10  # for a thousand tokens


class Started(Struct, frozen=True):
    setup: Setup
    notes: int
    unmapped: int  # notes in no domain, which stay home
    added: list[Recipe]
    unreachable: list[str]


async def init(session: Session, notes: str | None) -> Started:
    """Can be run again: it adds what is new and changes nothing else. Providers are asked only for lists."""
    setup, found, unmapped = await session.do(_map_notes, notes)
    used = {recipe.cli for recipe in (await session.do(read_recipes)).records}
    providers = [it for it in session.gate.providers if it.name not in used and not it.key_problem]
    listings, unreachable = await list_models(session, [it for it in providers if not it.prices])
    local: list[str] = []
    cloud: list[list[str]] = []
    for provider in providers:
        listing = listings.get(provider.name, {})
        if setup.home_only.looks_home(provider, ""):
            local += [f"{provider.name}/{it}" for it in provider.prices or listing if not has_cloud_tag(it)]
        else:
            cloud.append(await _cheap_and_strong(session, provider, listing))
    in_turn = [models[rank] for rank in (0, 1) for models in cloud if rank < len(models)]
    added = await session.change(_add_recipes, local[:LOCAL_MODELS], in_turn[:CLOUD_MODELS])
    return Started(setup, found, unmapped, added, unreachable)


def _map_notes(lab: Lab, named: str | None) -> tuple[Setup, int, int]:
    refuse_demo(lab)
    setup = read_setup(lab)
    folder = Path(named).expanduser().absolute() if named else notes_folder(lab)
    if named:
        if not folder.is_dir():
            raise NotFound(f"{folder} is not a folder. Name the folder that holds your notes.")
        setup = replace(
            setup, settings=replace(setup.settings, notes=None if folder == lab.root else str(folder))
        )
    notes = read_notes(folder)
    save_setup(lab, setup := mapped(setup, notes))
    return setup, len(notes), sum(not note.domains(setup.settings.domains) for note in notes)


async def _cheap_and_strong(session: Session, provider: Provider, listing: Listing) -> list[str]:
    """The cheapest and the dearest of the models that the user priced, or else of the provider's newest."""

    async def price(model: str) -> float:
        return await session.gate.worst_case_usd(Call(f"{provider.name}/{model}", [], 1_000, "lab"))

    models = [*provider.prices] or sorted(listing, key=lambda it: -(listing[it].created or 0))[:_NEWEST]
    prices: Mapping[str, float] = dict(zip(models, await asyncio.gather(*map(price, models)), strict=True))
    sensible = [it for it in models if provider.prices or 0 < prices[it] <= _DEAREST_ANSWER_USD] or models
    ranked = sorted(sensible, key=prices.__getitem__)
    return [f"{provider.name}/{it}" for it in dict.fromkeys(ranked[:1] + ranked[-1:])]


def _add_recipes(lab: Lab, local: list[str], cloud: list[str]) -> list[Recipe]:
    """A model with no rival gets one in another style. A lone local model needs it for Home Only duels."""
    with_notes = {"context": "domain"} if lab.settings().domains else {}
    wanted: list[tuple[str, dict[str, str]]] = [(model, {}) for model in local + cloud]
    with lab.vault.lock():
        taken = {recipe.id for recipe in read_recipes(lab).records}
        if len(local) == 1 or (len(wanted) == 1 and not taken):
            wanted.insert(1, (wanted[0][0], {"prompt": "concise", **with_notes}))
        entries: list[Fields] = []
        for model, fields in wanted:
            entries.append(new_recipe(model, taken, source="default", **fields))
            taken.add(entries[-1]["id"])
        save_recipes(lab, entries)
    return [parse_recipe(entry) for entry in entries]
