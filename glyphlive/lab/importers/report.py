"""What the readers find in a file, and what an import says it did."""

from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct

from glyphlive.lab.tasks import NewTask
from glyphlive.limits import PROMPT_BYTES
from glyphlive.wording import counted


class Skip(StrEnum):
    KNOWN = "already a task"
    NOT_TYPED = "written by the tool, not typed"
    NO_REQUEST = "too short to be a task"
    FOLLOW_UP = "needs the conversation before it"
    ATTACHMENT = "needs an attachment or a file"
    SECRET = "held back for a key, password or account number"
    TOO_LONG = f"longer than {PROMPT_BYTES // 1024} kB"
    DAMAGED = "could not be read"


class Typed(NamedTuple):
    """A message on the person's side of a conversation."""

    text: str
    when: object = None  # seconds, milliseconds or ISO 8601, as the tool wrote it
    thread: object = None  # the same for every message of one conversation
    attached: bool = False


class Written(NamedTuple):
    """A row of the user's own task file."""

    task: NewTask
    line: int


class Damage(NamedTuple):
    line: int
    what: str


Found = Typed | Written | Damage | Skip


class Report(Struct):
    added: int = 0
    skipped: dict[str, int] = {}  # by Skip
    formats: dict[str, int] = {}  # how many files of each
    domains: dict[str, int] = {}  # of the added tasks
    problems: list[str] = []

    def summary(self) -> list[str]:
        files = ", ".join(f"{counted(count, 'file')} of {name}" for name, count in self.formats.items())
        lines = [f"Read {files}.", f"Added {counted(self.added, 'task')}{':' if self.added else '.'}"]
        lines += _table(self.domains)
        if self.skipped:
            lines += [f"Skipped {sum(self.skipped.values()):,}:", *_table(self.skipped)]
        return lines + self.problems


def _table(counts: dict[str, int]) -> list[str]:
    return [f"{count:>9,}  {name}" for name, count in sorted(counts.items(), key=lambda it: -it[1])]
