"""policy.json and its readable twin, rebuilt from the vault's files with no model call."""

import re
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from importlib.metadata import version
from typing import Any

import msgspec

from glyphlive.errors import BadInput, Conflict
from glyphlive.lab import recipes, settings
from glyphlive.lab.files import Fields, Lab
from glyphlive.lab.journal import Version
from glyphlive.lab.records import Budget, League, Policy, Route, Suspended
from glyphlive.lab.routes import draw_routes
from glyphlive.lab.survey import Survey
from glyphlive.models.ledger import Ledger
from glyphlive.models.rules import ADVERSE_FILE, suspensions
from glyphlive.vault import Vault, now_ms

FILE = "policy.json"
SCHEMA = "glyph-arena/policy@1"
DEMO_NOTICE = "This is the demo vault. Every task, model, answer and figure in it is made up."

_BINDING_FILES = (recipes.FILE, settings.FILE, ADVERSE_FILE)
_ROUTE_FIELDS = set(Route.__struct_fields__)
_GENERATOR = f"glyphlive {version('glyphlive')}"


def iso(ms: float) -> str:
    return datetime.fromtimestamp(ms / 1000, UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def month_start_ms(month: str) -> float:
    return datetime.fromisoformat(f"{month}-01T00:00Z").timestamp() * 1000


def refuse_demo(lab: Lab) -> None:
    if lab.settings().demo:
        raise Conflict("The demo vault's models are made up, so none can be called. Use a vault of your own.")


def draw_policy(lab: Lab, survey: Survey) -> Policy:
    field, spend = survey.field, Ledger(lab.vault, lab.cap_usd).spend()
    stamp = iso(field.now_ms)
    return Policy(
        schema=SCHEMA,
        generated_at=stamp,
        generator=_GENERATOR + (" (made-up demo data)" if survey.settings.demo else ""),
        routes=draw_routes(survey.standings, field, stamp),
        suspended=[
            Suspended(it.model, it.domain, iso(it.until), it.why)
            for it in suspensions(field.events, field.now_ms)
        ],
        home_only=field.rules.domains,
        budget=Budget(spend.month, spend.cap_usd, spend.spent_usd),
        unblinding=survey.unblinding(),
    )


def rebuild(lab: Lab) -> Policy:
    """Holds the lock while it draws, so that a slower process cannot overwrite a newer policy."""
    if lab.duels():  # the slow first reading is done outside the lock, which the spend ledger shares
        lab.tasks(removed=True)
    with lab.vault.lock():
        survey = Survey(lab)
        policy = draw_policy(lab, survey)
        lab.write_json(FILE, _keeping_unknown_fields(lab, policy))
        lab.vault.write_atomic("policy.md", _markdown(policy, survey).encode())
    return policy


def in_force(lab: Lab) -> Policy:
    """The written policy, unless it is damaged or older than a rule, or a suspension in it has ended."""
    if lab.version(FILE)[0] > max(lab.version(name)[0] for name in _BINDING_FILES):
        with suppress(BadInput):
            policy = _written(lab.vault, lab.version(FILE))
            if policy and all(suspension.until > iso(now_ms()) for suspension in policy.suspended):
                return policy
    return rebuild(lab)


@lru_cache(maxsize=1)
def _written(vault: Vault, _version: Version) -> Policy | None:
    return vault.read_json(FILE, Policy)


def folded(policy: Policy) -> list[tuple[str, Route]]:
    """For reading: each finding once, with the tasks that it covers. A league and the pools above it often
    rest on the very same duels, and Home Only domains with no duels all follow one route."""
    alike: defaultdict[object, list[Route]] = defaultdict(list)
    for route in policy.routes:
        alike[route.recipe, route.verdict, route.games, route.why].append(route)
    findings = []
    for routes in alike.values():
        pools = {pool for route in routes for pool in route.league.lookup_order()[1:]} - {League()}
        findings.append((", ".join(str(it.league) for it in routes if it.league not in pools), routes[0]))
    return findings


class _Earlier(msgspec.Struct):
    routes: list[Fields] = []


def _keeping_unknown_fields(lab: Lab, policy: Policy) -> Fields:
    fresh: Fields = msgspec.to_builtins(policy)
    try:
        earlier = lab.vault.read_json(FILE, dict[str, Any]) or {}
        routes = {_league_of(route): route for route in msgspec.convert(earlier, _Earlier).routes}
    except (BadInput, msgspec.ValidationError):
        return fresh
    for route in fresh["routes"]:
        route |= {k: v for k, v in routes.get(_league_of(route), {}).items() if k not in _ROUTE_FIELDS}
    return fresh | {key: value for key, value in earlier.items() if key not in fresh}


def _league_of(route: Fields) -> str:
    return str([route.get(part) for part in ("domain", "kind", "weight")])


def _markdown(policy: Policy, survey: Survey) -> str:
    judged = sum(duel.decided_by == "judge" for duel in survey.duels.values())
    lines = [
        "# Routing policy\n",
        *([f"> {DEMO_NOTICE}\n"] if survey.settings.demo else []),
        f"Written by {policy.generator} at {policy.generated_at}. Edits here are lost at the next rebuild.\n",
        "| Tasks | Recipe | Verdict | Duels | Why |\n|---|---|---|---|---|",
    ]
    for tasks, route in folded(policy):
        name = survey.recipes[route.recipe].name if route.recipe else "none"
        cells = (tasks, name, route.verdict.replace("_", " "), route.games, route.why)
        lines.append(f"| {' | '.join(map(_as_text, cells))} |")
    lines += [
        f"\n- Home Only: {_as_text(', '.join(policy.home_only))}, and any task whose domain is unknown.",
        f"- {policy.budget}",
        f"- {policy.unblinding}",
        *([f"- A judge decided {judged} of the duels; those verdicts are model-labelled."] if judged else []),
        *(f"- {_as_text(suspension)}" for suspension in policy.suspended),
    ]
    return "\n".join(lines) + "\n"


def _as_text(value: object) -> str:
    return re.sub(r"[\\|<>\[\]*_]", r"\\\g<0>", " ".join(str(value).split()))
