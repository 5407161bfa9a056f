"""What may go to a cloud model. Everything stays home unless it is positively known to be fit to leave, and
the user has seen it and confirmed. The gate checks domains and names again, on every call."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from weakref import WeakKeyDictionary

from msgspec import Struct

from glyphlive.lab.files import TASKS, Lab
from glyphlive.lab.notes import Note, notes_folder
from glyphlive.lab.records import UNKNOWN, Task
from glyphlive.lab.secrets import secret_in
from glyphlive.lab.settings import domain_name
from glyphlive.lab.sorting import Sorter
from glyphlive.vault import now_ms

CONSENT_FILE = "consent.jsonl"
PRIVATE_TAGS = {"private", "home-only", "homeonly"}

_verdicts: WeakKeyDictionary[Note, tuple[object, bool]] = WeakKeyDictionary()


class Consent(Struct, frozen=True):
    """Prompts and notes that the user was shown, and agreed to send."""

    tasks: list[str] = []
    notes: list[str] = []
    ts: int = 0


def confirm(lab: Lab, consent: Consent) -> None:
    if consent.tasks or consent.notes:
        lab.vault.append(CONSENT_FILE, Consent(consent.tasks, consent.notes, now_ms()))


class Privacy:
    """The rules as they are now. Make a new one for each job, so that a change binds at once."""

    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self.settings, self.rules = lab.settings(), lab.home_only()
        self.sorter = Sorter(self.settings, self.rules)

    @cached_property
    def confirmed_tasks(self) -> set[str]:
        return {task for it in self._lab.lines(CONSENT_FILE, Consent).records for task in it.tasks}

    @cached_property
    def confirmed_notes(self) -> set[str]:
        return {note for it in self._lab.lines(CONSENT_FILE, Consent).records for note in it.notes}

    @cached_property
    def _folder(self) -> Path:
        return notes_folder(self._lab)

    @cached_property
    def _damaged_tasks(self) -> set[str]:
        return self._lab.damaged_ids(TASKS, Task)

    def is_confirmed(self, task: Task) -> bool:
        """A sentinel is written in order to be sent unattended. Any other prompt needs the user's word."""
        return task.id in self.confirmed_tasks or (task.source == "sentinel" and not task.origin)

    def why_task_stays(self, task: Task) -> str | None:
        """The user can overrule the sorter about one task, but not a Home Only domain or name."""
        if task.home_only:
            return "you marked it Home Only"
        if task.id in self._damaged_tasks:
            return f"a line about it in {TASKS} is damaged, and may have marked it Home Only"
        keywords = task.check.all or () if task.check else ()
        texts = [task.domain, task.prompt, task.expected or "", *keywords]
        return self.why_home(self.settings.placed(task.domain), texts, trust_domain=task.home_only is False)

    def why_home(self, domain: str, texts: Iterable[str], *, trust_domain: bool = False) -> str | None:
        if self.rules.covers_domain(domain):
            return "its domain is not known" if domain == UNKNOWN else f"{domain} is Home Only"
        text = "\n".join(texts)
        if name := self.rules.name_in(text):
            return f"it mentions {name}"
        if not trust_domain and (matter := self.sorter.sort(text).home_matter):
            return f"it touches on {matter}"
        return None

    def may_leave(self, note: Note) -> bool:
        rules = (self.settings.domains, self.rules)
        if note not in _verdicts or _verdicts[note][0] != rules:
            _verdicts[note] = rules, self._is_open(note)
        return _verdicts[note][1]

    def _is_open(self, note: Note) -> bool:
        domains, parts = note.domains(self.settings.domains), note.path.split("/")
        labels = {domain_name(label) for label in (*note.tags, *parts[:-1])} - {UNKNOWN}
        # A folder may be written from any folder above it, or in full.
        paths = [
            *("/".join(parts[at:]) for at in range(len(parts))),
            f"{self._folder}/{note.path}".lstrip("/"),
        ]
        if not domains or labels & PRIVATE_TAGS or any(map(self.rules.covers_path, paths)):
            return False
        if any(map(self.rules.covers_domain, domains | labels)) or note.garbled or secret_in(note.text):
            return False
        return not self.why_home(min(domains), [note.path.replace("/", " "), note.text])
