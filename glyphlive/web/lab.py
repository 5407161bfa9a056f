"""The JSON routes behind /lab. Each names a job of the lab and its input, and decides nothing."""

from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any, TypeVar

from aiohttp import web
from aiohttp.typedefs import Handler
from msgspec import Meta, Struct
from msgspec.structs import asdict

from glyphlive.lab import adverse, overview, picks, recipes, routing, scout, sentinels, setup, starting, tasks
from glyphlive.lab.importers.background import BackgroundImport
from glyphlive.lab.lineup import Wanted
from glyphlive.lab.policy import DEMO_NOTICE, folded
from glyphlive.lab.running import Progress, Runner
from glyphlive.lab.session import Session
from glyphlive.web.bodies import json_reply, read_json, read_query

Input = TypeVar("Input")
Count = Annotated[int, Meta(ge=1, le=200)]


class Few(Struct):
    count: Count = 20


class TaskQuery(tasks.Filter, frozen=True, kw_only=True):
    offset: Annotated[int, Meta(ge=0)] = 0
    count: Count = 50


class Body(Struct, forbid_unknown_fields=True):
    """A misspelt field must not quietly become its default."""


class Start(Body):
    notes: str | None = None


class Import(Body):
    paths: Annotated[list[Annotated[str, Meta(pattern=r"^[^\x00]+$")]], Meta(min_length=1)]


class Where(tasks.Filter, frozen=True, forbid_unknown_fields=True):
    """Strict, since a misspelt field would select every task."""


class Corrections(Body):
    where: Where
    change: tasks.Correction


class Go(Body):
    plan: str
    confirmed: bool = False


class Undo(Body):
    duel: str | None = None


class Question(Body):
    prompt: str


class Switch(Body):
    on: bool


class Search(Body):
    web: bool


class Challenger(Body):
    model: str


def routes(session: Session, runner: Runner) -> list[web.RouteDef]:
    """The caller puts them behind the presenter's token."""
    do, change, importing = session.do, session.change, BackgroundImport(session)

    async def glance() -> dict[str, object]:
        state = await do(overview.overview)
        notice = DEMO_NOTICE if state.demo else None
        return asdict(state) | {"findings": folded(state.policy), "notice": notice}

    async def run_state() -> Progress:
        return runner.status

    async def start_run(go: Go) -> Progress:
        runner.start(go.plan, go.confirmed)
        return runner.status

    async def delete_recipe(request: web.Request) -> web.Response:
        await change(recipes.delete_recipe, request.match_info["id"])
        return web.Response(status=204)

    table: dict[str, Handler] = {
        "GET /overview": _bare(glance),
        "GET /duels": _taking(Few, lambda it: do(overview.recent_duels, it.count)),
        "POST /init": _taking(Start, lambda it: starting.init(session, it.notes)),
        "GET /setup": _bare(partial(do, setup.read_setup)),
        "PUT /setup": _taking(setup.Setup, lambda it: change(setup.save_setup, it)),
        "PUT /recipes": _taking(list[dict[str, Any]], lambda it: change(recipes.save_recipes, it)),
        "DELETE /recipes/{id}": delete_recipe,
        "POST /import": _taking(Import, lambda it: importing.run([*map(Path, it.paths)])),
        "GET /import": _bare(importing.state),
        "GET /tasks": _taking(TaskQuery, lambda it: do(tasks.task_page, it, it.offset, it.count)),
        "POST /tasks": _taking(tasks.NewTask, lambda it: do(tasks.add_task, it)),
        "POST /corrections": _taking(
            Corrections, lambda it: change(tasks.correct_tasks, it.where, it.change)
        ),
        "POST /plan": _taking(Wanted, runner.plan),
        "POST /run": _taking(Go, start_run),
        "GET /run": _bare(run_state),
        "DELETE /run": _bare(runner.cancel),
        "GET /picks": _taking(Few, lambda it: do(picks.next_pairs, it.count)),
        "POST /picks": _taking(picks.Picked, lambda it: do(picks.pick, it)),
        "POST /undo": _taking(Undo, lambda it: do(picks.undo, it.duel)),
        "POST /route": _taking(Question, lambda it: do(routing.explain, it.prompt)),
        "POST /flags": _taking(adverse.Flag, lambda it: do(adverse.flag, it)),
        "POST /lifts": _taking(adverse.Lift, lambda it: do(adverse.lift, it)),
        "PUT /sentinels": _taking(Switch, lambda it: do(setup.switch_sentinels, it.on)),
        "POST /sentinels": _bare(partial(sentinels.run_sentinels, session, force=True)),
        "POST /scout": _taking(Search, lambda it: scout.scout(session, it.web)),
        "POST /challengers": _taking(Challenger, lambda it: change(scout.add_challenger, it.model)),
    }
    return [web.route(key.split()[0], f"/api/lab{key.split()[1]}", handler) for key, handler in table.items()]


def _bare(job: Callable[[], Awaitable[object]]) -> Handler:
    async def handle(_: web.Request) -> web.Response:
        return json_reply(await job())

    return handle


def _taking(shape: type[Input], job: Callable[[Input], Awaitable[object]]) -> Handler:
    """The input is the query of a GET, and the body of anything else."""

    async def handle(request: web.Request) -> web.Response:
        given = read_query(request, shape) if request.method == "GET" else await read_json(request, shape)
        return json_reply(await job(given))

    return handle
