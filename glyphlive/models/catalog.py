"""What providers say about their models. A dead list blocks nothing; only Ollama's check can refuse."""

import asyncio
import time
from collections import defaultdict
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct

from glyphlive.config import Price
from glyphlive.errors import Refused
from glyphlive.models.calls import CallFailed
from glyphlive.models.client import Client, Unreachable
from glyphlive.models.providers import Provider, has_cloud_tag

LOOK_UP_TIMEOUT_S = 5
CHECK_TIMEOUT_S = 20  # Ollama is slow to answer while it loads a model
FRESH_S = 300
FAILURE_FRESH_S = 20
_MAX_PAGES = 10


class ModelFacts(Struct, frozen=True, kw_only=True):
    """None is what the provider did not say."""

    forwarded: bool = False  # a local server passes its calls on to a cloud
    can_reason: bool | None = None
    reasons_by_default: bool = True
    must_reason: bool = False
    never_inline: bool = False
    context_tokens: int | None = None
    max_output_tokens: int | None = None
    price: Price | None = None
    created: float | None = None  # epoch seconds


class _Reasoning(Struct):
    mandatory: bool = False
    default_enabled: bool | None = None


class _Sizes(Struct):
    n_ctx: int | None = None
    max_completion_tokens: int | None = None


class _Listed(Struct):
    id: str
    created: float | None = None
    context_length: int | None = None  # OpenRouter, as are the next four
    supported_parameters: list[str] | None = None
    reasoning: _Reasoning | None = None
    pricing: dict[str, Any] | None = None
    top_provider: _Sizes | None = None
    max_model_len: int | None = None  # vLLM
    meta: _Sizes | None = None  # llama.cpp


class _Page(Struct):
    data: list[dict[str, Any]] | None = None
    has_more: bool = False
    last_id: str | None = None


class _OllamaShown(Struct):
    remote_host: str | None = None
    capabilities: list[str] | None = None


class _OllamaLoaded(Struct):
    name: str
    context_length: int | None = None


class _OllamaRunning(Struct):
    models: list[_OllamaLoaded] | None = None


class _StudioReasoning(Struct):
    allowed_options: list[str] = []
    default: str | None = None


class _StudioCapabilities(Struct):
    reasoning: _StudioReasoning | None = None


class _StudioInstance(Struct):
    config: dict[str, Any] = {}


class _StudioModel(Struct):
    key: str
    capabilities: _StudioCapabilities | None = None
    loaded_instances: list[_StudioInstance] = []


class _StudioModels(Struct):
    models: list[_StudioModel]


class Catalog:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._lists: dict[str, tuple[float, dict[str, ModelFacts]]] = {}
        self._fetching: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def models(self, provider: Provider) -> dict[str, ModelFacts]:
        """The provider's list as it is now. Raises CallFailed."""
        url, headers = f"{provider.base_url}/models", {}
        if provider.preset_name == "anthropic":
            headers = {"x-api-key": provider.key or "", "anthropic-version": "2023-06-01"}
        found: dict[str, ModelFacts] = {}
        query = ""
        for _ in range(_MAX_PAGES):
            page = await self._client.look_up(
                provider, url + query, _Page, LOOK_UP_TIMEOUT_S, headers=headers
            )
            found.update(_read_entries(provider, page.data or []))
            if not (page.has_more and page.last_id):
                break
            query = f"?after_id={page.last_id}"
        self._lists[provider.base_url] = (time.monotonic() + FRESH_S, found)
        return found

    async def facts(self, provider: Provider, model_id: str) -> ModelFacts:
        """What a call needs to know. For Ollama it raises Refused or CallFailed when the check fails."""
        if has_cloud_tag(model_id):  # first, since asking about such a name is itself forwarded
            return ModelFacts(forwarded=True)
        if provider.preset_name == "ollama":
            return await self._ask_ollama(provider, model_id)
        if provider.preset_name == "lmstudio":
            return await self._ask_studio(provider, model_id)
        if provider.preset_name in ("openrouter", "vllm"):
            listed = await self._recent_models(provider)
            return listed.get(model_id) or listed.get(model_id.rpartition(":")[0]) or ModelFacts()
        return ModelFacts()

    async def context_tokens(self, provider: Provider, model_id: str) -> int | None:
        """The context that a model has now, which a local server knows only once it is loaded."""
        with suppress(CallFailed):
            if provider.preset_name == "ollama":
                url = f"{provider.root_url}/api/ps"
                running = await self._client.look_up(provider, url, _OllamaRunning, LOOK_UP_TIMEOUT_S)
                sizes = {model.name: model.context_length for model in running.models or ()}
                return sizes.get(model_id) or sizes.get(f"{model_id}:latest")
            if provider.preset_name == "lmstudio":
                return (await self._ask_studio(provider, model_id)).context_tokens
            listed = await self.models(provider)
            if len(listed) == 1:  # llama.cpp answers to any name
                [model_id] = listed
            return listed.get(model_id, ModelFacts()).context_tokens
        return None

    async def _recent_models(self, provider: Provider) -> dict[str, ModelFacts]:
        async with self._fetching[provider.base_url]:
            fresh_until, listed = self._lists.get(provider.base_url, (0, {}))
            if time.monotonic() < fresh_until:
                return listed
            try:
                return await self.models(provider)
            except CallFailed:
                self._lists[provider.base_url] = (time.monotonic() + FAILURE_FRESH_S, listed)
                return listed

    async def _ask_ollama(self, provider: Provider, model_id: str) -> ModelFacts:
        """Never cached: `ollama cp` can turn a local name into a cloud model at any moment."""
        url, body = f"{provider.root_url}/api/show", {"model": model_id}
        try:
            shown = await self._client.look_up(provider, url, _OllamaShown, CHECK_TIMEOUT_S, body=body)
        except CallFailed as failure:
            if isinstance(failure, Unreachable) or "ollama pull" in str(failure):
                raise
            raise Refused(
                f"Ollama did not say whether {model_id} runs locally, so nothing was sent. {failure}"
            ) from None
        thinks = None if shown.capabilities is None else "thinking" in shown.capabilities
        return ModelFacts(forwarded=bool(shown.remote_host), can_reason=thinks, never_inline=thinks is False)

    async def _ask_studio(self, provider: Provider, model_id: str) -> ModelFacts:
        url = f"{provider.root_url}/api/v1/models"
        try:
            listed = await self._client.look_up(provider, url, _StudioModels, LOOK_UP_TIMEOUT_S)
        except CallFailed:
            return ModelFacts()
        model = next((model for model in listed.models if model.key == model_id), _StudioModel(model_id))
        sizes = (instance.config.get("context_length") for instance in model.loaded_instances)
        context = next((size for size in sizes if isinstance(size, int)), None)
        if not (model.capabilities and (reasoning := model.capabilities.reasoning)):
            return ModelFacts(context_tokens=context)
        return ModelFacts(
            can_reason=True,
            reasons_by_default=reasoning.default != "off",
            must_reason="off" not in reasoning.allowed_options,
            context_tokens=context,
        )


def _read_entries(provider: Provider, entries: list[dict[str, Any]]) -> dict[str, ModelFacts]:
    found = {}
    for entry in entries:
        model_id = entry.get("id")
        if not isinstance(model_id, str) or (
            provider.key and len(provider.key) > 8 and provider.key in model_id
        ):
            continue
        if provider.preset_name == "gemini":
            model_id = model_id.removeprefix("models/")
        try:
            found[model_id] = _listed_facts(msgspec.convert(entry, _Listed, strict=False))
        except msgspec.ValidationError:
            found[model_id] = ModelFacts()
    return found


def _listed_facts(model: _Listed) -> ModelFacts:
    parameters = model.supported_parameters
    can_reason = True if model.reasoning else None if parameters is None else "reasoning" in parameters
    reasoning, price = model.reasoning or _Reasoning(), _listed_price(model.pricing or {})
    return ModelFacts(
        can_reason=can_reason,
        reasons_by_default=reasoning.default_enabled is not False,
        must_reason=reasoning.mandatory,
        never_inline=can_reason is False
        and price is not None,  # a router has no price, and may pick any model
        context_tokens=model.context_length or model.max_model_len or (model.meta or _Sizes()).n_ctx,
        max_output_tokens=(model.top_provider or _Sizes()).max_completion_tokens,
        price=price,
        created=model.created,
    )


def _listed_price(per_token: dict[str, Any]) -> Price | None:
    """Prices come as strings, and a negative one means unknown."""
    try:
        rates = {"input": float(per_token["prompt"]) * 1e6, "output": float(per_token["completion"]) * 1e6}
        return msgspec.convert(rates, Price)
    except (KeyError, TypeError, ValueError):
        return None
