"""A vault with a stand-in cloud and a stand-in local server, so that tests can see what each was sent."""

import json
import subprocess
import sys
from contextlib import asynccontextmanager, contextmanager

import msgspec

from glyphlive.app.origin import open_gate
from glyphlive.datadir import Home
from glyphlive.lab.files import DUELS, TASKS, Lab
from glyphlive.lab.lineup import Wanted
from glyphlive.lab.records import Duel, Side, Task, task_id
from glyphlive.lab.running import Runner
from glyphlive.lab.session import Session
from glyphlive.vault import now_ms
from tests.support.provider import Json, StandIn

PRICES = {"cheap": (0.1, 0.4), "dear": (5, 20), "judge": (1, 4)}
RECIPES = {"cheap": "cloud", "dear": "cloud", "judge": "cloud", "small": "home", "large": "home"}


def fenced_presets(stand_in):
    """TOML that points each preset that `init` or `scout` would ask at a stand-in, which lists nothing."""
    root, names = stand_in.url.removesuffix("/v1"), ("ollama", "lmstudio", "llamacpp", "vllm", "openrouter")
    for name in names:
        stand_in.routes.setdefault(f"/{name}/v1/models", Json({"data": []}))
    return "".join(f'[providers.{name}]\nbase_url = "{root}/{name}/v1"\n' for name in names)


class Bench:
    """`cloud` serves the models cheap, dear and judge; `local` serves small and large."""

    def __init__(self, folder, cloud, local):
        self.cloud, self.local, self.data = cloud, local, folder / "data"
        self.data.mkdir()
        cloud.default = local.default = lambda body: f"An answer from {body['model']}."
        self.configure()

    def configure(self, extra="", cap_usd=10):
        self.toml = (
            f"[budget]\nmonthly_cap_usd = {cap_usd}\n{fenced_presets(self.local)}"
            f"{self.cloud.toml('cloud', prices=PRICES)}{self.local.toml('home', local=True)}{extra}"
        )
        (self.data / "config.toml").write_text(self.toml)
        self.home = Home.open(self.data, None)
        self.lab = Lab.open(self.home)
        self.arena = self.lab.vault.arena

    def recipes(self, *ids, **changes):
        """Recipes named after their models. A keyword gives further fields for one of them."""
        entries = [
            {"id": it, "cli": RECIPES.get(it), "model": it, **changes.get(it, {})} for it in (*ids, *changes)
        ]
        self.lab.write_json("recipes.json", entries)

    def settings(self, **fields):
        self.lab.write_json("config.json", (self.lab.vault.read_json("config.json", dict) or {}) | fields)

    def note(self, path, text):
        (self.lab.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.lab.root / path).write_text(text)

    def tasks(self, *prompts, **fields):
        tasks = [task(prompt, **fields) for prompt in prompts]
        self.lab.vault.append(TASKS, *tasks)
        return tasks

    def record(self, a, b, outcomes, *, cost_usd=(0.01, 0.001), **fields):
        """Writes a duel for each letter of `outcomes`: a, b, t(ie) or p(ending)."""
        first = len(self.lab.duels())
        duels = [duel(first + at, a, b, letter, cost_usd, **fields) for at, letter in enumerate(outcomes)]
        self.lab.vault.append(DUELS, *duels)
        return duels

    def lines(self, name):
        return [json.loads(line) for line in (self.arena / name).read_text().splitlines()]

    def sent(self, stand_in):
        """All that a stand-in has received, as one text."""
        return json.dumps([(it.path, it.query, it.body) for it in stand_in.requests], ensure_ascii=False)

    @asynccontextmanager
    async def session(self):
        async with open_gate(self.home) as gate:
            yield Session(self.home, gate)

    async def run(self, **wanted):
        """Plans, confirms and holds a run. Returns its plan and its final status."""
        async with self.session() as session:
            runner = Runner(session)
            plan = await runner.plan(Wanted(**wanted))
            runner.start(plan.id, confirmed=True)
            await runner.wait()
            return plan, runner.status

    def command(self, *arguments):
        return [sys.executable, "-m", "glyphlive", "lab", *map(str, arguments), "--data", str(self.data)]

    def cli(self, *arguments, keys="", status=0):
        done = subprocess.run(
            self.command(*arguments), input=keys, capture_output=True, text=True, check=False
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done


@contextmanager
def lab_bench(folder):
    with StandIn() as cloud, StandIn() as local:
        yield Bench(folder, cloud, local)


def task(prompt, **fields):
    usual = {
        "id": task_id(prompt),
        "source": "ghost",
        "domain": "work",
        "kind": "drafting",
        "weight": "light",
    }
    return msgspec.convert({**usual, "prompt": prompt, **fields}, Task)


def duel(number, a, b, letter, cost_usd=(0.01, 0.001), **fields):
    asked, outcome = task(f"Task number {number}", **fields), {"t": "tie", "p": "pending"}.get(letter, letter)
    one, other = (
        Side(recipe=it, ok=True, reply=f"Answer {side} to {number}", ms=100, cost_usd=usd)
        for it, side, usd in zip((a, b), "ab", cost_usd, strict=True)
    )
    decided_by = "none" if outcome == "pending" else "check"
    return Duel(
        id=f"d{number}",
        ts=now_ms(),
        task=asked,
        league=asked.league,
        a=one,
        b=other,
        outcome=outcome,
        decided_by=decided_by,
    )
