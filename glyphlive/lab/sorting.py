"""Sorts a prompt into a league, with no model call."""

import re

from msgspec import Struct

from glyphlive.lab.records import UNKNOWN, Kind, Weight
from glyphlive.lab.settings import Settings, domain_name
from glyphlive.models.rules import HomeOnly

_MATTERS = {
    "health": "health doctor symptoms? diagnosis medication blood dose",
    "money": "money salary mortgage bank savings pension tax(?:es)? insurance",
}


class Sorting(Struct, frozen=True):
    domain: str  # UNKNOWN unless it is positively known
    kind: Kind
    weight: Weight
    home_matter: str | None  # the Home Only domain that it touches, whatever its own domain


class Sorter:
    def __init__(self, settings: Settings, rules: HomeOnly) -> None:
        words = {domain: matter.split() for domain, matter in _MATTERS.items()}
        for domain in settings.domains:
            words.setdefault(domain_name(domain.name), []).extend(map(re.escape, domain.names))
        self._signs = {it: re.compile(rf"\b(?:{'|'.join(words[it])})\b", re.I) for it in words if words[it]}
        self._rules = rules

    def sort(self, prompt: str) -> Sorting:
        found = [domain for domain, sign in self._signs.items() if sign.search(prompt)]
        matter = next(filter(self._rules.covers_domain, found), None)
        weight: Weight = "light" if len(prompt) < 300 else "middle" if len(prompt) < 1500 else "heavy"
        return Sorting(matter or (found[0] if len(found) == 1 else UNKNOWN), "general", weight, matter)
