"""Whether two answers say the same thing. In doubt they do not, since a false tie hides a wrong answer."""

import re

from glyphlive.lab.numbers import final_number, numbers_in
from glyphlive.lab.records import Task

_FILLER = frozenset(["a", "an", "the", "is", "it", "s", "that", "so", "sure", "certainly", "answer"])
_ASKS_FOR_A_NUMBER = re.compile(
    r"\bhow (many|much|long|old|far|fast|tall|big)\b|\b(calculate|compute)\b"
    r"|\bwhat(?:'s| is| was| will be)\b[^.?]{0,40}\b(total|sum|average|number|cost|price|percentage)\b"
    r"|\bwhat(?:'s| is) [\d(]|\bwhat (percent|percentage|year)\b",
    re.I,
)
_WORDS_OF_A_SUM = 400


def agreement(task: Task, one: str, other: str) -> str | None:
    """In what way the answers agree, if they do."""
    if task.kind == "coding":
        return "The answers are the same." if one.strip() == other.strip() else None
    number = final_number(one, task.prompt)
    if number != final_number(other, task.prompt):
        return None
    if _substance(one) == _substance(other) and numbers_in(one) == numbers_in(other):
        return "The answers say the same thing in the same words."
    if (
        number is not None
        and _wants_one_number(task)
        and max(len(one.split()), len(other.split())) <= _WORDS_OF_A_SUM
    ):
        return f"Both answers come to {number:.12g}."
    return None


def _wants_one_number(task: Task) -> bool:
    if task.kind in ("drafting", "planning", "video_script") or task.prompt.count("?") > 1:
        return False
    return _ASKS_FOR_A_NUMBER.search(task.prompt) is not None


def _substance(answer: str) -> list[str]:
    """The words and symbols in order, without case, emphasis, punctuation or filler."""
    tokens = re.findall(r"[^\W_]+|[^\w\s.,;:!*`#'\"’“”-]", answer.casefold())
    return [token for token in tokens if token not in _FILLER] or tokens
