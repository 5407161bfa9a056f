"""The state of the lab at a glance, for the page and the terminal. It makes no model call."""

import heapq
from collections import Counter, defaultdict
from typing import Any

from msgspec import Struct

from glyphlive.lab import policy
from glyphlive.lab.evidence import outcome_of
from glyphlive.lab.files import DUELS, PICKS, TASKS, Lab
from glyphlive.lab.privacy import CONSENT_FILE, Consent
from glyphlive.lab.recipes import read_recipes
from glyphlive.lab.records import ROUNDS_FILE, Duel, League, Pick, Policy, Recipe, Round, Route, Task
from glyphlive.lab.survey import Survey
from glyphlive.models import ledger
from glyphlive.models.rules import ADVERSE_FILE, AdverseEvent, read_adverse
from glyphlive.vault import Lines

MOST_PROBLEMS = 20
_EARLIEST_MS = 1e11  # an event dated in seconds would suspend nothing


class Row(Struct, frozen=True):
    recipe: str
    wins: int
    losses: int
    ties: int
    strength: float
    cost_usd: float | None  # of a mean answer, in any league
    ms: float | None


class LeagueTable(Struct, frozen=True):
    league: League
    tasks: int
    games: int
    route: Route | None
    rows: list[Row]


class Savings(Struct, frozen=True):
    """An estimate for a mean task: the policy, against the dearest recipe wherever that is allowed."""

    baseline: str
    baseline_usd: float
    routed_usd: float
    share: float


class Overview(Struct, frozen=True, kw_only=True):
    demo: bool
    policy: Policy
    recipes: list[Recipe]
    home_recipes: list[str]
    tasks: int
    duels: int
    pending: int
    decided_by: dict[str, int]
    leagues: list[LeagueTable]
    register: list[AdverseEvent]
    spend_by_recipe: dict[str, float]
    savings: Savings | None
    sentinels: list[Round]
    problems: list[str]


class _Spent(Struct, gc=False):
    ts: ledger.Timestamp
    usd: float
    recipe: str | None = None


def overview(lab: Lab) -> Overview:
    survey = Survey(lab)
    drawn = policy.draw_policy(lab, survey)
    sizes = survey.sizes(lab.tasks().values())
    outcomes = [(duel, outcome_of(duel, survey.picks)) for duel in survey.duels.values()]
    rungs = (
        "pick" if it.outcome == "pending" else it.decided_by for it, to in outcomes if to in ("a", "b", "tie")
    )
    played = {survey.league_of(duel) for duel in survey.duels.values()}
    leagues = sorted((played | set(sizes)) - {League()})
    return Overview(
        demo=survey.settings.demo,
        policy=drawn,
        recipes=[*survey.recipes.values()],
        home_recipes=sorted(survey.field.home),
        tasks=sizes.total(),
        duels=len(survey.duels),
        pending=sum(outcome == "pending" for _, outcome in outcomes),
        decided_by=dict(Counter(rungs)),
        leagues=[_table(survey, drawn, League(), sizes.total())]
        + [_table(survey, drawn, league, sizes[league]) for league in leagues],
        register=sorted(survey.field.events, key=lambda event: -event.ts),
        spend_by_recipe=_spend_by_recipe(lab, drawn.budget.month),
        savings=_savings(survey, drawn, sizes or Counter(played)),
        sentinels=[*{it.recipe: it for it in lab.lines(ROUNDS_FILE, Round).records}.values()],
        problems=problems(lab),
    )


def recent_duels(lab: Lab, count: int) -> list[Duel]:
    """Newest first. Those that await a pick are left out, since this names their recipes."""
    settled = (duel for duel in lab.duels().values() if duel.outcome != "pending")
    return heapq.nlargest(count, settled, key=lambda duel: duel.ts)


def problems(lab: Lab) -> list[str]:
    """A message for each line or recipe that had to be skipped."""
    shapes: dict[str, type[object]] = {
        TASKS: Task, DUELS: Duel, PICKS: Pick, CONSENT_FILE: Consent, ROUNDS_FILE: Round, ledger.FILE: _Spent,
    }  # fmt: skip
    adverse = read_adverse(lab.vault)
    files: list[Lines[Any]] = [read_recipes(lab), adverse, *(lab.lines(*it) for it in shapes.items())]
    found = [problem for file in files for problem in file.problems]
    found += [
        f"{lab.vault.arena / ADVERSE_FILE} has the `ts` {event.ts:.0f}, in seconds. Give milliseconds."
        for event in adverse.records
        if event.ts < _EARLIEST_MS
    ]
    more = len(found) - MOST_PROBLEMS
    return found[:MOST_PROBLEMS] + ([f"{more:,} more lines were skipped."] if more > 0 else [])


def _table(survey: Survey, drawn: Policy, league: League, tasks: int) -> LeagueTable:
    standings, rows = survey.standings, []
    for recipe, strength in standings.strengths(league).items():
        if (record := standings.evidence.record(league, recipe)).games:
            usd, ms = survey.prices.get(recipe, (None, None))
            rows.append(Row(recipe, *record, round(strength, 3), usd, ms))
    rows.sort(key=lambda row: -row.strength)
    return LeagueTable(league, tasks, standings.evidence.games(league), drawn.route_for(league), rows)


def _spend_by_recipe(lab: Lab, month: str) -> dict[str, float]:
    totals: defaultdict[str, float] = defaultdict(float)
    since = policy.month_start_ms(month)
    for line in lab.lines(ledger.FILE, _Spent).records:
        if line.ts >= since:
            totals[line.recipe or "other"] += line.usd
    return {recipe: round(totals[recipe], 9) for recipe in sorted(totals, key=lambda it: -totals[it])}


def _savings(survey: Survey, drawn: Policy, sizes: Counter[League]) -> Savings | None:
    prices = {it: price.usd for it, price in survey.prices.items() if it in survey.recipes}
    dearest = max((it for it in prices if survey.recipes[it].active), key=prices.__getitem__, default=None)
    tasks, routed_usd, baseline_usd = 0, 0.0, 0.0
    for league, size in sizes.items():
        if dearest and (route := drawn.route_for(league)) and route.recipe in prices:
            tasks += size
            routed_usd += size * prices[route.recipe]
            baseline_usd += (
                size * prices[dearest if dearest in survey.field.allowed(league.domain) else route.recipe]
            )
    if not (dearest and baseline_usd):
        return None
    return Savings(dearest, baseline_usd / tasks, routed_usd / tasks, round(1 - routed_usd / baseline_usd, 3))
