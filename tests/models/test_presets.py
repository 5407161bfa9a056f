"""What each provider is sent, and what is believed of its models. Every preset points at the stand-in."""

import asyncio
import threading
from dataclasses import replace

import pytest

from glyphlive.errors import Refused
from glyphlive.models.calls import CallFailed
from glyphlive.models.presets import PRESETS
from tests.support.provider import Fail, Hang, Json, Say, call, gate_for
from tests.support.replies import recorded

COMMON = {"model", "messages", "stream", "stream_options", "max_tokens", "max_completion_tokens"}
NO_EFFORT = {"reasoning_effort": "none"}
DISABLED = {"thinking": {"type": "disabled"}}
EXCLUDED = {"reasoning": {"exclude": True}}
FREE = {"prompt": "0", "completion": "0"}
CATALOGUE = [
    {"id": "v/optional", "supported_parameters": ["reasoning"], "reasoning": {"mandatory": False}},
    {"id": "v/mandatory", "supported_parameters": ["reasoning"], "reasoning": {"mandatory": True}},
    {"id": "v/plain", "supported_parameters": ["tools"], "pricing": FREE},
]
STUDIO = [
    {"key": "qwen3", "capabilities": {"reasoning": {"allowed_options": ["off", "on"], "default": "on"}}}
]


@pytest.fixture
async def gate(tmp_path, provider):
    provider.routes["/v1/models"] = Json({"data": CATALOGUE})
    provider.routes["/api/v1/models"] = Json({"models": STUDIO})
    provider.routes["/api/show"] = lambda request: Json(
        {"capabilities": ["completion"] + ["thinking"] * (request.body["model"] != "llama3")}
    )
    async with gate_for(tmp_path, "".join(provider.toml(name) for name in PRESETS)) as gate:
        yield gate


def special_fields(body):
    return {name: value for name, value in body.items() if name not in COMMON}


async def test_each_preset_gets_its_limit_field_and_nothing_unasked(gate, provider):
    for name in PRESETS:
        await gate.ask(call(f"{name}/vendor/deepseek-x:7b"))
        body = provider.chats[-1]
        limit = "max_completion_tokens" if name == "openai" else "max_tokens"
        assert {key: body[key] for key in body if key.startswith("max_")} == {limit: 1000}
        assert special_fields(body) == (EXCLUDED if name == "openrouter" else {})
        assert (body["model"], body["stream_options"]) == ("vendor/deepseek-x:7b", {"include_usage": True})


async def test_the_thinking_toggle_exists_only_where_it_does_something(gate, provider):
    switches = {
        "ollama/qwen3": NO_EFFORT,
        "ollama/llama3": None,
        "ollama/gpt-oss:20b": None,
        "lmstudio/qwen3": NO_EFFORT,
        "llamacpp/qwen3": None,
        "vllm/deepseek-r1": None,
        "openrouter/v/optional": {"reasoning": {"exclude": True, "effort": "none"}},
        "openrouter/v/mandatory": None,
        "openrouter/v/plain": None,
        "particle/deepseek-v4": {"chat_template_kwargs": {"enable_thinking": False}},
        "particle/deepseek-ai/deepseek-v4": {"chat_template_kwargs": {"enable_thinking": False}},
        "particle/glm-5": None,
        "openai/gpt-5.1": NO_EFFORT,
        "openai/o3": None,
        "openai/gpt-4o": None,
        "deepseek/deepseek-v4-pro": DISABLED,
        "anthropic/claude-sonnet-4-5": DISABLED,
        "anthropic/claude-opus-5": DISABLED,
        "anthropic/claude-opus-5-5": None,
        "gemini/gemini-2.5-flash": NO_EFFORT,
        "gemini/gemini-2.5-pro": None,
        "openai-compatible/deepseek-v4": None,
    }
    for model, fields in switches.items():
        assert (await gate.abilities(model)).thinking_toggle == bool(fields), model
        await gate.ask(call(model, thinking=False))
        assert special_fields(provider.chats[-1]) == (fields or (EXCLUDED if "router" in model else {})), (
            model
        )


async def test_only_safe_options_pass_through(gate, provider):
    options = {
        "temperature": 0,
        "stop": ["x"],
        "top_p": None,
        "n": 50,
        "max_tokens": 10**6,
        "models": ["dear"],
    }
    await gate.ask(call("vllm/m", options=options))
    assert special_fields(provider.chats[0]) == {"temperature": 0, "stop": ["x"]}
    assert provider.chats[0]["max_tokens"] == 1000


async def test_web_search_goes_only_to_a_provider_that_has_it_and_is_paid_for(gate, provider):
    for model in ("openrouter/v/plain", "deepseek/m"):
        await gate.ask(call(model, web_search=True))
    assert [body.get("plugins") for body in provider.chats] == [[{"id": "web"}], None]
    assert await gate.worst_case_usd(call("openrouter/v/plain")) == 0
    assert await gate.worst_case_usd(call("openrouter/v/plain", web_search=True)) > 0


@pytest.mark.parametrize("model", ["ollama/llama3", "openrouter/v/plain"])
async def test_text_is_live_where_the_providers_data_rules_out_reasoning(gate, provider, model):
    seen_live = threading.Event()
    provider.default = Say("ok", hold=seen_live)
    assert (await gate.ask(call(model), lambda progress: progress.text and seen_live.set())).text == "ok"


async def test_a_vendors_habits_are_believed_only_at_its_own_url(gate, provider, monkeypatch):
    assert not (await gate.target("openai/m")).never_inline
    monkeypatch.setitem(PRESETS, "openai", replace(PRESETS["openai"], base_url=provider.url))
    monkeypatch.setenv("OPENAI_API_KEY", "sk-made-up")
    assert (await gate.target("openai/m")).never_inline


async def test_lm_studio_takes_turns(gate, provider):
    release, speaking = threading.Event(), asyncio.Event()
    provider.script("one", Say("1", hold=release))
    first = asyncio.create_task(gate.ask(call("lmstudio/one"), lambda _: speaking.set()))
    await speaking.wait()
    second = asyncio.create_task(gate.ask(call("lmstudio/two")))
    for _ in range(5):
        await gate.ask(call("vllm/other"))
    assert "two" not in [body["model"] for body in provider.chats]
    release.set()
    await asyncio.gather(first, second)


@pytest.mark.parametrize("listing", [Fail(500), Json("nonsense"), Hang()])
async def test_a_dead_model_list_blocks_nothing(gate, provider, listing, monkeypatch):
    monkeypatch.setattr("glyphlive.models.catalog.LOOK_UP_TIMEOUT_S", 0.05)
    provider.routes["/v1/models"] = provider.routes["/api/v1/models"] = listing
    for model in ("openrouter/typed", "vllm/typed", "lmstudio/typed"):
        assert (await gate.ask(call(model))).text


async def test_model_lists(gate, provider):
    async def listed(name, reply):
        provider.routes["/v1/models"] = reply
        return await gate.catalog.models(gate.providers.get(name))

    def paged(request):
        first = "after_id" not in request.query
        assert {"x-api-key", "anthropic-version"} <= set(request.headers)
        return Json({"data": [{"id": "a" if first else "b"}], "has_more": first, "last_id": "a"})

    assert await listed("ollama", Json({"data": None})) == {}
    assert list(await listed("anthropic", paged)) == ["a", "b"]
    assert list(await listed("gemini", Json({"data": [{"id": "models/g", "created": "today"}, {}]}))) == ["g"]
    assert (await listed("llamacpp", recorded("models.json")))["smollm2-135m"].context_tokens == 2048


@pytest.mark.parametrize("model", ["gpt-oss:120b-cloud", "glm-5:cloud", "GLM-5:Cloud"])
async def test_an_ollama_cloud_name_is_a_cloud_model_and_is_never_shown(gate, provider, model):
    assert not await gate.is_home(f"ollama/{model}")
    assert (await gate.ask(call(f"ollama/{model}"))).cost_usd > 0
    assert [request.path for request in provider.requests] == ["/v1/chat/completions"]


async def test_an_ollama_model_that_turns_remote_is_noticed_at_once(gate, provider):
    assert await gate.is_home("ollama/llama3")
    assert (await gate.ask(call("ollama/llama3"))).cost_usd == 0
    provider.routes["/api/show"] = Json({"remote_host": "https://cloud.invalid"})
    assert not await gate.is_home("ollama/llama3")
    assert (await gate.ask(call("ollama/llama3"))).cost_usd > 0


@pytest.mark.parametrize("shown", [Fail(500), Json([]), Fail(404, "Not found")])
async def test_a_failed_ollama_check_is_a_refusal(gate, provider, shown):
    provider.routes["/api/show"] = shown
    with pytest.raises(Refused, match="nothing was sent"):
        await gate.ask(call("ollama/llama3"))
    assert not await gate.is_home("ollama/llama3")
    assert provider.chats == []


async def test_a_model_that_ollama_lacks_says_how_to_get_it(gate, provider):
    provider.routes["/api/show"] = Json({"error": "model 'llama3' not found"}, 404)
    with pytest.raises(CallFailed, match="ollama pull llama3"):
        await gate.ask(call("ollama/llama3"))


async def test_only_presets_of_local_servers_are_local_unasked(gate):
    local = {name for name in PRESETS if await gate.is_home(f"{name}/m")}
    assert local == {"ollama", "lmstudio", "llamacpp", "vllm"}
