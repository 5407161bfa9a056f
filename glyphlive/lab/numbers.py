"""The number that an answer ends on."""

import re

_NUMBER = re.compile(
    r"(?:(?<![\d)%][ ])(?<![\w)%])(?P<minus>[-−])[$€£]?)?"
    r"(?<![\w.])(?P<digits>\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?|\.\d+)"
)
_ANNOUNCEMENT = re.compile(
    r"(?:^####|\\boxed\{|\banswer\b[* ]*(?:is|:|=))(?=[^\n\d]{0,12}\d[^\n=]*$)", re.I | re.M
)
_TAIL_CHARACTERS = 2_000


def numbers_in(text: str) -> list[float]:
    return [
        float(match["digits"].replace(",", "")) * (-1 if match["minus"] else 1)
        for match in _NUMBER.finditer(text.replace("{,}", ","))
    ]


def final_number(answer: str, prompt: str = "") -> float | None:
    """The number announced as the answer. Failing that, the last one in the last line that has any, passing
    over those that only repeat the question: "she earns $18 in 7 days" ends on 18."""
    tail = answer.rstrip()[-_TAIL_CHARACTERS:]
    announced = [*_ANNOUNCEMENT.finditer(tail)]
    if announced and (found := numbers_in(tail[announced[-1].end() :])):
        return found[0]
    line = next((line for line in reversed(answer.splitlines()) if numbers_in(line)), "")
    found = numbers_in(line.rpartition("=")[2]) or numbers_in(line)
    given = set(numbers_in(prompt))
    return next((number for number in reversed(found) if number not in given), found[-1] if found else None)


def as_number(text: str) -> float | None:
    """The value of text that is one number and nothing more, such as "$1,250.50"."""
    match = _NUMBER.fullmatch(text.strip().lstrip("$€£").rstrip("%."))
    return numbers_in(match[0])[0] if match else None
