"""Weekly checked tasks on each routed recipe, to catch a model that has silently got worse."""

import asyncio
import logging
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from glyphlive.disk import claim
from glyphlive.errors import GlyphError, ProviderError
from glyphlive.lab import policy
from glyphlive.lab.adverse import Flag, flag
from glyphlive.lab.answering import Attempt, Brief, brief_for
from glyphlive.lab.checking import run_check
from glyphlive.lab.checks import check_for, parse_check
from glyphlive.lab.files import Lab
from glyphlive.lab.privacy import Privacy
from glyphlive.lab.records import ANY, ROUNDS_FILE, Check, Recipe, Round, task_id
from glyphlive.lab.routes import read_field
from glyphlive.lab.session import Session
from glyphlive.vault import DAY_MS, now_ms

log = logging.getLogger(__name__)

DUE_AFTER_MS = 6.5 * DAY_MS  # short of a week, so that a weekly cron job never finds it a minute early
RETRY_AFTER_MS = DAY_MS / 2
LOOK_EVERY_S = 60
DOMAIN = "sentinel"

BUILT_IN = {
    "What is 47 times 23? End with the number.": "number:1081",
    "How many minutes are there from 9:40 to 13:15? End with the number.": "number:215",
    "Of 12 rows of 8 tiles, 19 tiles break. How many are left? End with the number.": "number:77",
    "What is the next number in 3, 6, 12, 24? End with the number.": "number:48",
    "Name the capital of Australia.": "keywords:Canberra",
    "Which planet is nearest to the Sun?": "keywords:Mercury",
    'Reply with only a JSON object that has the keys "city" and "country", for Lisbon.': "json:city,country",
    "Describe the sea in at most twelve words.": "max_words:12",
}


class _Probe(NamedTuple):
    task: str
    brief: Brief
    check: Check


class _Turn(NamedTuple):
    recipe: Recipe
    probes: list[_Probe]
    usually_passed: set[str]


async def run_sentinels(session: Session, force: bool = False) -> list[Round]:
    """A round for each routed recipe that is due, or for all of them. Raises Conflict if another is at it."""
    with claim(session.lab.vault.arena / ".sentinels.lock", "The sentinels are running already."):
        rounds = []
        for turn in await session.do(_turns, force):
            rounds.append(await _round(session, turn))
            await session.do(_record, rounds[-1], len(turn.usually_passed))
        return rounds


async def keep_watch(session: Session) -> None:
    """Runs the sentinels whenever they are switched on and due, until it is cancelled."""
    last_problem = None
    while True:
        try:
            settings = await asyncio.to_thread(session.lab.settings)
            if settings.sentinels and not settings.demo:
                for done in await run_sentinels(session):
                    log.info("Sentinels: %s", summary(done))
        except (GlyphError, OSError) as problem:
            if str(problem) != last_problem:
                log.warning("The sentinels did not run. %s", last_problem := str(problem))
        await asyncio.sleep(LOOK_EVERY_S)


def summary(done: Round) -> str:
    if done.error:
        return f"{done.recipe} was not tested. {done.error}"
    worse = (
        f" It twice failed {len(done.lost)} that it used to pass; an event was filed." if done.lost else ""
    )
    return f"{done.recipe} passed {len(done.passed)} of {len(done.passed) + len(done.failed)}.{worse}"


async def _round(session: Session, turn: _Turn) -> Round:
    """A failed call says nothing of the model's quality, and neither does a single wrong answer."""
    recipe = turn.recipe
    passed, failed, lost = list[str](), list[str](), list[str]()
    try:
        for probe in turn.probes:
            expected = probe.task in turn.usually_passed
            if await _passes(session, recipe, probe) or (expected and await _passes(session, recipe, probe)):
                passed.append(probe.task)
            else:
                failed.append(probe.task)
                lost += [probe.task] if expected else []
    except GlyphError as error:
        return Round(ts=now_ms(), recipe=recipe.id, model=recipe.model, error=str(error))
    return Round(ts=now_ms(), recipe=recipe.id, model=recipe.model, passed=passed, failed=failed, lost=lost)


async def _passes(session: Session, recipe: Recipe, probe: _Probe) -> bool:
    side = await Attempt(session, recipe, probe.brief).side()
    if side.status == "empty":  # the call worked, and the model had no answer
        return False
    if not side.ok:
        raise ProviderError(side.error)
    return (await run_check(session, probe.check, side.reply, probe.brief.question)).passed


def _turns(lab: Lab, force: bool) -> list[_Turn]:
    policy.refuse_demo(lab)
    field, routed = read_field(lab), {route.recipe for route in policy.in_force(lab).routes}
    rounds, turns = lab.lines(ROUNDS_FILE, Round).records, []
    for recipe in field.recipes:
        own = [it for it in rounds if (it.recipe, it.model) == (recipe.id, recipe.model)]
        if recipe.id in routed and (force or _is_due(own)):
            probes = [
                it
                for it in _probes(lab)
                if recipe.id in field.allowed(it.brief.domain, home=it.brief.stays_here)
            ]
            lifts = (
                it.ts
                for it in field.events
                if it.kind == "lift" and it.model == recipe.model and it.domain == ANY
            )
            turns.append(_Turn(recipe, probes, _usually_passed(own, since_ms=max(lifts, default=0))))
    return turns


def _is_due(rounds: Sequence[Round]) -> bool:
    return all(now_ms() - it.ts >= (RETRY_AFTER_MS if it.error else DUE_AFTER_MS) for it in rounds)


def _usually_passed(rounds: Sequence[Round], since_ms: float) -> set[str]:
    """Bad rounds are left out, so that a model cannot lower its own bar. Lifting a suspension resets it."""
    sound = [it for it in rounds if it.ts > since_ms and not it.lost]
    balance = Counter(task for it in sound for task in it.passed)
    balance.subtract(task for it in sound for task in it.failed)
    return set(+balance)


def _probes(lab: Lab) -> list[_Probe]:
    probes = [
        _Probe(task_id(prompt), Brief.asking(prompt, DOMAIN, home_only=False), parse_check(check))
        for prompt, check in BUILT_IN.items()
    ]
    privacy = Privacy(lab)
    for task in lab.tasks().values():
        if task.source == "sentinel" and (check := check_for(task)):
            probes.append(_Probe(task.id, brief_for(task, privacy), check))
    return probes


def _record(lab: Lab, done: Round, usually_passed: int) -> None:
    lab.vault.append(ROUNDS_FILE, done)
    if done.lost:
        what = f"twice failed {len(done.lost)} of the {usually_passed} sentinel tasks that it used to pass"
        regression = Flag(
            severity="major" if len(done.lost) > 1 else "minor",
            kind="regression",
            what=what,
            model=done.model,
            domain=ANY,
        )
        flag(lab, regression, source="sentinel")
