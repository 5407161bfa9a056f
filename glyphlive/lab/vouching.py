"""The router's test of a text, which nobody reads before it is sent.

The sorter can find only the private words that it knows. This asks the opposite: whether each sentence is
accounted for. A drug, a misspelling or a bank's jargon then keeps a request home by being unfamiliar.
docs/lab-router.md gives the rules.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files
from textwrap import shorten

from glyphlive.lab.sorting import NAMED, Sorter
from glyphlive.lab.vocabulary import words_of

_PEOPLE = set(words_of("i im ive me my mine myself we our he him his she her"))
_ADDRESSED = re.compile(r"\b(?:give|show|tell|help|write|send|find|make|get|teach|for) me\b", re.I)
_SENTENCE_END = re.compile(r"[.?!:;](?!\w)|\n")
_CODE = re.compile(
    r"^(?= *for \w+ in |.*?(?:[={}]|\w\(|;$))"  # a line of it…
    r"(?!.*?\b(?:I['’ ]|[Mm]y )).*"  # …unless its author speaks there
    r"|```\w*|`[^`\s]+`|\b[^\W_]*+[_.]\w[\w.]*\b",  # a fence, or an identifier
    re.M,
)
_ENDINGS = {
    "s": [""], "es": [""], "ies": ["y"], "ed": ["", "e"], "ied": ["y"], "ing": ["", "e"], "ly": [""],
    "er": ["", "e"], "ier": ["y"], "est": ["", "e"],
}  # fmt: skip


def doubt_about(text: str, sorter: Sorter, *, personal_only: bool = False) -> str | None:
    """Why the text is not known to be fit to leave. `personal_only` passes over impersonal sentences."""
    prose = _CODE.sub("", text) if sorter.is_about_code(text) else text
    for sentence in dict.fromkeys(_SENTENCE_END.split(prose)):
        words = words_of(_ADDRESSED.sub("", sentence))
        personal = not _PEOPLE.isdisjoint(words)
        if personal_only and not personal:
            continue
        signs = sorter.open_signs(words)
        in_phrases = {word for sign in signs for word in sign.term.split("_")}
        unfamiliar = [
            word
            for word in dict.fromkeys(words)
            if not (_is_plain(word) or word in in_phrases or sorter.open_signs([*_stems(word)]))
        ]
        subjects = sum(sign.points < NAMED for sign in signs)  # a name says whom it is for, and no more
        if len(unfamiliar) > (0 if personal else subjects):
            return f"the lab does not know what “{unfamiliar[0][:40]}” is about"
        if personal and not signs:
            return f"nothing places the personal remark “{shorten(sentence[:200], 60, placeholder='…')}”"
    return None


@lru_cache(maxsize=100_000)
def _is_plain(word: str) -> bool:
    word = word.lstrip("0123456789")
    return not word or not plain_words().isdisjoint(_stems(word))


def _stems(word: str) -> Iterator[str]:
    yield word
    for ending, tails in _ENDINGS.items():
        if len(word) > 3 and word.endswith(ending) and len(stem := word.removesuffix(ending)) > 1:
            yield from (stem + tail for tail in tails)
            if stem[-1] == stem[-2]:  # "planning"
                yield stem[:-1]


@cache
def plain_words() -> frozenset[str]:
    text = files(__package__).joinpath("plain_words.txt").read_text(encoding="utf-8")
    return frozenset(re.sub(r"#.*", "", text).split())
