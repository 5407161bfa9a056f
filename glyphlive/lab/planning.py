"""A run before it starts: its duels, what they may cost, and what would go to a cloud for the first time."""

import asyncio
import secrets
from collections import defaultdict
from collections.abc import Set
from statistics import fmean

from msgspec import Struct

from glyphlive.errors import BadInput, GlyphError, NotFound
from glyphlive.lab.answering import TOOL_CALLS_A_ROUND, TOOL_OUTPUT_CHARACTERS, TOOL_ROUNDS
from glyphlive.lab.bookings import Booking
from glyphlive.lab.checks import SETTLING, check_for
from glyphlive.lab.files import Lab
from glyphlive.lab.lineup import Lineup, Wanted
from glyphlive.lab.notes import notes_folder, read_notes
from glyphlive.lab.policy import refuse_demo
from glyphlive.lab.recipes import model_of, read_recipes
from glyphlive.lab.records import Recipe, Task
from glyphlive.lab.session import Session
from glyphlive.models.calls import Call

_BYTES_A_TOKEN = 4
_USUAL_ANSWER_TOKENS = 500
_INSTRUCTION_BYTES = 1_500  # ours: the style, the preface to notes, and the tools or the judge's charge


class Shown(Struct, frozen=True):
    id: str
    domain: str
    prompt: str


class Plan(Struct, frozen=True, kw_only=True):
    id: str
    resumed: bool
    bookings: list[Booking]
    likely_usd: float
    worst_usd: float  # if every answer and every tool loop ran to its limit
    left_usd: float  # of this month's cap
    cloud: list[str]  # the models that are not local
    prompts: list[Shown]  # these and the notes have never been confirmed for a cloud
    notes: list[str]
    remarks: list[str]
    judge: str | None

    @property
    def needs_consent(self) -> bool:
        return bool(self.prompts or self.notes)


class _Load(Struct):
    """What a run asks of one recipe, as a contestant or as the judge."""

    recipe: Recipe
    calls: int
    mean_bytes: int
    recorded_usd: float | None
    judging: bool


class _Draft(Struct):
    resumed: bool
    bookings: list[Booking]
    loads: list[_Load]
    prompts: list[Shown]
    notes: list[str]
    remarks: list[str]


async def make_plan(session: Session, wanted: Wanted) -> Plan:
    """Sends no prompt and writes nothing."""
    recipes, judge = await session.do(_entrants, wanted)
    found = await asyncio.gather(*(_vet(session, recipe) for recipe in recipes.values()))
    home = {it for it, (is_home, _) in zip(recipes, found, strict=True) if is_home}
    faults = {it: fault for it, (_, fault) in zip(recipes, found, strict=True) if fault}
    ready = (home if wanted.local_only else set(recipes)) - set(faults)
    playing = {it for it in ready if recipes[it].active and it in (wanted.recipes or recipes)}
    draft = await session.do(_draft, wanted, playing, home, judge if judge in ready else None)
    costs = await asyncio.gather(*(_costs(session, load) for load in draft.loads))
    spend = await session.gate.spend()
    return Plan(
        id=secrets.token_hex(8),
        resumed=draft.resumed,
        bookings=draft.bookings,
        likely_usd=sum(likely for likely, _ in costs),
        worst_usd=sum(worst for _, worst in costs),
        left_usd=max(0, spend.cap_usd - spend.spent_usd),
        cloud=sorted({load.recipe.contestant for load in draft.loads if load.recipe.id not in home}),
        prompts=draft.prompts,
        notes=draft.notes,
        remarks=[f"{recipes[it].name} sits out. {fault}" for it, fault in faults.items()] + draft.remarks,
        judge=judge if judge in ready else None,
    )


def _entrants(lab: Lab, wanted: Wanted) -> tuple[dict[str, Recipe], str | None]:
    refuse_demo(lab)
    recipes, judge = {it.id: it for it in read_recipes(lab).records}, lab.settings().judge
    if missing := [it for it in [*(wanted.recipes or ()), judge] if it and it not in recipes]:
        raise NotFound(f"There is no recipe {missing[0]}. The recipes are: {', '.join(recipes) or 'none'}.")
    active = [it for it in wanted.recipes or recipes if recipes[it].active]
    if len(set(active)) < 2:
        raise BadInput("A duel needs two active recipes. Run `glyphlive lab init`, or add one.")
    return {it: recipes[it] for it in [*active, judge] if it}, judge


async def _vet(session: Session, recipe: Recipe) -> tuple[bool, str | None]:
    """Whether a recipe is local, and why it cannot be called, if it cannot."""
    try:
        return (await session.gate.target(model_of(session.lab, recipe))).home, None
    except GlyphError as error:
        return False, str(error)


def _draft(lab: Lab, wanted: Wanted, playing: Set[str], home: Set[str], judge: str | None) -> _Draft:
    lineup = Lineup(lab, wanted, playing, playing & home)
    resumed = lineup.resumed()
    bookings = resumed or lineup.fresh()
    privacy, recipes, tasks = lineup.privacy, lineup.survey.recipes, lab.tasks(removed=True)
    sizes: defaultdict[tuple[str, bool], list[int]] = defaultdict(list)
    prompts: dict[str, Shown] = {}
    drawn_on: set[tuple[str, Recipe]] = set()  # the domains in which recipes' notes would reach a cloud
    for booking in bookings:
        task, pair = tasks[booking.task], (booking.a, booking.b)
        judged = bool(judge and _may_need_a_judge(task) and (judge in home or not lineup.stays_home(task)))
        for recipe in pair:
            sizes[recipe, False].append(len(task.prompt.encode()))
        if judge and judged:
            sizes[judge, True] += [len(f"{task.prompt}{task.expected}".encode())] * 2
        exposed = [recipe for recipe in pair if recipe not in home or (judged and judge not in home)]
        drawn_on |= {(booking.league.domain, recipes[recipe]) for recipe in exposed}
        if exposed and not privacy.is_confirmed(task):
            known = f"\n\nKnown answer, for a judge: {task.expected}" if task.expected else ""
            prompts[task.id] = Shown(task.id, booking.league.domain, task.prompt + known)
    loads = []
    for (recipe, judging), calls in sizes.items():
        context = privacy.settings.context_bytes if recipes[recipe].context == "domain" and not judging else 0
        recorded = None if judging else lineup.survey.prices.get(recipe)
        loads.append(
            _Load(
                recipes[recipe], len(calls), round(fmean(calls)) + context, recorded and recorded.usd, judging
            )
        )
    notes = _unconfirmed_notes(lab, lineup, drawn_on)
    return _Draft(bool(resumed), bookings, loads, [*prompts.values()], notes, _remarks(lab, lineup, bookings))


def _may_need_a_judge(task: Task) -> bool:
    check = check_for(task)
    return bool(task.expected) and not (check and check.type in SETTLING)


def _unconfirmed_notes(lab: Lab, lineup: Lineup, drawn_on: Set[tuple[str, Recipe]]) -> list[str]:
    """Which notes a search will find cannot be known beforehand, so all that it could find are listed."""
    searched = any(recipe.uses("vault") for _, recipe in drawn_on)
    domains = {domain for domain, recipe in drawn_on if recipe.context == "domain"}
    privacy = lineup.privacy
    return [
        note.path
        for note in (read_notes(notes_folder(lab)) if searched or domains else ())
        if note.path not in privacy.confirmed_notes
        and (searched or domains & note.domains(privacy.settings.domains))
        and privacy.may_leave(note)
    ]


def _remarks(lab: Lab, lineup: Lineup, bookings: list[Booking]) -> list[str]:
    sizes = lineup.survey.sizes(lab.tasks().values())
    if not sizes:
        return ["There are no tasks yet. Run `glyphlive lab import PATH`, or add one."]
    stays_home = lineup.survey.field.stays_home
    held_back = sum(size for it, size in sizes.items() if stays_home(it.domain) and len(lineup.field(it)) < 2)
    remarks = [] if bookings else ["There is no duel left to hold with these tasks and recipes."]
    if held_back:
        remarks.append(
            f"Home Only, or of unknown domain: {held_back:,} of the tasks. They wait until two local "
            "recipes can take them, or you give them a domain."
        )
    return remarks


async def _costs(session: Session, load: _Load) -> tuple[float, float]:
    """The likely and the worst cost of a load."""
    recipe, gate = load.recipe, session.gate
    model = model_of(session.lab, recipe)
    limit = recipe.max_tokens or (await gate.abilities(model)).default_max_tokens

    async def one_call(prompt_tokens: int, answer_tokens: int) -> float:
        """The gate counts a token for each byte."""
        messages = [{"role": "user", "content": "x" * prompt_tokens}]
        return await gate.worst_case_usd(Call(model, messages, answer_tokens, "lab", web_search=searches))

    searches = recipe.uses("web") and not load.judging
    rounds = TOOL_ROUNDS if (recipe.uses("vault") or recipe.uses("js")) and not load.judging else 0
    quoted = 2 if load.judging else 0
    most = load.mean_bytes + len((recipe.system or "").encode()) + _INSTRUCTION_BYTES + quoted * limit
    most += rounds * (limit + TOOL_CALLS_A_ROUND * TOOL_OUTPUT_CHARACTERS)
    usual = min(limit, _USUAL_ANSWER_TOKENS)
    likely_usd = load.recorded_usd
    if likely_usd is None:
        likely_usd = await one_call(load.mean_bytes // _BYTES_A_TOKEN + quoted * usual, usual)
    worst_usd = (rounds + 1) * await one_call(most, limit)
    return load.calls * min(likely_usd, worst_usd), load.calls * worst_usd
