"""The optional TOML file. A mistake in it either just works or is named with its file, key and fix."""

import difflib
import ipaddress
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from glyphlive.disk import read_text
from glyphlive.duel.records import Kind
from glyphlive.errors import BadInput
from glyphlive.models.presets import CUSTOM, PRESETS

Section = TypeVar("Section", bound=Struct)
Dollars = Annotated[float, Meta(ge=0, le=1e9)]


class Price(Struct, frozen=True):
    """USD per million tokens."""

    input: Dollars
    output: Dollars


class ProviderConfig(Struct, frozen=True, kw_only=True):
    """`load_config` fills in `preset` and `base_url`."""

    base_url: str = ""
    preset: str = ""
    api_key_env: str | None = None
    local: bool | None = None
    timeout_s: Annotated[float, Meta(gt=0, le=86_400)] | None = None
    prices: dict[str, Price] = {}


class Budget(Struct, frozen=True):
    monthly_cap_usd: Dollars = 10.0


class Server(Struct, frozen=True, kw_only=True):
    trusted_proxies: list[str] = []
    public_ssh_port: Annotated[int, Meta(ge=1, le=65_535)] | None = None
    disk_quota_mb: Annotated[float, Meta(gt=0, le=1e12)] | None = None
    voters_per_address: Annotated[int, Meta(ge=1)] = 500
    chromium: str | None = None


class Channel(Struct, frozen=True, kw_only=True):
    models: list[str] = []
    prompts: list[str] = []
    kind: Kind = "terminal"
    vote_s: Annotated[float, Meta(gt=0, le=86_400)] = 30


class Bus(Struct, frozen=True, kw_only=True):
    subject: str = "glyphlive"
    credentials: str | None = None
    tls_ca: str | None = None
    tls_cert: str | None = None
    tls_key: str | None = None


class Config(Struct, frozen=True, kw_only=True):
    vault: str | None = None
    providers: dict[str, ProviderConfig] = {}
    budget: Budget = Budget()
    server: Server = msgspec.field(default_factory=Server)
    channel: Channel = msgspec.field(default_factory=Channel)
    bus: Bus = Bus()
    source: str = "the config file"  # where it was read from, for messages


_SECTIONS: dict[str, type[Struct]] = {"budget": Budget, "server": Server, "channel": Channel, "bus": Bus}


def load_config(path: Path | None) -> Config:
    """The defaults when there is no path. The bus's files are found from the file's own folder."""
    if path is None:
        return Config()
    text = read_text(path)
    try:
        config = _read_config(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise BadInput(
            f'{path} is not valid TOML: {error}. A setting reads key = "text". If it was pasted, look there '
            "for a ``` line, curly quotes or a no-break space."
        ) from None
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None

    def located(name: str | None) -> str | None:
        return str(path.absolute().parent / Path(name).expanduser()) if name else None

    files = {key: located(getattr(config.bus, key)) for key in Bus.__struct_fields__ if key != "subject"}
    return replace(config, bus=replace(config.bus, **files), source=str(path))


def complete_provider(name: str, given: ProviderConfig) -> ProviderConfig:
    """Checks a provider and fills in what its preset implies. No message repeats what might be a key."""
    if not re.fullmatch(r"[A-Za-z0-9][\w.-]{0,63}", name, re.ASCII) or name == "house":
        raise BadInput("a provider's name is up to 64 letters, digits, dots and dashes, and is not `house`.")
    preset = given.preset.strip().lower() or (name if name in PRESETS else CUSTOM)
    if preset not in PRESETS:
        raise BadInput(f"`preset` is not one that exists. {_suggest(preset, list(PRESETS))}")
    if given.api_key_env is not None and not re.fullmatch(r"[A-Za-z_]\w*", given.api_key_env, re.ASCII):
        raise BadInput("`api_key_env` takes the name of an environment variable, such as MINE_API_KEY.")
    usual_url = PRESETS[preset].base_url or ""
    if not (given.base_url or usual_url):
        raise BadInput('`base_url` is missing. Add one, such as "http://127.0.0.1:9000/v1".')
    return replace(given, preset=preset, base_url=_clean_url(given.base_url or usual_url, usual_url))


def _clean_url(url: str, usual_url: str) -> str:
    try:
        parts = urlsplit(url.strip())
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or re.search(r"[\s\x00-\x1f]", url.strip()):
        raise BadInput('`base_url` is not an http or https URL. Write it like "http://127.0.0.1:9000/v1".')
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise BadInput("`base_url` must hold no password, `?` or `#`. Give a key through `api_key_env`.")
    path = parts.path.rstrip("/").removesuffix("/chat/completions").rstrip("/")
    return f"{parts.scheme}://{parts.netloc.lower()}{path or urlsplit(usual_url).path}"


def _read_config(table: dict[str, Any]) -> Config:
    _check_keys(table, ["vault", "providers", *_SECTIONS], "the top level")
    sections = {name: _read(table.get(name, {}), shape, f"[{name}]") for name, shape in _SECTIONS.items()}
    listed = _table(table.get("providers", {}), "[providers]")
    providers = {name: _read_provider(name, entry) for name, entry in listed.items()}
    config = replace(_read({"vault": table.get("vault")}, Config, "the top level"), **sections)
    for proxy in config.server.trusted_proxies:
        try:
            ipaddress.ip_network(proxy, strict=False)
        except ValueError:
            raise BadInput(
                f'in [server], `trusted_proxies` has {proxy!r}. Write an address or a range, as "10.0.0.0/8".'
            ) from None
    return replace(config, providers=providers)


def _read_provider(name: str, entry: object) -> ProviderConfig:
    where = f"[providers.{name}]"
    if "api_key" in _table(entry, where):
        raise BadInput(
            f"in {where}, `api_key` is not read, so that this file holds no secret. Put the key in an "
            "environment variable, and the variable's name in `api_key_env`."
        )
    for model, price in _table(_table(entry, where).get("prices", {}), f"{where} prices").items():
        _read(price, Price, f'{where} prices."{model}" (quote a model id that has dots)')
    given = _read(entry, ProviderConfig, where)
    try:
        return complete_provider(name, given)
    except BadInput as error:
        raise BadInput(f"in {where}, {error}") from None


def _read(value: object, shape: type[Section], where: str) -> Section:
    _check_keys(_table(value, where), list(shape.__struct_fields__), where)
    try:
        return msgspec.convert(value, shape, strict=False)
    except msgspec.ValidationError as error:
        problem, _, key = str(error).replace(" | null", "").partition(" - at `$.")
        if key == "kind`":
            problem = f"it is one of {', '.join(get_args(Kind))}"
        raise BadInput(f"in {where}, correct {'`' + key if key else 'the table'}: {problem}.") from None


def _table(value: object, where: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise BadInput(f"{where} must be a table of settings, not a single value or a list.")
    return value


def _check_keys(table: dict[str, Any], known: list[str], where: str) -> None:
    for key in table:
        if key not in known:
            raise BadInput(f"in {where}, `{key}` is not a setting. {_relocate(key) or _suggest(key, known)}")


def _relocate(key: str) -> str | None:
    if key == "vault":
        return "Move it above the first [section]."
    homes: dict[str, type[Struct]] = {**_SECTIONS, "providers.NAME": ProviderConfig}
    return next((f"Move it under [{name}]." for name in homes if key in homes[name].__struct_fields__), None)


def _suggest(word: str, known: list[str]) -> str:
    close = difflib.get_close_matches(word.lower(), known, n=1)
    return f"Did you mean `{close[0]}`?" if close else f"Use one of: {', '.join(known)}."
