"""Sorts a prompt into a league, with no model call. docs/lab-import.md gives the rules."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from glyphlive.lab.records import UNKNOWN, Kind, Weight
from glyphlive.lab.settings import Settings, domain_name
from glyphlive.lab.vocabulary import Sign, Vocabulary, built_in, words_of
from glyphlive.models.rules import HomeOnly

HINT, SURE, NAMED = 1, 2, 6
"""The points of a hint, of a sure word, and of a name that the user gave the domain."""

_FIRST_PERSON = {"i", "my", "me", "our", "we"}
_ENGLISH = set(
    words_of(
        "the and of to for with my how what why which is are that this it from about you your can should "
        "please write explain give make draft plan create list fix using into on"
    )
)
_NOT_ENGLISH = set(
    words_of(
        "der das und ich mein meine meinen ein eine einen nicht mit für le les une je mon mes pour avec est "
        "el los una para que por mis con uma meu minha che sono mio mia het een mijn voor och jag att"
    )
)
_AMOUNT = re.compile(r"[$£€¥₹] ?\d[\d,.]+|\d ?[£€]|\b\d{2,3}k\b")
_CODE = re.compile(r"```|^ *(?:def|class|import|function|const|let|fn|SELECT|#include) .*[:;{(=]", re.M)

_REQUESTS: dict[Kind, str] = {
    "video_script": r"(?:video|youtube|tiktok|reel|shorts|vlog|explainer|episode) (?:\w+ ){0,2}(?:script"
    r"|intro|hook)|(?:script|hook|intro|outline|narration) (?:\w+ ){0,7}(?:video|youtube|tiktok|reel"
    r"|vlog|explainer)|voice ?over|storyboard|b roll|shot list",
    "decision": r"(?<!how )(?<!what )should (?:i|we)|which (?:\w+ ){0,4}(?:better|best|should)|pros and cons"
    r"|decide|decision|choose between|trade ?off|worth it|is it worth|better to|or should|recommend",
    "planning": r"plan|planning|schedule|itinerary|roadmap|agenda|timeline|checklist|milestone|organi[sz]e"
    r"|prioriti[sz]e|routine|to do list",
    "drafting": r"write|draft|rewrite|reword|rephrase|paraphrase|proofread|edit|compose|polish|translate"
    r"|reply to|respond to|summari[sz]e",
    "research": r"what (?:is|are|was|were|s|does|do|cause|happen)|why|who|when (?:did|was|is)|explain"
    r"|research|how (?:does|do|did|is|are|can)|compare|difference|source|evidence|overview|history of"
    r"|tell me about|find|look up|describe",
}
_KINDS = {kind: re.compile(rf" (?:{pattern})s? ") for kind, pattern in _REQUESTS.items()}
_REASONING = set(
    words_of(
        "prove derive analyse analyze design architect architecture optimise optimize debug refactor "
        "evaluate compare critique justify estimate calculate strategy tradeoffs comprehensive detailed "
        "rigorous concurrent"
    )
)
_CONSTRAINTS = set(
    words_of("must without exactly only least most within under avoid include ensure unless each")
)
_PART = re.compile(r"\?|^ *(?:[-*•]|\d+[.)]) ", re.M)


class Sorting(Struct, frozen=True):
    domain: str  # UNKNOWN unless it is positively known
    kind: Kind
    weight: Weight
    home_matter: str | None  # the Home Only domain that it touches, whatever its own domain


class Sorter:
    def __init__(self, settings: Settings, rules: HomeOnly) -> None:
        names = tuple((domain_name(it.name), tuple(it.names)) for it in settings.domains)
        self._vocabulary, self._home, self._coding = _prepared(names, tuple(rules.domains))

    def sort(self, prompt: str) -> Sorting:
        words = words_of(prompt)
        distinct, has_code = set(words), bool(_CODE.search(prompt))
        points, sure = Counter[str](), set[str]()
        for sign in self._vocabulary.signs_in(words):
            points[sign.domain] += sign.points
            if sign.points >= SURE:
                sure.add(sign.domain)
        if has_code:
            points[self._coding] += SURE
        elif _AMOUNT.search(prompt):
            points["money"] += HINT
        ranked = sorted(points, key=lambda domain: (-points[domain], domain))
        home = [domain for domain in ranked if domain in self._home]
        personal = not distinct.isdisjoint(_FIRST_PERSON)
        matter = next((it for it in home if it in sure or (personal and points[it] >= SURE)), None)
        domain = matter or UNKNOWN
        if ranked and not home and _is_english(prompt, distinct):
            runner_up = points[ranked[1]] if ranked[1:] else 0
            if points[ranked[0]] >= max(SURE, runner_up + 1):
                domain = ranked[0]
        kind = _kind(words, about_code=has_code or points[self._coding] >= SURE)
        return Sorting(domain, kind, _weight(difficulty(prompt, words, has_code)), matter)

    def open_signs(self, words: list[str]) -> list[Sign]:
        return [sign for sign in self._vocabulary.signs_in(words) if sign.domain not in self._home]

    def is_about_code(self, text: str) -> bool:
        return self.sort(text).domain == self._coding


def difficulty(prompt: str, words: list[str], has_code: bool) -> int:
    """Points for length, parts, constraints, reasoning, figures and code."""
    return (
        sum(len(prompt) > characters for characters in (200, 600, 1500, 4000))
        + min(2, len(_PART.findall(prompt)) // 2)
        + min(2, len(_CONSTRAINTS.intersection(words)) // 2)
        + min(4, 2 * len(_REASONING.intersection(words)))
        + (sum(map(str.isdigit, words)) >= 3)
        + has_code
    )


def _weight(points: int) -> Weight:
    return "light" if points < 2 else "middle" if points < 5 else "heavy"


def _kind(words: list[str], *, about_code: bool) -> Kind:
    """The request is at the start, or after what was pasted. Of drafting, planning and research, the one
    asked for first wins: "write an email about the plan" is drafting."""
    request = f" {' '.join(words if len(words) <= 70 else words[:45] + words[-25:])} "
    if _KINDS["video_script"].search(request) and not (about_code and " script " in request):
        return "video_script"
    if _KINDS["decision"].search(request):
        return "decision"
    if about_code:
        return "coding"
    others: tuple[Kind, ...] = ("planning", "drafting", "research")
    found = [(hit.start(), kind) for kind in others if (hit := _KINDS[kind].search(request))]
    return min(found)[1] if found else "general"


def _is_english(prompt: str, words: set[str]) -> bool:
    """In another language a health or money matter would go unseen."""
    if not prompt.isascii() and sum(not word.isascii() for word in words) > len(words) / 20:
        return False
    return len(words & _ENGLISH) > 2 * len(words & _NOT_ENGLISH)


@lru_cache(maxsize=4)
def _prepared(
    names: tuple[tuple[str, tuple[str, ...]], ...], home_only: tuple[str, ...]
) -> tuple[Vocabulary, set[str], str]:
    """The vocabulary, its Home Only domains, and what this user calls coding."""
    home = {domain_name(domain) for domain in home_only}
    own = dict.fromkeys([*(domain for domain, _ in names), *sorted(home)])
    called = {}
    for domain, entry in built_in().domains.items():
        # The user's name for a domain is used only if that loses none of its protection.
        fitting = [it for it in own if it in (domain, *entry.aliases.split())]
        called[domain] = next((it for it in fitting if it in home), None) or next(iter(fitting), domain)

    def signs() -> Iterator[Sign]:
        for domain, entry in built_in().domains.items():
            yield from (Sign(term, called[domain], SURE) for term in entry.sure.split())
            yield from (Sign(term, called[domain], HINT) for term in entry.hints.split())
        for domain in own.keys() - built_in().domains.keys():
            yield Sign("_".join(words_of(domain)), domain, SURE if domain in home else HINT)
        for domain, given in names:
            yield from (Sign("_".join(words), domain, NAMED) for name in given if (words := words_of(name)))

    return Vocabulary(signs()), home, called["coding"]
