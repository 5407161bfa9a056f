"""Finds which domains' words a text holds. The words are in vocabulary.toml and the user's settings."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

import msgspec

_WORD = re.compile(r"[^\W_]+")
_SHORTEST_STEM = 2  # letters before an ending, so that "April" is not a drug


class Entry(msgspec.Struct, frozen=True):
    aliases: str = ""
    sure: str = ""
    hints: str = ""


class BuiltIn(msgspec.Struct, frozen=True):
    idioms: str
    domains: dict[str, Entry]


class Sign(NamedTuple):
    """A word, `stem*`, `*ending` or `joined_phrase`, and how strongly it points to a domain."""

    term: str
    domain: str
    points: int


@cache
def built_in() -> BuiltIn:
    text = files(__package__).joinpath("vocabulary.toml").read_text(encoding="utf-8")
    return msgspec.convert(tomllib.loads(text), BuiltIn)


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


class Vocabulary:
    """Costs one cached look-up for each distinct word of a text, however many signs there are."""

    def __init__(self, signs: Iterable[Sign]) -> None:
        self._terms: defaultdict[str, list[Sign]] = defaultdict(list)
        self._phrases: defaultdict[str, list[tuple[str, Sign]]] = defaultdict(list)
        for sign in signs:
            first, joined, _ = sign.term.partition("_")
            if joined:
                self._phrases[first].append((" " + sign.term.replace("_", " "), sign))
            else:
                self._terms[sign.term].append(sign)
        idioms = [idiom.replace("_", " ") for idiom in built_in().idioms.split()]
        self._idioms = re.compile(rf" (?:{'|'.join(idioms)})s?(?= )")
        self._signs_of = lru_cache(maxsize=100_000)(self._look_up)

    def signs_in(self, words: list[str]) -> set[Sign]:
        text = self._idioms.sub("", f" {' '.join(words)} ")
        distinct = set(text.split())
        found = set[Sign]().union(*map(self._signs_of, distinct))
        for first in distinct & self._phrases.keys():
            for phrase, sign in self._phrases[first]:
                if phrase in text and (phrase + " " in text or phrase + "s " in text):
                    found.add(sign)
        return found

    def _look_up(self, word: str) -> tuple[Sign, ...]:
        word = word[:40]
        forms = {word, word.removesuffix("s"), word.lstrip("0123456789")}  # "20mg"
        forms.update(word[:end] + "*" for end in range(3, len(word) + 1))
        forms.update("*" + word[start:] for start in range(_SHORTEST_STEM, len(word) - 3))
        return tuple(sign for form in forms for sign in self._terms.get(form, ()))
