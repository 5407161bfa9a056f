"""Adding, finding, correcting and sorting tasks. The file is append only, and an id's last line counts."""

from collections.abc import Iterable
from typing import Any

from msgspec import UNSET, Struct, UnsetType

from glyphlive.errors import BadInput, Conflict, NotFound, TooLarge
from glyphlive.lab.checks import parse_check
from glyphlive.lab.files import TASKS, Fields, Lab
from glyphlive.lab.privacy import Privacy
from glyphlive.lab.records import UNKNOWN, Kind, Task, Weight, task_id
from glyphlive.lab.settings import domain_name
from glyphlive.lab.sorting import Sorter
from glyphlive.limits import PROMPT_BYTES
from glyphlive.vault import now_ms

GENERAL = "general"


class NewTask(Struct, frozen=True, forbid_unknown_fields=True):
    """A task in the user's own words. The sorter fills in what is left out."""

    prompt: str
    domain: str | None = None
    kind: Kind | None = None
    weight: Weight | None = None
    expected: str | None = None
    check: str | dict[str, Any] | None = None
    sentinel: bool = False


class Filter(Struct, frozen=True, kw_only=True):
    domain: str | None = None
    kind: Kind | None = None
    weight: Weight | None = None
    text: str = ""
    ids: list[str] | None = None


class Correction(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    domain: str | None = None
    kind: Kind | None = None
    weight: Weight | None = None
    home_only: bool | UnsetType | None = UNSET
    remove: bool = False


class TaskView(Struct, frozen=True):
    task: Task
    stays_home: str | None  # why, if it does


class TaskPage(Struct, frozen=True):
    total: int
    tasks: list[TaskView]


def make_task(new: NewTask, sorter: Sorter) -> Task:
    """Raises BadInput for an empty prompt or a faulty check, and TooLarge."""
    if not (prompt := new.prompt.strip()):
        raise BadInput("A task needs a prompt.")
    if len(prompt.encode(errors="replace")) > PROMPT_BYTES:
        raise TooLarge(f"A prompt may have at most {PROMPT_BYTES // 1024} kB.")
    if new.sentinel and not new.check:
        raise BadInput("A sentinel task needs a check.")
    sorting = sorter.sort(prompt)
    return Task(
        id=task_id(prompt),
        source="sentinel" if new.sentinel else "custom",
        domain=domain_name(new.domain) if new.domain else sorting.domain,
        kind=new.kind or sorting.kind,
        weight=new.weight or sorting.weight,
        prompt=prompt,
        expected=new.expected or None,
        check=parse_check(new.check) if new.check else None,
        ts=now_ms(),
        corrected=bool(new.domain or new.kind or new.weight),
    )


def add_task(lab: Lab, new: NewTask) -> Task:
    task = make_task(new, Sorter(lab.settings(), lab.home_only()))
    with lab.vault.lock():
        if lab.task(task.id):
            raise Conflict(f"That prompt is already the task {task.id}. Correct or remove that one.")
        lab.vault.append(TASKS, task)
    return task


def find_tasks(lab: Lab, wanted: Filter) -> list[Task]:
    tasks = lab.tasks()
    found: Iterable[Task] = tasks.values()
    if wanted.ids is not None:
        if missing := [it for it in wanted.ids if it not in tasks]:
            raise NotFound(f"There is no task {missing[0]}.")
        found = (tasks[it] for it in dict.fromkeys(wanted.ids))
    domain, text = wanted.domain and domain_name(wanted.domain), wanted.text.casefold()
    return [
        task
        for task in found
        if (not domain or domain_name(task.domain) == domain)
        and (not wanted.kind or task.kind == wanted.kind)
        and (not wanted.weight or task.weight == wanted.weight)
        and (not text or text in task.prompt.casefold())
    ]


def task_page(lab: Lab, wanted: Filter, offset: int, count: int) -> TaskPage:
    tasks, privacy = find_tasks(lab, wanted), Privacy(lab)
    shown = tasks[offset : offset + count]
    return TaskPage(len(tasks), [TaskView(task, privacy.why_task_stays(task)) for task in shown])


def correct_tasks(lab: Lab, wanted: Filter, correction: Correction) -> int:
    """Returns how many tasks it changed."""
    domain = correction.domain and domain_name(correction.domain)
    league = {"domain": domain, "kind": correction.kind, "weight": correction.weight}
    change: Fields = {part: value for part, value in league.items() if value}
    if change:
        change["corrected"] = True
    if correction.home_only is not UNSET:
        change["home_only"] = correction.home_only
    if correction.remove:
        change["removed"] = True
    if not change:
        raise BadInput("Say what to change: the domain, kind or weight, Home Only, or removal.")
    with lab.vault.lock():
        tasks = find_tasks(lab, wanted)
        # Nothing of unknown domain may leave, so a task that is let go needs one.
        placed = ({"domain": GENERAL, "corrected": True} if correction.home_only is False else {}) | change
        lab.amend(
            TASKS, Task, {it.id: placed if domain_name(it.domain) == UNKNOWN else change for it in tasks}
        )
    return len(tasks)


def sort_again(lab: Lab) -> int:
    """Applies the present domains to the tasks that the user has not corrected. Returns how many moved."""
    sorter = Sorter(lab.settings(), lab.home_only())
    sorted_now = ((task, sorter.sort(task.prompt)) for task in lab.tasks().values() if not task.corrected)
    moves = {task.id: {"domain": now.domain} for task, now in sorted_now if now.domain != task.domain}
    with lab.vault.lock():  # taken late, since sorting is slow and the spend ledger shares this lock
        tasks = lab.tasks()
        moves = {it: move for it, move in moves.items() if it in tasks and not tasks[it].corrected}
        lab.amend(TASKS, Task, moves)
    return len(moves)
