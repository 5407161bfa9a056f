"""Prices, the ledger and the cap."""

import asyncio
import json
import subprocess
import sys
import threading
import time

import pytest
from pytest import approx

from glyphlive.errors import OverBudget, Refused
from glyphlive.models import ledger
from glyphlive.models.calls import CallFailed
from glyphlive.models.ledger import Ledger
from glyphlive.vault import Vault
from tests.support.provider import USAGE, Fail, Json, Raw, Say, call, delta, gate_for

COST = (100 * 1 + 50 * 10) / 1e6


def lines(gate):
    return [json.loads(line) for line in (gate.vault.arena / "spend.jsonl").read_text().splitlines()]


def capped(provider, cap_usd):
    """A call of 1,000 tokens to mock/m reserves one dollar."""
    toml = provider.toml(prices={"m": (0, 1000)}) + provider.toml("home", local=True)
    return f"{toml}[budget]\nmonthly_cap_usd = {cap_usd}\n"


async def test_the_worst_case_is_on_the_disk_before_the_call_and_then_settled(gate, provider):
    on_arrival = []
    provider.default = lambda _: on_arrival.extend(lines(gate)) or Say("ok")
    answer = await gate.ask(call(recipe="r1"))
    reserved, settled = lines(gate)
    assert on_arrival == [reserved]
    assert reserved["usd"] == await gate.worst_case_usd(call()) > 1000 * 10 / 1e6
    assert (reserved["id"], reserved["recipe"], reserved["model"]) == (settled["id"], "r1", "mock/m")
    assert isinstance(reserved["ts"], int) and abs(reserved["ts"] / 1000 - time.time()) < 600
    assert reserved["usd"] + settled["usd"] == approx(COST)
    assert (answer.cost_usd, answer.cost_estimated, (await gate.spend()).spent_usd) == (
        approx(COST),
        False,
        COST,
    )


async def test_an_unknown_price_is_high_and_marked(gate):
    answer = await gate.ask(call("mock/other"))
    assert (answer.cost_usd, answer.cost_estimated) == (approx((100 * 15 + 50 * 75) / 1e6), True)


async def test_thinking_left_out_of_completion_tokens_is_billed(gate, provider):
    provider.default = Say("ok", usage=USAGE | {"total_tokens": 400, "cost": 0})
    assert (await gate.ask(call())).cost_usd == approx((100 * 1 + 300 * 10) / 1e6)


async def test_openrouter_prices_and_costs(tmp_path, provider):
    catalogue = [
        {"id": "v/m", "pricing": {"prompt": "0.000001", "completion": "0.00001"}},
        {"id": "v/router", "pricing": {"prompt": "-1", "completion": "-1"}},
    ]
    provider.routes["/v1/models"] = Json({"data": catalogue})
    provider.script("v/m", Say("ok"), Say("ok", usage=USAGE | {"cost": 0.0123}))
    async with gate_for(tmp_path, provider.toml("openrouter")) as gate:
        answers = [await gate.ask(call(f"openrouter/v/{name}")) for name in ("m", "m", "router")]
    assert [answer.cost_usd for answer in answers[:2]] == approx([COST, 0.0123])
    assert [answer.cost_estimated for answer in answers] == [False, False, True]


async def test_a_vendors_list_price_is_used_unless_one_is_configured(tmp_path, provider):
    async with gate_for(tmp_path, provider.toml("openai", prices={"gpt-4o": (1, 10)})) as gate:
        listed, configured = await gate.ask(call("openai/gpt-4o-mini")), await gate.ask(call("openai/gpt-4o"))
    assert (listed.cost_usd, listed.cost_estimated) == (approx((100 * 0.15 + 50 * 0.6) / 1e6), False)
    assert configured.cost_usd == approx(COST)


@pytest.mark.parametrize("usage", [None, {"prompt_tokens": 0, "completion_tokens": 0}, {"prompt_tokens": 5}])
async def test_without_usage_the_reservation_stands(gate, provider, usage):
    provider.default = Say("ok", usage=usage)
    answer = await gate.ask(call())
    assert answer.cost_estimated
    assert answer.cost_usd == approx(await gate.worst_case_usd(call())) == (await gate.spend()).spent_usd


@pytest.mark.parametrize(
    ("reply", "spent_usd"), [(Fail(401), 0), (Fail(429), 0), (Fail(504), 3), (Raw([delta(content="x")]), 1)]
)
async def test_only_a_call_that_was_turned_away_is_refunded(tmp_path, provider, reply, spent_usd):
    provider.default = reply
    async with gate_for(tmp_path, capped(provider, 10)) as gate:
        with pytest.raises(CallFailed) as caught:
            await gate.ask(call())
        assert caught.value.cost_usd == (await gate.spend()).spent_usd == spent_usd


async def test_a_retry_passes_the_cap_again(tmp_path, provider):
    provider.default = Fail(504)
    async with gate_for(tmp_path, capped(provider, 1.5)) as gate:
        with pytest.raises(OverBudget):
            await gate.ask(call())
    assert len(provider.chats) == 1


async def test_cancelling_keeps_the_reservation(tmp_path, provider):
    provider.default = Say("ok", hold=threading.Event())
    async with gate_for(tmp_path, capped(provider, 10)) as gate:
        asking = asyncio.create_task(gate.ask(call(), lambda _: asking.cancel()))
        await asyncio.wait([asking])
        assert asking.cancelled() and (await gate.spend()).spent_usd == 1


async def test_over_the_cap_nothing_is_sent_but_local_calls_go_on(tmp_path, provider):
    async with gate_for(tmp_path, capped(provider, 0)) as gate:
        with pytest.raises(OverBudget, match="monthly_cap_usd"):
            await gate.ask(call())
        assert provider.requests == []
        assert (await gate.ask(call("home/m"))).cost_usd == 0


async def test_concurrent_calls_cannot_pass_the_cap_together(tmp_path, provider):
    provider.default = Say("ok", usage=None)
    async with gate_for(tmp_path, capped(provider, 5)) as gate:
        results = await asyncio.gather(*(gate.ask(call()) for _ in range(20)), return_exceptions=True)
    assert (len(provider.chats), sum(isinstance(result, OverBudget) for result in results)) == (5, 15)


RESERVE_UNTIL_REFUSED = """
import os, pathlib, sys
from glyphlive.errors import OverBudget
from glyphlive.models.ledger import Ledger
from glyphlive.vault import Vault
ledger, count = Ledger(Vault(pathlib.Path(sys.argv[1])), 150), 0
print(flush=True)
input()
try:
    while ledger.reserve(1, recipe="r", model="m"):
        count += 1
except OverBudget:
    print(count, flush=True)
    os.kill(os.getpid(), 9)
"""


def test_processes_share_the_cap_and_a_kill_loses_no_reservation(tmp_path):
    command = [sys.executable, "-c", RESERVE_UNTIL_REFUSED, tmp_path]
    racers = [subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) for _ in range(3)]
    for racer in racers:
        racer.stdout.readline()
    for racer in racers:
        racer.stdin.write(b"\n")
        racer.stdin.flush()
    assert sum(int(racer.communicate()[0]) for racer in racers) == 150
    assert Ledger(Vault(tmp_path), 150).spend().spent_usd == 150


async def test_a_ledger_that_cannot_be_written_refuses_the_call(gate, provider):
    (gate.vault.arena / "spend.jsonl").mkdir(parents=True)
    with pytest.raises(Refused, match="could not be recorded"):
        await gate.ask(call())
    assert provider.chats == []


def test_the_month_is_utc_and_a_settlement_stays_in_its_reservations(tmp_path, monkeypatch):
    february_ms = 1_801_440_000_000
    book = Ledger(Vault(tmp_path), 10)
    monkeypatch.setattr(ledger, "now_ms", lambda: february_ms - 1)
    reservation = book.reserve(9, recipe="r", model="m")
    assert (book.spend().month, book.spend().spent_usd) == ("2027-01", 9)
    monkeypatch.setattr(ledger, "now_ms", lambda: february_ms)
    book.settle(reservation, 1, estimated=False)
    assert (book.spend().month, book.spend().spent_usd) == ("2027-02", 0)


def test_foreign_torn_and_edited_lines(tmp_path):
    vault = Vault(tmp_path)
    book, path = Ledger(vault, 10), vault.arena / "spend.jsonl"
    line = json.dumps({"ts": time.time() * 1000, "usd": 2, "theirs": True})
    vault.write_atomic("spend.jsonl", f"\ufeff{line}\r\n\r\n{line}".encode())
    assert (book.spend().spent_usd, book.spend().problems) == (4, [])

    path.write_bytes(path.read_bytes() + b'\n{"ts": 17')
    book.reserve(1, recipe="r", model="m")
    assert book.spend().spent_usd == 5
    assert ["line 4" in problem for problem in book.spend().problems] == [True]

    path.write_bytes(path.read_bytes().replace(b'"usd": 2', b'"usd": 3'))
    assert book.spend().spent_usd == 7
