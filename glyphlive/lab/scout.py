"""Finds challengers: unused local models, and new, well-priced ones in OpenRouter's catalogue."""

import asyncio
import re
import time
from collections.abc import Iterator, Mapping
from statistics import median
from typing import TYPE_CHECKING

from msgspec import Struct

from glyphlive.errors import BadInput, Conflict
from glyphlive.lab.files import Lab
from glyphlive.lab.recipes import new_recipe, parse_recipe, read_recipes, save_recipes
from glyphlive.lab.records import Recipe
from glyphlive.lab.session import Session
from glyphlive.models.calls import CallFailed
from glyphlive.models.providers import Provider, has_cloud_tag

if TYPE_CHECKING:  # it would load the HTTP client for every command
    from glyphlive.models.catalog import ModelFacts

NEW_DAYS = 90
WEB_PICKS = 5
LEAST_CONTEXT_TOKENS = 16_000
CATALOGUE = "openrouter"

_NOT_FOR_CHAT = re.compile(
    r"embed|rerank|whisper|tts|transcri|audio|realtime|speech|dall-e|image|imagen|sora|veo|moderation|guard",
    re.I,
)

Listing = Mapping[str, "ModelFacts"]


class Challenger(Struct, frozen=True):
    model: str  # PROVIDER/MODEL
    local: bool
    why: str


class Scouted(Struct, frozen=True):
    challengers: list[Challenger]
    unreachable: list[str]


async def scout(session: Session, web: bool = True) -> Scouted:
    """Only lists are asked for: no prompt is sent."""
    rules, recipes = await session.do(Lab.home_only), (await session.do(read_recipes)).records
    used = {recipe.model for recipe in recipes}
    local = [it for it in session.gate.providers if rules.looks_home(it, "")]
    catalogue = [session.gate.providers.get(CATALOGUE)] if web else []
    listings, unreachable = await list_models(session, local + catalogue)
    challengers = [
        Challenger(f"{provider.name}/{model}", True, "It is on your own machine, and no recipe uses it.")
        for provider in local
        for model in listings.get(provider.name, ())
        if not {model, model.removesuffix(":latest")} & used and not has_cloud_tag(model)
    ]
    challengers += _web_picks(listings.get(CATALOGUE, {}), used, time.time())
    return Scouted(challengers, unreachable)


async def list_models(session: Session, providers: list[Provider]) -> tuple[dict[str, Listing], list[str]]:
    """Each provider's chat models, and a message for each that did not answer. Nobody runs all four kinds of
    local server, so one that the user never set up may be absent in silence."""
    listings: dict[str, Listing] = {}
    unreachable = []

    async def ask(provider: Provider) -> None:
        try:
            listed = await session.gate.catalog.models(provider)
            listings[provider.name] = {
                it: facts for it, facts in listed.items() if not _NOT_FOR_CHAT.search(it)
            }
        except CallFailed as failure:
            if not (provider.preset.local_server and provider.base_url == provider.preset.base_url):
                unreachable.append(f"{provider.name}: {failure}")

    await asyncio.gather(*map(ask, providers))
    return listings, sorted(unreachable)


def add_challenger(lab: Lab, model: str) -> Recipe:
    provider, _, model_id = model.partition("/")
    if provider not in lab.providers or not model_id:
        raise BadInput(f"Name a model as PROVIDER/MODEL. The providers are: {', '.join(lab.providers)}.")
    with lab.vault.lock():
        recipes = read_recipes(lab).records
        if earlier := next((it for it in recipes if it.contestant == model), None):
            raise Conflict(f"The recipe {earlier.id} uses {model} already.")
        entry = new_recipe(model, {it.id for it in recipes}, source="scout")
        save_recipes(lab, [entry])
    return parse_recipe(entry)


def _web_picks(listing: Listing, used: set[str], now_s: float) -> Iterator[Challenger]:
    """The newest of each maker among those at or under the median price. Free ones are passed over, since
    they are rationed and may be paid for with the prompts."""
    prices = {it: facts.price for it, facts in listing.items() if facts.price and facts.price.output}
    blended = {it: 3 * price.input + price.output for it, price in prices.items()}
    usual, makers = median(blended.values() or [0]), set[str]()
    for model in sorted(prices, key=lambda it: -(listing[it].created or 0)):
        facts, price, (maker, _, name) = listing[model], prices[model], model.partition("/")
        days = max(0, round((now_s - (facts.created or 0)) / 86_400))
        roomy = (facts.context_tokens or LEAST_CONTEXT_TOKENS) >= LEAST_CONTEXT_TOKENS
        fresh = not {model, name} & used and maker not in makers and len(makers) < WEB_PICKS
        if days <= NEW_DAYS and blended[model] <= usual and roomy and fresh:
            makers.add(maker)
            why = f"{days} days old, at ${price.input:g} in and ${price.output:g} out for a million tokens."
            yield Challenger(f"{CATALOGUE}/{model}", False, why)
