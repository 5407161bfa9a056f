"""Each way out, judged by what the stand-in cloud really received. The router's are in tests/web."""

import threading

import pytest

from glyphlive.errors import BadInput
from glyphlive.lab.lineup import Wanted
from glyphlive.lab.running import Runner
from glyphlive.lab.sentinels import run_sentinels
from glyphlive.lab.tasks import Correction, Filter, NewTask, add_task, correct_tasks
from tests.support.provider import Json, Say
from tests.support.server import until

WORK = [{"name": "work", "folders": ["Work"], "tags": ["work"]}, {"name": "health", "folders": ["Body"]}]
PRIVATE_NOTES = {
    "Body/knee.md": "launch CANARY in a Home Only domain",
    "Loose.md": "launch CANARY unmapped",
    "Body/mixed.md": "#work launch CANARY in two domains",
    "Work/Board/minutes.md": "launch CANARY in a Home Only folder",
    "Work/tagged.md": "---\ntags: [private]\n---\nlaunch CANARY tagged",
    "Work/spaced.md": "--- \ntags:  \n\n  - a \n  - Private \n--- \nlaunch CANARY tagged untidily",
    "Work/listed.md": '---\ntags: [\n  "a",\n  "home-only"\n]\n---\nlaunch CANARY tagged over lines',
    "Work/property.md": "---\nprivate: true\n---\nlaunch CANARY by a property",
    "Work/Deep/Hush/a.md": "launch CANARY in a folder named by its last part",
    "Work/Whole/a.md": "launch CANARY in a folder named in full",
    "Work/Tax/return.md": "launch CANARY under a Home Only word",
    "Work/named.md": "launch CANARY with Ada Quill",
    "Work/sick.md": "launch CANARY, after my chemotherapy",
    "Work/login.md": "launch CANARY password: hunter2-Zx81",
}


@pytest.fixture
def noted(bench):
    folders = ["Work/Board", "hush", str(bench.lab.root / "Work/Whole")]
    bench.settings(domains=WORK, home_folders=folders, home_names=["Ada Quill"])
    for path, text in {**PRIVATE_NOTES, "Work/open.md": "The launch is in May."}.items():
        bench.note(path, text)
    (bench.lab.root / "Work/old.md").write_bytes("launch CANARY, not in UTF-8: Zoë".encode("cp1252"))
    (bench.lab.root / "Work/link.md").symlink_to(bench.lab.root / "Body/knee.md")
    return bench


@pytest.mark.parametrize(
    ("prompt", "fields"),
    [
        ("CANARY", {"domain": "health"}),
        ("CANARY", {"domain": "Real Estate"}),
        ("CANARY", {"domain": "unknown"}),
        ("CANARY", {"domain": ""}),
        ("CANARY", {"domain": "*"}),
        ("CANARY", {"domain": "legal"}),
        ("CANARY", {"domain": "money", "home_only": False}),
        ("CANARY", {"home_only": True}),
        ("CANARY for ada  quill", {"home_only": False}),
        ("CANARY: tell my manager about my diabetes diagnosis", {}),
        ("CANARY", {"expected": "Refinance the mortgage"}),
    ],
)
async def test_a_private_task_reaches_no_cloud_contestant_or_judge(bench, prompt, fields):
    bench.recipes("cheap", "dear", "small", "large", "judge")
    defaults = ["health", "money", "real-estate"]
    bench.settings(judge="judge", home_names=["Ada Quill"], home_only=[*defaults, "legal"])
    bench.tasks(prompt, **{"expected": "Something", **fields})
    plan, status = await bench.run()
    assert not plan.prompts
    assert status.outcomes == {"pending": 1}
    assert "CANARY" in bench.sent(bench.local)
    assert not bench.cloud.requests


@pytest.mark.parametrize("word", [Correction(domain="work"), Correction(home_only=False)])
async def test_with_no_local_pair_an_unknown_task_waits_for_the_users_word(bench, word):
    bench.recipes("cheap", "dear", "small")
    bench.tasks("CANARY", domain="unknown")
    plan, _ = await bench.run()
    assert "wait until two local" in plan.remarks[-1]
    assert not bench.cloud.requests
    correct_tasks(bench.lab, Filter(domain="unknown"), word)
    plan, _ = await bench.run()
    assert [it.prompt for it in plan.prompts] == ["CANARY"]
    assert "CANARY" in bench.sent(bench.cloud)


@pytest.mark.parametrize("name", ["Zoe\u0308 O'Neil", "zoe o’neil", "ZOË\u00a0O'NEIL "])
async def test_a_home_only_name_counts_however_it_is_typed(bench, name):
    bench.recipes("cheap", "dear")
    bench.settings(home_names=[name])
    bench.tasks("Write to Zoë O'Neil")
    await bench.run()
    assert not bench.cloud.requests


async def test_private_notes_are_neither_context_nor_search_results_for_a_cloud(noted):
    noted.recipes(cheap={"context": "domain"}, dear={"tools": "vault"})
    noted.cloud.script("dear", Say(tools=[("search_vault", {"query": "CANARY launch"})]), "Done")
    noted.tasks("Write about the launch")
    plan, _ = await noted.run()
    assert plan.notes == ["Work/open.md"]
    assert noted.sent(noted.cloud).count("The launch is in May") == 2
    results = [it for chat in noted.cloud.chats for it in chat["messages"] if it["role"] != "assistant"]
    assert "CANARY" not in str(results)


async def test_private_notes_do_not_reach_a_cloud_judge_through_a_local_answer(noted):
    noted.recipes(small={"context": "domain"}, large={"tools": "vault"}, judge={"active": False})
    noted.settings(judge="judge")
    noted.local.script("small", lambda body: f"I read: {body['messages']}")
    search = Say(tools=[("search_vault", {"query": "launch"})])
    noted.local.script("large", search, lambda body: f"I found: {body['messages']}")
    noted.tasks("Write about the launch", expected="May")
    plan, _ = await noted.run()
    assert (len(plan.prompts), plan.notes) == (1, ["Work/open.md"])
    assert "The launch is in May" in noted.sent(noted.cloud)
    assert "CANARY" not in noted.sent(noted.cloud)


async def test_a_note_written_after_the_consent_is_not_sent(noted):
    noted.recipes("cheap", dear={"context": "domain"})
    noted.tasks("Write about the launch")
    async with noted.session() as session:
        runner = Runner(session)
        plan = await runner.plan(Wanted())
        noted.note("Work/new.md", "launch CANARY")
        runner.start(plan.id, confirmed=True)
        await runner.wait()
    assert "The launch is in May" in noted.sent(noted.cloud)
    assert "CANARY" not in noted.sent(noted.cloud)


async def test_a_private_task_is_given_private_notes_at_home(noted):
    noted.recipes("small", large={"context": "domain"}, dear={"context": "domain"})
    noted.tasks("How is my knee?", domain="health")
    await noted.run()
    assert "CANARY in a Home Only domain" in noted.sent(noted.local)
    assert not noted.cloud.requests


async def test_web_search_is_asked_for_only_with_tasks_that_may_leave(bench):
    searching = {"preset": "openrouter", "prices": {"m": (1, 1)}}
    bench.configure(bench.cloud.toml("web", **searching) + bench.local.toml("near", local=True, **searching))
    bench.recipes(
        "small",
        far={"cli": "web", "model": "m", "tools": "web"},
        near={"cli": "near", "model": "m", "tools": "web"},
    )
    bench.tasks("CANARY", domain="health")
    bench.tasks("Write a memo")
    await bench.run()
    assert all(chat["plugins"] for chat in bench.cloud.chats)
    assert "memo" in bench.sent(bench.cloud)
    assert "CANARY" not in bench.sent(bench.cloud)
    assert "CANARY" in bench.sent(bench.local)
    assert "plugins" not in bench.sent(bench.local)


async def test_a_local_server_that_forwards_to_a_cloud_is_a_cloud(bench):
    bench.configure(bench.cloud.toml("relay", preset="ollama"))
    bench.cloud.routes["/api/show"] = Json({"remote_host": "https://cloud.invalid"})
    bench.recipes("small", renamed={"cli": "relay"}, tagged={"cli": "relay", "model": "big:cloud"})
    bench.tasks("CANARY", domain="health")
    bench.tasks("Write a memo")
    plan, _ = await bench.run()
    assert plan.cloud == ["relay/big:cloud", "relay/renamed"]
    assert "memo" in bench.sent(bench.cloud)
    assert "CANARY" not in bench.sent(bench.cloud)
    routes = bench.lab.vault.read_json("policy.json", dict)["routes"]
    assert {it["recipe"] for it in routes if it["domain"] == "health"} == {"small"}


async def test_a_base_url_cannot_pass_a_cloud_off_as_a_local_provider(bench):
    bench.recipes("small", disguised={"cli": "home", "baseUrl": bench.cloud.url})
    bench.tasks("CANARY", domain="health")
    assert not (await bench.run())[0].bookings
    assert not bench.cloud.requests


async def test_marking_a_task_during_a_run_holds_it_back(bench):
    bench.recipes("cheap", "small")
    bench.tasks("Write one memo", "Write another memo")
    bench.local.script("small", Say("Wait", hold=(go_on := threading.Event())))
    async with bench.session() as session:
        runner = Runner(session)
        runner.start((await runner.plan(Wanted())).id, confirmed=True, at_once=1)
        await until(lambda: bench.cloud.chats)
        correct_tasks(bench.lab, Filter(domain="work"), Correction(home_only=True))
        go_on.set()
        await runner.wait()
    assert (len(bench.cloud.chats), runner.status.outcomes["skipped"]) == (1, 1)


async def test_a_damaged_correction_keeps_its_task_home(bench):
    bench.recipes("cheap", "dear")
    [task] = bench.tasks("CANARY")
    with (bench.arena / "tasks.jsonl").open("a") as file:
        file.write(f'{{"id": "{task.id}", "home_only": True}}\n')
    await bench.run()
    assert not bench.cloud.requests


@pytest.mark.parametrize(
    "text", ['{"home_only": ["work"', '{"home_name": ["CANARY"]}', '{"Home_Only": ["work"]}']
)
async def test_rules_that_cannot_be_read_stop_everything(bench, text):
    bench.recipes("cheap", "dear")
    bench.tasks("CANARY")
    (bench.arena / "config.json").write_text(text)
    with pytest.raises(BadInput, match=r"config\.json"):
        await bench.run()
    assert not bench.cloud.requests


async def test_private_sentinels_and_notes_stay_home(noted):
    noted.recipes(cheap={"context": "domain"}, small={})
    add_task(noted.lab, NewTask("CANARY dose?", domain="health", check="number:2", sentinel=True))
    add_task(noted.lab, NewTask("When is the launch?", domain="work", check="keywords:May", sentinel=True))
    async with noted.session() as session:
        await run_sentinels(session)
    assert "When is the launch" in noted.sent(noted.cloud)
    assert "CANARY dose" in noted.sent(noted.local)
    assert "CANARY" not in noted.sent(noted.cloud)
    assert "is in May" not in noted.sent(noted.cloud)
