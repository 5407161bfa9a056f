"""What can be checked of the Dockerfile and the systemd unit with no Docker engine and no systemd running."""

import asyncio
import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.support.faults import QUICK
from tests.support.proxies import DEPLOY, edited
from tests.support.server import GLYPHLIVE

DOCKERFILE = (DEPLOY / "Dockerfile").read_text()
UNIT = (DEPLOY / "glyphlive.service").read_text()
UNDER_FILTER = """
import errno, os, sys, pyseccomp as seccomp
rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
for name in sys.argv[1].split():
    if (number := seccomp.resolve_syscall(seccomp.Arch.NATIVE, name)) >= 0:
        rules.add_rule(seccomp.ALLOW, number)
rules.load()
os.execv(sys.argv[2], sys.argv[2:])
"""

needs_systemd = pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed.")


def analyze(*arguments):
    return subprocess.run(["systemd-analyze", "--no-pager", *arguments], capture_output=True, text=True)


def system_calls(names):
    groups = [name for name in names if name.startswith("@")]
    members = re.findall(r"^ +([@\w-]+)$", analyze("syscall-filter", *groups).stdout, re.M) if groups else []
    return {*names, *(system_calls(members) if members else ())}


async def test_the_images_health_check_tells_a_live_server_from_a_dead_one(server, tmp_path):
    command = json.loads(re.search(r"HEALTHCHECK.*\\\n *CMD (.*)", DOCKERFILE)[1])

    def healthy(data):
        environment = {**os.environ, "GLYPHLIVE_DATA": str(data)}
        return subprocess.run(command, env=environment, capture_output=True).returncode == 0

    (tmp_path / "server.json").write_text(json.dumps({"url": f"{server.url}/nothing"}))
    assert await asyncio.to_thread(healthy, server.data)
    assert not await asyncio.to_thread(healthy, tmp_path)


def test_all_that_the_image_copies_exists_and_is_let_in():
    copied = " ".join(re.findall(r"^COPY (?!--from)(.*) \S+$", DOCKERFILE, re.M)).split()
    let_in = (DEPLOY / "Dockerfile.dockerignore").read_text().split()
    assert copied and all((DEPLOY.parent / name).exists() and f"!{name}" in let_in for name in copied)


@needs_systemd
def test_systemd_accepts_the_unit_with_its_drop_in(tmp_path):
    unit = tmp_path / "glyphlive.service"
    unit.write_text(edited(UNIT, {"/opt/glyphlive/bin/glyphlive": sys.executable}))
    (tmp_path / "glyphlive.service.d").mkdir()
    shutil.copy(DEPLOY / "port-22.conf", tmp_path / "glyphlive.service.d")
    verified = analyze("verify", unit)
    assert verified.returncode == 0 and "glyphlive" not in verified.stderr, verified.stderr
    rated = analyze("security", "--offline=true", "--threshold=25", unit)
    assert rated.returncode == 0, rated.stdout


@needs_systemd
def test_the_sandbox_works_under_the_units_system_call_filter(tmp_path):
    allowed = system_calls(" ".join(re.findall(r"^SystemCallFilter=(.*)", UNIT, re.M)).split())
    (tmp_path / "quick.js").write_text(QUICK["script"])
    duel = [*GLYPHLIVE, "duel", "file:quick.js", "file:quick.js", "--json"]
    printed = subprocess.check_output(
        [sys.executable, "-c", UNDER_FILTER, " ".join(allowed), *duel], cwd=tmp_path
    )
    assert "mount" not in allowed
    assert [corner["status"] for corner in json.loads(printed)["corners"].values()] == ["OK", "OK"]
