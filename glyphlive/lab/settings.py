"""The lab's own settings. They share config.json with the Home Only rules, which the gate reads."""

import re
from functools import lru_cache
from typing import Annotated
from unicodedata import normalize

from msgspec import Meta, Struct

from glyphlive.lab.records import UNKNOWN
from glyphlive.models.rules import HOME_FILE

FILE = HOME_FILE


@lru_cache(maxsize=4096)
def domain_name(text: str) -> str:
    """The one spelling of a domain: "Real Estate" is real-estate. No name at all is unknown."""
    return re.sub(r"[\W_]+", "-", normalize("NFKC", text).casefold()).strip("-") or UNKNOWN


class Domain(Struct, frozen=True, forbid_unknown_fields=True):
    """An area of the user's life, and how its notes and prompts are recognised."""

    name: str
    folders: list[str] = []  # under the notes folder, with everything in them
    tags: list[str] = []
    names: list[str] = []  # people, projects and words that place a prompt here


class Settings(Struct, frozen=True, kw_only=True):
    notes: str | None = None  # the folder of notes; by default the vault itself
    domains: list[Domain] = []
    unknown_as: str | None = None  # the domain given to prompts that nothing places; None keeps them home
    judge: str | None = None  # a recipe's id
    context_bytes: Annotated[int, Meta(ge=200, le=1_000_000)] = 8_000
    sentinels: bool = False  # whether `serve` runs them
    demo: bool = False  # everything in this vault is made up

    def placed(self, domain: str) -> str:
        """The domain whose rules and route a task follows."""
        domain = domain_name(domain)
        return domain_name(self.unknown_as) if domain == UNKNOWN and self.unknown_as else domain
