"""Keys, provider settings and the contestant test, through the presenter's routes."""

import json
from dataclasses import replace

import pytest

from glyphlive.models.presets import PRESETS
from tests.support.provider import Fail, Json, Say, StandIn
from tests.support.server import running

KEY = "sk-saved-0123456789"


@pytest.fixture
def elsewhere():
    with StandIn() as provider:
        yield provider


async def try_model(server, model, **settings):
    return await server.call("POST", "/api/contestants/test", {"model": model, **settings})


async def key_sent(server, name, stand_in):
    assert (await try_model(server, f"{name}/m"))["ok"]
    return stand_in.requests[-1].headers.get("authorization")


async def test_a_saved_key_is_private_survives_a_restart_and_stays_with_its_url(
    tmp_path, provider, elsewhere
):
    async with running(tmp_path) as server:
        settings = {"base_url": f"{provider.url}/chat/completions", "api_key": f" {KEY}\n", "local": True}
        saved = await server.call("PUT", "/api/providers/mine", settings)
        assert (saved["base_url"], saved["key"], saved["local"]) == (provider.url, "saved", True)
        assert KEY not in json.dumps([saved, await server.call("GET", "/api/providers")])
    assert (tmp_path / "providers.json").stat().st_mode & 0o777 == 0o600

    async with running(tmp_path) as server:
        await server.call("PUT", "/api/providers/mine", {"base_url": f"{provider.url}/"})
        assert await key_sent(server, "mine", provider) == f"Bearer {KEY}"
        moved = await server.call("PUT", "/api/providers/mine", {"base_url": elsewhere.url})
        assert (moved["key"], moved["local"]) == (None, False)
        assert await key_sent(server, "mine", elsewhere) is None
        assert KEY not in (tmp_path / "providers.json").read_text()
        await server.call("DELETE", "/api/providers/mine", status=204)
        await server.call("GET", "/api/providers/mine/models", status=400)


async def test_a_saved_key_does_not_follow_a_url_changed_in_the_config(tmp_path, provider, elsewhere):
    async with running(tmp_path, provider.toml()) as server:
        await server.call("PUT", "/api/providers/mock", {"api_key": KEY})
        assert await key_sent(server, "mock", provider) == f"Bearer {KEY}"
    async with running(tmp_path, elsewhere.toml()) as server:
        assert await key_sent(server, "mock", elsewhere) is None


async def test_an_environment_key_goes_only_to_the_url_it_was_set_for(
    tmp_path, provider, elsewhere, monkeypatch
):
    monkeypatch.setitem(PRESETS, "openai", replace(PRESETS["openai"], base_url=provider.url))
    monkeypatch.setenv("OPENAI_API_KEY", "sk-usual")
    monkeypatch.setenv("MOCK_KEY", "sk-named\n")
    config = provider.toml(api_key_env="MOCK_KEY") + elsewhere.toml("gateway", preset="openai")
    async with running(tmp_path, config) as server:
        assert await key_sent(server, "openai", provider) == "Bearer sk-usual"
        assert await key_sent(server, "mock", provider) == "Bearer sk-named"
        assert await key_sent(server, "gateway", elsewhere) is None
        for name in ("openai", "mock"):
            await server.call("PUT", f"/api/providers/{name}", {"base_url": elsewhere.url})
            assert await key_sent(server, name, elsewhere) is None


async def test_a_missing_key_variable_is_named_and_nothing_is_sent(tmp_path, provider):
    async with running(tmp_path, provider.toml(api_key_env="ABSENT_KEY")) as server:
        result = await try_model(server, "mock/m")
        assert (await server.call("GET", "/api/providers/mock/models"))["problem"] == result["message"]
    assert not result["ok"] and provider.requests == []
    assert all(words in result["message"] for words in ("config.toml", "api_key_env", "ABSENT_KEY", "Export"))


async def test_bad_settings_are_refused_without_being_repeated(server, provider):
    for name, body in [
        ("mine", {"api_key": KEY}),
        ("mine", {"base_url": "file:///SECRET"}),
        ("mine", {"base_url": provider.url, "api_key": "SECRET\r\nX: y"}),
        ("mine", {"base_url": provider.url, "preset": "other"}),
        ("house", {"base_url": provider.url}),
    ]:
        assert "SECRET" not in str(await server.call("PUT", f"/api/providers/{name}", body, status=400))
    await server.call("POST", "/api/contestants/test", {"house": "aurora"}, status=400)
    assert not (server.data / "providers.json").exists()


async def test_suggestions_and_abilities(tmp_path, provider):
    provider.routes["/v1/models"] = Json({"data": [{"id": "b"}, {"id": "a"}]})
    async with running(tmp_path, provider.toml("particle", prices={"c": (1, 1)})) as server:
        path = "/api/providers/particle"
        assert await server.call("GET", f"{path}/models") == {"models": ["a", "b", "c"], "problem": None}
        provider.routes["/v1/models"] = Fail(500)
        assert "500" in (await server.call("GET", f"{path}/models"))["problem"]
        abilities = await server.call("GET", f"{path}/abilities?model=deepseek-v4")
        assert (abilities["thinking_toggle"], abilities["default_max_tokens"]) == (True, 16_000)


async def test_a_test_warms_the_model_then_warns_of_a_small_context(tmp_path, provider):
    loaded = [{"name": "m:latest", "context_length": 4096}]
    provider.routes["/api/ps"] = lambda _: Json({"models": loaded if provider.chats else []})
    async with running(tmp_path, provider.toml("ollama")) as server:
        assert (await try_model(server, "ollama/m"))["warnings"] == []
        provider.default = Say("<think>hmm", finish="length")
        result = await try_model(server, "ollama/m")
    assert (result["ok"], result["max_tokens"], result["context_tokens"]) == (True, 16_000, 4096)
    assert ["OLLAMA_CONTEXT_LENGTH" in warning for warning in result["warnings"]] == [True]


async def test_a_test_is_paid_for_and_warns_of_the_price_and_the_cap(tmp_path, provider):
    async with running(tmp_path, provider.toml() + "[budget]\nmonthly_cap_usd = 0.1") as server:
        result = await try_model(server, "mock/m")
        assert (await server.origin.gate.spend()).spent_usd == pytest.approx(result["cost_usd"])
    unknown_price, over_cap = result["warnings"]
    assert "price is not known" in unknown_price and "would be refused" in over_cap
