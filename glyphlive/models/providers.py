"""The providers in force: the presets, under the config file, under what the presenter saved.

Every key is tied to the base URL that it was set for, and is withheld from any other.
"""

import ipaddress
import os
import re
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from glyphlive.config import Config, Price, ProviderConfig, complete_provider
from glyphlive.disk import read_json_file, replace_file
from glyphlive.errors import BadInput
from glyphlive.models.presets import CUSTOM, PRESETS, Preset

_KEY = re.compile(r"[!-~]+")


class ProviderChange(Struct, frozen=True, forbid_unknown_fields=True):
    """What the presenter sets. An absent field stays as it is; an empty key removes the saved one."""

    base_url: Annotated[str, Meta(max_length=2000)] | None = None
    api_key: Annotated[str, Meta(max_length=4000)] | None = None
    preset: str | None = None
    local: bool | None = None


class _Saved(Struct, frozen=True, omit_defaults=True):
    base_url: str  # the URL that `api_key` and `local` were given for
    preset: str
    moved: bool = False  # it overrides the configured URL, and does not merely repeat it
    api_key: str | None = None
    local: bool | None = None


@dataclass(frozen=True, kw_only=True)
class Provider:
    name: str
    preset_name: str
    base_url: str
    key: str | None = field(default=None, repr=False)
    key_source: Literal["saved", "environment"] | None = None
    key_problem: str | None = None  # why no call can be made, and the fix
    declared_local: bool | None = None
    timeout_s: float | None = None
    prices: dict[str, Price] = field(default_factory=dict)

    @property
    def preset(self) -> Preset:
        return PRESETS[self.preset_name]

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).hostname or ""

    @property
    def root_url(self) -> str:
        """Where a local server keeps its own API, beside the OpenAI-compatible one."""
        return self.base_url.removesuffix("/v1")

    @property
    def on_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    def is_local(self, *, own_host: bool = False) -> bool:
        """Whether its server runs the models itself. Only the user can say that of a custom one."""
        if self.declared_local is not None:
            return self.declared_local
        return self.preset.local_server and (self.on_loopback or own_host)


def has_cloud_tag(model_id: str) -> bool:
    """Ollama passes such a model's calls on to its cloud, whichever preset it is reached through."""
    return model_id.lower().endswith((":cloud", "-cloud"))


class Providers:
    def __init__(self, config: Config, data_dir: Path) -> None:
        self.data_dir = data_dir
        self._source = config.source
        listed = {name: ProviderConfig() for name in PRESETS if name != CUSTOM} | config.providers
        self._configured = {name: complete_provider(name, entry) for name, entry in listed.items()}
        self._path = data_dir / "providers.json"
        self._saved = read_json_file(self._path, dict[str, _Saved]) or {}
        self._saving = threading.Lock()

    def __iter__(self) -> Iterator[Provider]:
        return map(self.get, self._names())

    def get(self, name: str) -> Provider:
        if name not in self._names():
            raise BadInput(f"There is no provider {name[:64]!r}. Use one of: {', '.join(self._names())}.")
        configured, saved = self._configured.get(name), self._saved_in_force(name)
        chosen = saved or self._configured[name]
        if configured is None or configured.base_url != chosen.base_url:
            configured = ProviderConfig(base_url=chosen.base_url, preset=chosen.preset)
        saved_key = saved.api_key if saved else None
        key, problem = (saved_key, None) if saved_key else self._environment_key(name, configured)
        return Provider(
            name=name,
            preset_name=chosen.preset,
            base_url=chosen.base_url,
            key=key,
            key_source="saved" if saved_key else "environment" if key else None,
            key_problem=problem,
            declared_local=configured.local if chosen.local is None else chosen.local,
            timeout_s=configured.timeout_s,
            prices=configured.prices,
        )

    def check(self, model: str) -> tuple[Provider, str]:
        """Splits PROVIDER/MODEL. Any model id passes, since a provider's list only suggests."""
        name, _, model_id = model.strip().partition("/")
        if not model_id.strip() or len(model) > 300 or not model_id.isprintable():
            raise BadInput("Name a model as PROVIDER/MODEL, such as ollama/llama3.2.")
        return self.get(name), model_id.strip()

    def save(self, name: str, change: ProviderChange) -> Provider:
        """Blocks on the disk. A new base URL drops the key and the claim to be local."""
        key = (change.api_key or "").strip()
        if key and not _KEY.fullmatch(key):
            raise BadInput("The key has spaces or characters outside ASCII. Copy it again.")
        with self._saving:
            before = self._saved_in_force(name)
            wanted = self._complete(name, change, before or self._configured.get(name, ProviderConfig()))
            if before is None or before.base_url != wanted.base_url:
                before = _Saved(wanted.base_url, wanted.preset)
            entry = replace(
                before,
                preset=wanted.preset,
                moved=name not in self._configured or self._configured[name].base_url != wanted.base_url,
                api_key=before.api_key if change.api_key is None else key or None,
                local=before.local if change.local is None else change.local,
            )
            self._write(self._saved | {name: entry})
        return self.get(name)

    def forget(self, name: str) -> None:
        """Blocks on the disk. Drops what the presenter saved, the key included."""
        with self._saving:
            self._write({other: entry for other, entry in self._saved.items() if other != name})

    def _names(self) -> list[str]:
        return list(self._configured | {name: None for name, saved in self._saved.items() if saved.moved})

    def _saved_in_force(self, name: str) -> _Saved | None:
        saved, configured = self._saved.get(name), self._configured.get(name)
        if saved and (saved.moved or (configured and configured.base_url == saved.base_url)):
            return saved
        return None

    def _complete(self, name: str, change: ProviderChange, now: _Saved | ProviderConfig) -> ProviderConfig:
        wanted = ProviderConfig(base_url=change.base_url or now.base_url, preset=change.preset or now.preset)
        try:
            return complete_provider(name, wanted)
        except BadInput as error:
            raise BadInput(f"The provider was not saved: {error}") from None

    def _write(self, saved: dict[str, _Saved]) -> None:
        replace_file(self._path, msgspec.json.format(msgspec.json.encode(saved)))
        self._saved = saved

    def _environment_key(self, name: str, entry: ProviderConfig) -> tuple[str | None, str | None]:
        """The key, or the reason that there is none though one is needed."""
        preset = PRESETS[entry.preset]
        variable = entry.api_key_env or (preset.key_env if entry.base_url == preset.base_url else None)
        if variable is None:
            return None, None
        key = os.environ.get(variable, "").strip()
        if _KEY.fullmatch(key):
            return key, None
        fault = "has spaces or characters outside ASCII" if key else "is not set"
        if not entry.api_key_env:
            subject = f"{preset.label} needs a key, and {variable}"
        elif variable.isupper():
            subject = f"{self._source}: in [providers.{name}], `api_key_env` names {variable}, which"
        else:  # perhaps the key itself was pasted there
            subject = f"{self._source}: in [providers.{name}], the variable that `api_key_env` names"
        return None, f"{subject} {fault}. Export it and start again, or enter the key on the presenter page."
