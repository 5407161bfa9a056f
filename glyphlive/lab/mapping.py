"""A first map from a folder of notes to domains. In doubt it maps nothing, which keeps a note home."""

import re
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from glyphlive.lab.notes import Note
from glyphlive.lab.privacy import PRIVATE_TAGS
from glyphlive.lab.settings import Domain, domain_name
from glyphlive.lab.setup import Setup
from glyphlive.lab.sorting import Sorter
from glyphlive.lab.vocabulary import built_in

_SHELVES = {"projects", "areas", "resources", "archive", "archives", "notes", "reference", "topics"}
"""Folders that say how notes are filed, not what they are about. The folders inside them say that."""
_INTIMATE = {"journal", "journals", "diary", "daily", "daily-notes", "personal", "people", "passwords"}
_NO_SUBJECT = {
    "inbox", "templates", "template", "attachments", "assets", "files", "clippings", "build", "misc",
    "unsorted", "unknown", "weekly", "monthly", "todo", "done", "draft", "idea", "ideas", "status", "type",
    "moc", "important",
}  # fmt: skip
_NOTES_FOR_A_TAG = 2


def mapped(setup: Setup, notes: Sequence[Note]) -> Setup:
    """Adds the folders and tags that nothing maps yet, and leaves the rest as the user has it."""
    settings, rules = setup.settings, setup.home_only
    sorter, domains = Sorter(settings, rules), {domain_name(it.name): it for it in settings.domains}
    aliases = {alias: name for name, entry in built_in().domains.items() for alias in entry.aliases.split()}

    def add(label: str, folders: Sequence[str] = (), tags: Sequence[str] = ()) -> None:
        known_as = aliases.get(label, label)
        name = known_as if rules.covers_domain(known_as) else sorter.sort(label).home_matter or label
        was = domains.get(name, Domain(name))
        domains[name] = replace(was, folders=[*was.folders, *folders], tags=[*was.tags, *tags])

    private = [*rules.folders]
    for folder in sorted({_subject_folder(it) for it in notes if not it.domains(settings.domains)} - {""}):
        label = _label(folder.rpartition("/")[2])
        if label in _INTIMATE | PRIVATE_TAGS:
            private.append(folder)
        elif label not in _NO_SUBJECT:
            add(label, folders=[folder])

    by_folder = [*domains.values()]
    taken = (
        {tag.casefold() for domain in by_folder for tag in domain.tags}
        | _NO_SUBJECT
        | _INTIMATE
        | PRIVATE_TAGS
    )
    loose = Counter(tag for note in notes if not note.domains(by_folder) for tag in note.tags)
    for tag in sorted({tag for note in notes for tag in note.tags if "/" not in tag} - taken):
        label = domain_name(tag)
        is_home = rules.covers_domain(aliases.get(label, label))
        if is_home or label in domains or (loose[tag] >= _NOTES_FOR_A_TAG and _label(tag) == label):
            add(label, tags=[tag])
    return Setup(
        replace(settings, domains=[*domains.values()]), replace(rules, folders=[*dict.fromkeys(private)])
    )


def _subject_folder(note: Note) -> str:
    folders = note.path.split("/")[:-1]
    depth = next((at for at, folder in enumerate(folders, 1) if _label(folder) not in _SHELVES), 0)
    return "/".join(folders[:depth])


def _label(folder: str) -> str:
    """ "02 - Work" is work, and "2026" is unknown."""
    return domain_name(re.sub(r"^[\W\d_]+(?![^\W\d_]\b)", "", folder))
