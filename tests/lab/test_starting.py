"""`init` and the demo."""

import pytest

from glyphlive.errors import Conflict, NotFound
from glyphlive.lab.demo import build_demo
from glyphlive.lab.overview import overview
from glyphlive.lab.policy import DEMO_NOTICE
from glyphlive.lab.recipes import save_recipes
from glyphlive.lab.starting import init
from tests.support.provider import Json


async def started(bench, notes=None):
    async with bench.session() as session:
        return await init(session, notes)


async def test_folders_and_tags_become_domains_and_the_doubtful_stay_home(bench):
    folders = (
        "01 - Work",
        "Projects/Boat Build",
        "3D Printing",
        "Finances",
        "Therapy",
        "Journal",
        "Inbox",
        "2026",
    )
    for folder in (*folders, ".obsidian"):
        bench.note(f"{folder}/note.md", "#todo")
    bench.note("a.md", "#chess #work #once")
    bench.note("b.md", "---\ntags:\n  - chess\n  - medical\n---")
    setup = (done := await started(bench)).setup
    assert {it.name: it.folders + it.tags for it in setup.settings.domains} == {
        "work": ["01 - Work", "work"],
        "boat-build": ["Projects/Boat Build"],
        "3d-printing": ["3D Printing"],
        "money": ["Finances"],
        "health": ["Therapy", "medical"],
        "chess": ["chess"],
    }
    assert (setup.home_only.folders, done.notes, done.unmapped) == (["Journal"], 10, 3)


async def test_recipes_come_from_the_providers_and_a_second_init_changes_nothing(bench, tmp_path):
    bench.local.routes["/v1/models"] = Json({"data": [{"id": "text-embed"}, {"id": "small"}]})
    (tmp_path / "notes/Work").mkdir(parents=True)
    (tmp_path / "notes/Work/a.md").write_text("A note")
    done = await started(bench, str(tmp_path / "notes"))
    assert [it.id for it in done.added] == ["small", "small-concise-notes", "cheap", "dear"]
    assert not bench.cloud.chats + bench.local.chats
    save_recipes(bench.lab, [{"id": "dear", "prompt": "expert", "colour": "red"}])
    bench.settings(studio=True)
    before = [bench.lab.vault.read_json(name, object) for name in ("recipes.json", "config.json")]
    assert (await started(bench)).notes == 1
    assert [bench.lab.vault.read_json(name, object) for name in ("recipes.json", "config.json")] == before


async def test_a_missing_folder_is_named(bench, tmp_path):
    with pytest.raises(NotFound, match="absent"):
        await started(bench, str(tmp_path / "absent"))


async def test_the_demo_is_labelled_shows_every_verdict_and_calls_nothing(bench):
    build_demo(bench.lab)
    build_demo(bench.lab)
    seen = overview(bench.lab)
    assert {it.verdict for it in seen.policy.routes} == {
        "best",
        "equivalent_cheaper",
        "home_only",
        "provisional",
    }
    assert (seen.demo, seen.pending, seen.problems) == (True, 20, [])
    assert seen.savings.share > 0
    assert DEMO_NOTICE in (bench.arena / "policy.md").read_text()
    with pytest.raises(Conflict, match="made up"):
        await bench.run()


def test_the_demo_never_mixes_with_real_files(bench):
    bench.note("mine.md", "Mine")
    with pytest.raises(Conflict):
        build_demo(bench.lab)
    assert [it.name for it in bench.lab.root.iterdir()] == ["mine.md"]
