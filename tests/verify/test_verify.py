import asyncio
import subprocess

import pytest

from glyphlive import house
from glyphlive.datadir import Home
from glyphlive.errors import BadInput
from glyphlive.terminal import rig
from glyphlive.terminal.recorder import Script
from glyphlive.verify import runner, terminals
from glyphlive.verify.checks import Check, Skipped
from glyphlive.verify.runner import verify
from tests.support.server import GLYPHLIVE, blinker


async def test_the_terminal_experiments_pass_and_leave_the_data_folder_alone(tmp_path, monkeypatch):
    # A loaded machine can push a five-second house script past the kill.
    brief = {"aurora": blinker("a", 40, 5)["script"], "lorenz": blinker("b", 40, 5)["script"]}
    monkeypatch.setattr(house, "source", lambda _, name: brief[name])
    reported = []
    findings = await verify(Home.open(tmp_path, None), None, reported.append, terminals.CHECKS)
    assert [finding for finding in findings if finding.outcome != "PASS"] == []
    assert len(findings) == 7 and reported == findings
    assert list(tmp_path.iterdir()) == []


async def test_a_broken_product_fails_and_the_rest_still_runs(tmp_path, monkeypatch):
    async def no_scan(code, workers):
        return Script(code)

    async def crash(trial):
        raise KeyError("a bug")

    async def skip(trial):
        raise Skipped("no browser")

    monkeypatch.setattr(rig, "vet", no_scan)
    monkeypatch.setattr(house, "source", lambda *_: "console.log('x')")
    checks = [*terminals.CHECKS[1:4], Check("crash", crash), Check("skip", skip)]
    findings = await verify(Home.open(tmp_path, None), None, print, checks)
    assert [(finding.outcome, finding.evidence) for finding in findings] == [
        ("FAIL", "the child_process script was OK"),
        ("FAIL", "house/aurora wrote only 3 bytes"),
        ("FAIL", "the two casts hold the same output"),
        ("FAIL", "KeyError: 'a bug'"),
        ("SKIP", "no browser"),
    ]


async def test_an_unknown_provider_is_refused_before_any_experiment(tmp_path):
    with pytest.raises(BadInput, match="no provider 'nobody'"):
        await verify(Home.open(tmp_path, None), "nobody/model", pytest.fail)


def test_without_node_the_command_says_what_to_install_and_fails(tmp_path):
    (tmp_path / "config.toml").write_text('[server]\nchromium = "/nowhere"\n')
    done = subprocess.run(
        [*GLYPHLIVE, "verify", "--data", tmp_path], env={"PATH": tmp_path}, capture_output=True, text=True
    )
    assert done.returncode == 1, done.stderr
    assert "Install Node.js 20" in done.stdout.splitlines()[0]
    assert done.stdout.endswith("0 passed, 7 failed, 3 skipped.\n")


async def test_a_duel_that_outlasts_one_experiment_fails_the_others_that_share_it(tmp_path, monkeypatch):
    async def endless(trial):
        await asyncio.Future()

    monkeypatch.setattr(runner, "CHECK_TIMEOUT_S", 0.01)
    checks = [Check(title, lambda trial: trial.once(endless)) for title in ("first", "second")]
    findings = await verify(Home.open(tmp_path, None), None, lambda _: None, checks)
    assert [finding.outcome for finding in findings] == ["FAIL", "FAIL"]
