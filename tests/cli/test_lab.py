"""`glyphlive lab`, as real processes."""

import json
import os
import pty
import re
import select
import subprocess
import threading

import pytest

from tests.support.lab import lab_bench
from tests.support.provider import Say
from tests.support.server import until


@pytest.fixture
def bench(tmp_path):
    with lab_bench(tmp_path) as bench:
        yield bench


def test_from_init_to_a_route(bench, tmp_path):
    bench.note("Work/plan.md", "The plan")
    assert "cloud/dear" in bench.cli("init").stdout
    rows = "".join(f"Write to my team about item {it} [b],work,keywords:dear\n" for it in range(8))
    (tmp_path / "tasks.csv").write_text(f"prompt,domain,check\n{rows}")
    bench.cli("import", tmp_path / "tasks.csv")
    assert len({it["prompt"] for it in json.loads(bench.cli("tasks", "--json").stdout)}) == 8

    shown = bench.cli("run", "--dry-run").stdout
    assert "Write to my team about item 7 [b]" in shown
    assert "Cost: about $" in shown
    assert "Nothing was sent" in bench.cli("run", status=1).stderr
    assert not bench.cloud.chats
    assert "8 decided by a check" in bench.cli("run", keys="y\n").stdout
    assert "dear beat cheap 8–0" in bench.cli("route", "Write to my team", "--domain", "work").stdout
    assert "Suspended" in bench.cli("flag", "dear", "--domain", "work", "--severity", "severe").stdout
    assert "Suspended" not in bench.cli("flag", "cheap", "--domain", "work", "--severity", "minor").stdout
    routes = json.loads(bench.cli("policy", "--json").stdout)["routes"]
    assert {it["recipe"] for it in routes if it["domain"] == "work"} == {"cheap"}


def test_a_run_sends_only_what_its_dry_run_showed_in_full(bench):
    bench.recipes("cheap", "dear")
    bench.tasks(*(f"Memo {'padding ' * 60}ends with {it}." for it in range(40)))
    shown = set(re.findall(r"ends with \d+", bench.cli("run", "--duels", 3, "--dry-run").stdout))
    bench.cli("run", "--duels", 3, "--yes")
    assert len(shown) == 3
    assert set(re.findall(r"ends with \d+", bench.sent(bench.cloud))) == shown


async def test_a_killed_run_is_resumed(bench):
    bench.recipes("small", "large")
    bench.tasks(*(f"Memo {it}" for it in range(30)))
    bench.local.script("large", "Quick", Say("Slow", hold=threading.Event()))
    with subprocess.Popen(bench.command("run", "--duels", 6), stdout=subprocess.DEVNULL) as first:
        await until(bench.lab.duels)
        first.kill()
    bench.local.script("large", "Quick")
    assert "Resuming with 5 duels" in bench.cli("run").stdout
    assert len(bench.lab.duels()) == 6


def test_picking_in_a_terminal_takes_one_key_and_names_come_afterwards(bench):
    bench.recipes(dear={"label": "Dear\x1b[2J"}, cheap={})
    bench.record("dear", "cheap", "ppp")
    ours, theirs = pty.openpty()

    def screen_after(key):
        os.write(ours, key)
        seen = b""
        while b"q quit" not in seen:
            assert select.select([ours], [], [], 60)[0], seen
            seen += os.read(ours, 65_536)
        return seen

    with subprocess.Popen(bench.command("pick"), stdin=theirs, stdout=theirs) as process:
        try:
            assert b"Dear" not in screen_after(b"")
            assert b"Dear[2J" in screen_after(b"\x1b[C")
            assert b"3 waiting" in screen_after(b"u")
            assert b"2 waiting" in screen_after(b"t")
            os.write(ours, b"q")
            assert process.wait(60) == 0
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
    assert [it["winner"] for it in bench.lines("picks.jsonl")] == ["tie"]
