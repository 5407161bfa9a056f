"""The presenter's routes for providers and contestants. A key can be written here, never read."""

import asyncio

from aiohttp import web
from msgspec import Struct

from glyphlive.duel.records import Contestant
from glyphlive.errors import ProviderError
from glyphlive.models.gate import Gate
from glyphlive.models.presets import CUSTOM, PRESETS
from glyphlive.models.providers import Provider, ProviderChange
from glyphlive.models.rehearsal import rehearse
from glyphlive.web.bodies import json_reply, read_json, read_query


class _ModelQuery(Struct):
    model: str


def routes(gate: Gate) -> list[web.RouteDef]:
    providers = gate.providers

    async def list_providers(_: web.Request) -> web.Response:
        return json_reply({"providers": list(map(_describe, providers)), "presets": list(PRESETS)})

    async def save_provider(request: web.Request) -> web.Response:
        change = await read_json(request, ProviderChange)
        saved = await asyncio.to_thread(providers.save, request.match_info["name"], change)
        return json_reply(_describe(saved))

    async def forget_provider(request: web.Request) -> web.Response:
        await asyncio.to_thread(providers.forget, request.match_info["name"])
        return web.Response(status=204)

    async def suggest_models(request: web.Request) -> web.Response:
        provider = providers.get(request.match_info["name"])
        models, problem = set(provider.prices), provider.key_problem
        if problem is None:
            try:
                models.update(await gate.catalog.models(provider))
            except ProviderError as error:
                problem = str(error)
        return json_reply({"models": sorted(models), "problem": problem})

    async def abilities(request: web.Request) -> web.Response:
        model = f"{request.match_info['name']}/{read_query(request, _ModelQuery).model}"
        return json_reply(await gate.abilities(model))

    async def test_contestant(request: web.Request) -> web.Response:
        contestant = await read_json(request, Contestant)
        return json_reply(
            await rehearse(gate, contestant.model or "", contestant.max_tokens, contestant.thinking)
        )

    return [
        web.get("/api/providers", list_providers),
        web.put("/api/providers/{name}", save_provider),
        web.delete("/api/providers/{name}", forget_provider),
        web.get("/api/providers/{name}/models", suggest_models),
        web.get("/api/providers/{name}/abilities", abilities),
        web.post("/api/contestants/test", test_contestant),
    ]


def _describe(provider: Provider) -> dict[str, object]:
    return {
        "name": provider.name,
        "label": provider.preset.label if provider.name == provider.preset_name != CUSTOM else provider.name,
        "preset": provider.preset_name,
        "base_url": provider.base_url,
        "local": provider.is_local(),
        "key": provider.key_source,
        "problem": provider.key_problem,
    }
