"""Files edited by hand, torn by a crash, or written by two processes."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glyphlive.disk import replace_file
from glyphlive.errors import BadInput, Conflict
from glyphlive.lab import policy
from glyphlive.lab.files import DUELS, PICKS
from glyphlive.lab.journal import Journal
from glyphlive.lab.overview import problems
from glyphlive.lab.picks import Picked, pick, undo
from glyphlive.lab.recipes import read_recipes, save_recipes
from glyphlive.lab.records import League, Pick
from glyphlive.lab.tasks import Correction, Filter, NewTask, add_task, correct_tasks, task_page
from glyphlive.vault import parse_lines

PIECES = [b'{"ts":1,"duel":"x","winner":"a"}', b'{"ts":2,"duel":"y",', b'"winner":"b"}', b"\n", b"\r\n", b"?"]


@given(st.lists(st.tuples(st.integers(0, 200), st.lists(st.sampled_from(PIECES))), max_size=6))
def test_reading_what_was_added_equals_reading_it_all(tmp_path_factory, edits):
    path, data = tmp_path_factory.getbasetemp() / "journal.jsonl", b""
    journal = Journal(path, Pick, "duel")
    for kept, pieces in edits:
        replace_file(path, data := data[:kept] + b"".join(pieces))
        assert journal.read().lines == parse_lines(path, data.split(b"\n"), Pick)


def test_a_torn_line_costs_only_itself_and_is_named(bench):
    bench.recipes("dear", "cheap")
    bench.record("dear", "cheap", "a" * 8)
    path = bench.arena / DUELS
    path.write_bytes(path.read_bytes()[:-40])
    assert policy.rebuild(bench.lab).route_for(League()).games == 7
    bench.record("dear", "cheap", "a")
    assert policy.rebuild(bench.lab).route_for(League()).games == 8
    [problem] = problems(bench.lab)
    assert "duels.jsonl, line 8" in problem


def test_an_event_dated_in_seconds_is_named(bench):
    bench.lab.vault.append("adverse.jsonl", {"ts": 1_800_000_000, "model": "dear", "domain": "*"})
    assert "milliseconds" in problems(bench.lab)[0]


def test_undo_keeps_lines_that_it_cannot_read(bench):
    bench.recipes("dear", "cheap")
    [duel] = bench.record("dear", "cheap", "p")
    (bench.arena / PICKS).write_text("my own remark\n")
    pick(bench.lab, Picked(duel.id, "tie"))
    undo(bench.lab, duel.id)
    assert (bench.arena / PICKS).read_text() == "my own remark\n"


def test_one_faulty_recipe_is_skipped_and_kept(bench):
    bench.recipes("cheap", dear={"prompt": "loud"}, small={"Tools": "Vault + JS", "colour": "red"})
    found = read_recipes(bench.lab)
    assert [(it.id, it.tools) for it in found.records] == [("cheap", "none"), ("small", "vault+js")]
    assert "recipe 2 near line 8" in found.problems[0]
    save_recipes(bench.lab, [{"id": "small", "active": False}])
    entries = bench.lab.vault.read_json("recipes.json", list)
    assert (entries[1]["prompt"], entries[2]["colour"]) == ("loud", "red")


def test_recipes_that_are_not_json_are_named_by_line_and_never_overwritten(bench):
    bench.lab.vault.write_atomic("recipes.json", text := b'[\n{"id": "a"},\n{id}]')
    with pytest.raises(BadInput, match="line 3"):
        save_recipes(bench.lab, [{"id": "b", "cli": "home", "model": "b"}])
    assert (bench.arena / "recipes.json").read_bytes() == text


def test_a_damaged_policy_is_rebuilt(bench):
    bench.recipes("dear", "cheap")
    (bench.arena / "policy.json").write_text('{"routes": [')
    assert policy.in_force(bench.lab).route_for(League()).recipe == "dear"


def test_tasks_are_added_corrected_in_bulk_and_removed(bench):
    add_task(bench.lab, NewTask("Write a memo", domain="Work"))
    with pytest.raises(Conflict):
        add_task(bench.lab, NewTask(" Write a  memo"))
    bench.tasks("A sonnet", "Another sonnet", domain="unknown")
    assert [it.stays_home for it in task_page(bench.lab, Filter(), 0, 2).tasks] == [
        None,
        "its domain is not known",
    ]
    assert correct_tasks(bench.lab, Filter(text="SONNET"), Correction(domain="poems", weight="heavy")) == 2
    correct_tasks(bench.lab, Filter(text="another"), Correction(remove=True))
    assert [str(it.league) for it in bench.lab.tasks().values()] == [
        "work / drafting / light",
        "poems / drafting / heavy",
    ]


def test_two_processes_pick_each_duel_once(bench):
    bench.recipes("dear", "cheap")
    duels = [it.id for it in bench.record("dear", "cheap", "p" * 20)]
    with ThreadPoolExecutor() as pool:
        assert len([*pool.map(lambda key: bench.cli("pick", keys=key * 20), "12")]) == 2
    assert sorted(it["duel"] for it in bench.lines(PICKS)) == sorted(duels)
    assert policy.in_force(bench.lab).route_for(League()).games == 20
