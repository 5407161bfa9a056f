"""Builds a vault of made-up notes, tasks and duels, to explore with no key. No model is called."""

import itertools
import random
import tomllib
from collections.abc import Iterator
from importlib.resources import files

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from glyphlive.disk import replace_file
from glyphlive.errors import Conflict
from glyphlive.lab import policy, settings
from glyphlive.lab.files import DUELS, PICKS, TASKS, Fields, Lab
from glyphlive.lab.mapping import mapped
from glyphlive.lab.notes import read_notes
from glyphlive.lab.recipes import save_recipes
from glyphlive.lab.records import Duel, Kind, Pick, Side, Task, Weight, Winner, task_id
from glyphlive.lab.setup import read_setup, save_setup
from glyphlive.models import ledger
from glyphlive.models.rules import ADVERSE_FILE, AdverseEvent
from glyphlive.vault import DAY_MS, now_ms

WAITING_PICKS = 20
_SEED = 9


class _League(Struct):
    domain: str
    kind: Kind
    weight: Weight
    skill: dict[str, float]
    prompts: list[str]
    subjects: list[str]
    good: str
    poor: str


class _Material(Struct):
    notes: dict[str, str]
    recipes: list[Fields]
    leagues: list[_League]


def build_demo(lab: Lab) -> None:
    """Leaves a demo that is there already as it is. Raises Conflict for a folder that holds anything else."""
    if lab.settings().demo:
        return
    if any(path.is_file() and path.name != ".lock" for path in lab.root.rglob("*")):
        raise Conflict(
            f"{lab.root} is in use, and made-up data must not mix with yours. Name an empty --vault."
        )
    text = files(__package__).joinpath("demo.toml").read_text(encoding="utf-8")
    material = msgspec.convert(tomllib.loads(text), _Material)
    with lab.vault.lock():
        lab.write_json(settings.FILE, {"demo": True})
        for path, note in {**material.notes, "README.md": policy.DEMO_NOTICE}.items():
            replace_file(lab.root / path, f"{note}\n\n(Made up, for the demo.)\n".encode())
        save_setup(lab, mapped(read_setup(lab), read_notes(lab.root)))
        save_recipes(
            lab, [{k: v for k, v in it.items() if k not in ("usd", "ms")} for it in material.recipes]
        )
        _write_history(lab, material, random.Random(_SEED))
        policy.rebuild(lab)


def _write_history(lab: Lab, material: _Material, rng: random.Random) -> None:
    played = list(_played(material, rng))
    rng.shuffle(played)
    now, duels, picks = now_ms(), list[Duel](), list[Pick]()
    waiting = {duel.id for duel, winner in [it for it in played if it[1] != "tie"][-WAITING_PICKS:]}
    for number, (duel, winner) in enumerate(played):
        duel = replace(duel, ts=now - (len(played) - number) * 60_000)
        if winner == "tie":
            duel = replace(duel, outcome="tie", decided_by="agree", why="The answers say the same thing.")
        elif duel.id not in waiting:
            duel = replace(duel, outcome=winner, decided_by="pick")
            picks.append(Pick(duel.ts, duel.id, winner, rng.choice("ab"), rng.randrange(1_200, 4_000)))
        duels.append(duel)
    charges = [
        {"ts": duel.ts, "usd": side.cost_usd, "recipe": side.recipe, "model": side.model}
        for duel in duels
        for side in (duel.a, duel.b)
        if side.cost_usd
    ]
    event = AdverseEvent(
        ts=now - 3 * DAY_MS,
        model="made-up-swift",
        domain="travel",
        severity="severe",
        kind="hallucination",
        what="made up: it described a night train that does not exist",
        source="demo",
    )
    lab.vault.append(TASKS, *{duel.task.id: duel.task for duel in duels}.values())
    lab.vault.append(DUELS, *duels)
    lab.vault.append(PICKS, *picks)
    lab.vault.append(ledger.FILE, *charges)
    lab.vault.append(ADVERSE_FILE, event)


def _played(material: _Material, rng: random.Random) -> Iterator[tuple[Duel, Winner]]:
    recipes = {recipe["id"]: recipe for recipe in material.recipes}

    def side(recipe: str, reply: str) -> Side:
        scale, known = rng.uniform(0.7, 1.3), recipes[recipe]
        usd, ms = round(known["usd"] * scale, 6), round(known["ms"] * scale)
        return Side(recipe=recipe, model=known["model"], ok=True, reply=reply, ms=ms, cost_usd=usd)

    for league in material.leagues:
        for template, subject in itertools.product(league.prompts, league.subjects):
            prompt = template.format(subject)
            task = Task(
                id=task_id(prompt),
                source="ghost",
                origin="demo",
                domain=league.domain,
                kind=league.kind,
                weight=league.weight,
                prompt=prompt,
                corrected=True,
            )
            good = {recipe: rng.random() < skill for recipe, skill in league.skill.items()}
            for a, b in itertools.combinations(good, 2):
                one, other = (
                    side(it, (league.good if good[it] else league.poor).format(subject)) for it in (a, b)
                )
                duel = Duel(
                    id=f"{rng.getrandbits(48):012x}",
                    ts=0,
                    task=task,
                    league=task.league,
                    a=one,
                    b=other,
                    outcome="pending",
                    decided_by="none",
                )
                yield duel, "tie" if good[a] == good[b] else "a" if good[a] else "b"
