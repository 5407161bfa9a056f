"""Home Only and suspensions: the rules that the gate holds the lab and the router to.

Both are read from the vault for every call, so a change binds at once, in every process.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import PurePosixPath
from typing import Literal
from urllib.parse import urlsplit

from msgspec import Struct, field

from glyphlive.models.calls import Call, readings_of
from glyphlive.models.ledger import Timestamp
from glyphlive.models.providers import Provider, has_cloud_tag
from glyphlive.vault import DAY_MS, Lines, Vault

HOME_FILE = "config.json"
ADVERSE_FILE = "adverse.jsonl"
HOME_DOMAINS = ("health", "money", "wealth", "tax", "insurance", "benefits", "estate", "real-estate")
UNKNOWN_DOMAINS = ("", "*", "unknown", "unsorted")
SUSPENSION_MS = 30 * DAY_MS

Severity = Literal["minor", "major", "severe"]


class HomeOnly(Struct, frozen=True, kw_only=True):
    """What must stay on the user's own machines. The lab keeps its other settings in the same file."""

    domains: list[str] = field(name="home_only", default_factory=lambda: list(HOME_DOMAINS))
    folders: list[str] = field(name="home_folders", default_factory=list)  # with all that is under them
    names: list[str] = field(name="home_names", default_factory=list)  # of people, places or projects
    hosts: list[str] = field(name="home_hosts", default_factory=list)  # the user's own, besides this one

    def covers_domain(self, domain: str | None) -> bool:
        """Sorting is fallible, so a domain that is not positively known is covered too."""
        return _fold(domain or "") in (*UNKNOWN_DOMAINS, *map(_fold, self.domains))

    def covers_path(self, path_in_vault: str) -> bool:
        path = PurePosixPath(_bare(path_in_vault))
        folders = (_bare(folder).replace("\\", "/").strip(" /") for folder in self.folders)
        return any(path.is_relative_to(folder) for folder in folders)

    def name_in(self, text: str) -> str | None:
        """The first Home Only name that the text mentions."""
        folded = _bare(text) if self.names else ""
        for name in self.names:
            parts = re.findall(r"[^\W_]+", _bare(name)) or _bare(name).split()  # it may be only a symbol
            words = r"[\W_]+".join(map(re.escape, parts))
            if words and re.search(rf"(?<![a-z0-9]){words}(?![a-z0-9])", folded):
                return name
        return None

    def owns(self, host: str) -> bool:
        entries = (entry.strip().lower() for entry in self.hosts)
        return any(host in (entry, _host_of(entry)) for entry in entries)

    def looks_home(self, provider: Provider, model_id: str) -> bool:
        """Judged with no network, so only the gate can also rule out a cloud model behind a local name."""
        near = provider.on_loopback or self.owns(provider.host)
        return near and provider.is_local(own_host=True) and not has_cloud_tag(model_id)

    def reason_for(self, call: Call) -> str | None:
        """Why a call must stay home, if it must."""
        if call.home_only:
            return "this task is Home Only"
        if _fold(call.domain or "") in UNKNOWN_DOMAINS:
            return "this task's domain is not known, so it is treated as Home Only"
        if self.covers_domain(call.domain):
            return f"{call.domain} is Home Only"
        if self.names and self.name_in("\n".join(readings_of([call.messages, call.tools, call.options]))):
            return "this task mentions a name that is Home Only"
        return None


class AdverseEvent(Struct, frozen=True, kw_only=True, omit_defaults=True):
    ts: Timestamp
    model: str  # PROVIDER/MODEL, or the model's id alone for it at any provider
    domain: str  # or "*"
    severity: Severity | None = None
    kind: str = ""  # "lift" ends a suspension
    what: str = ""
    source: str = ""
    duel: str | None = None


class Suspension(Struct, frozen=True):
    model: str
    domain: str
    until: int  # epoch milliseconds
    why: str

    def __str__(self) -> str:
        where = "every domain" if self.domain == "*" else self.domain
        until = datetime.fromtimestamp(self.until / 1000, UTC)
        return f"{self.model} is suspended in {where} until {until:%Y-%m-%d}: {self.why}"


def read_home_only(vault: Vault) -> HomeOnly:
    """Raises BadInput for a damaged file, since guessing at it could send private work away."""
    return vault.read_json(HOME_FILE, HomeOnly) or HomeOnly()


def read_adverse(vault: Vault) -> Lines[AdverseEvent]:
    return vault.read_lines(ADVERSE_FILE, AdverseEvent)


def suspension_of(
    events: Iterable[AdverseEvent], model: str, domain: str | None, now_ms: float
) -> Suspension | None:
    """One severe event, or two major ones within 30 days, suspends for 30 days. A lift wipes the slate."""
    names, domains = (model, model.partition("/")[2]), ("*", _fold(domain or "*"))
    relevant = (event for event in events if event.model in names and _fold(event.domain) in domains)
    found, last_major = None, None
    for event in sorted(relevant, key=lambda event: event.ts):
        cause = None
        if event.kind == "lift":
            found = last_major = None
        elif event.severity == "severe":
            cause = "a severe event"
        elif event.severity == "major":
            if last_major is not None and event.ts - last_major <= SUSPENSION_MS:
                cause = "two major events in 30 days"
            last_major = event.ts
        if cause:
            why = f"{cause} ({event.what})" if event.what else cause
            found = Suspension(model, domain or "*", int(event.ts) + SUSPENSION_MS, why)
    return found if found and now_ms < found.until else None


def suspensions(events: Iterable[AdverseEvent], now_ms: float) -> list[Suspension]:
    """Those in force, for listing. `suspension_of` answers for one model and domain."""
    by_model: defaultdict[str, list[AdverseEvent]] = defaultdict(list)
    for event in events:
        by_model[event.model].append(event)
    found = (
        suspension_of([*own, *by_model.get(model.partition("/")[2], ())], model, domain, now_ms)
        for model, own in by_model.items()
        for domain in dict.fromkeys(_fold(event.domain) for event in own)
    )
    return [suspension for suspension in found if suspension]


def _bare(text: str) -> str:
    """Without case or accents, in whichever Unicode form it was typed."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)).casefold()


def _fold(domain: str) -> str:
    return re.sub(r"[\s_]+", "-", _bare(domain).strip())


def _host_of(entry: str) -> str | None:
    try:
        return urlsplit(entry if "//" in entry else f"//{entry}").hostname
    except ValueError:
        return None
