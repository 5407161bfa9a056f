import asyncio
import threading

import pytest

from glyphlive.duel.compose import OVER_BUDGET, compose
from glyphlive.duel.records import Contestant
from tests.support.provider import SCRIPT, USAGE, Fail, Hang, Json, Raw, Say, delta, fenced, gate_for
from tests.support.replies import DRAFT, THOUGHT, recorded

GOOD = Say(fenced())
CUT = Say("```js\nprocess.stdout.wri", finish="length", usage=None)


@pytest.fixture
async def gate(tmp_path, provider):
    toml = provider.toml(prices={"m": (1, 10)}) + provider.toml("particle") + provider.toml("vllm")
    async with gate_for(tmp_path, toml) as gate:
        yield gate


async def corner_of(gate, model="mock/m", on_progress=None, **settings):
    return await compose(gate, "terminal", Contestant(model=model, **settings), "Draw.", on_progress)


def budgets(provider):
    return [body["max_tokens"] for body in provider.chats]


async def test_an_answer_and_its_record(gate, provider):
    corner, other = await corner_of(gate), await corner_of(gate)
    assert (corner.status, corner.code, corner.extraction) == (None, SCRIPT, "fence")
    assert (corner.prompt_tokens, corner.completion_tokens, corner.reasoning_tokens) == (100, 50, None)
    assert corner.cost_usd == pytest.approx(0.0006) and corner.first_token_s <= corner.answer_s
    assert corner.nonce != other.nonce and corner.answer_sha256 == other.answer_sha256
    rival = await corner_of(gate, "mock/rival")
    assert [each.possible_cache for each in (corner, other, rival)] == [False, True, False]
    assert provider.chats[0]["messages"] == [
        {"role": "system", "content": "You are a precise assistant. Answer the user's request directly."},
        {"role": "user", "content": f"Draw.\n\nnonce: {corner.nonce}"},
    ]


@pytest.mark.parametrize(
    ("model", "settings", "expected"),
    [
        ("mock/m", {}, [2000, 4000]),
        ("mock/m", {"max_tokens": 100}, [100, 200]),
        ("mock/m", {"max_tokens": 6000}, [6000, 12_000]),
        ("particle/deepseek-v4", {}, [16_000, 32_000]),
        ("particle/deepseek-v4", {"max_tokens": 100}, [900, 1800]),
        ("particle/deepseek-v4", {"thinking": False}, [2000, 4000]),
    ],
)
async def test_cut_off_code_gets_exactly_one_retry(gate, provider, model, settings, expected):
    provider.default = CUT
    corner = await corner_of(gate, model, **settings)
    assert budgets(provider) == expected
    assert corner.status == "TRUNCATED" and "max_tokens" in corner.detail
    assert corner.out_of_default_budget == ("max_tokens" not in settings)
    assert provider.chats[0]["messages"] != provider.chats[1]["messages"]


async def test_an_empty_answer_is_retried_and_both_are_paid_for(gate, provider):
    provider.script("m", Say(""), GOOD)
    corner = await corner_of(gate)
    assert (corner.status, corner.code, corner.cost_usd) == (None, SCRIPT, pytest.approx(0.0012))


async def test_a_model_seen_to_reason_starts_higher_from_then_on(tmp_path, provider):
    provider.script("m", Say(reasoning="hmm", finish="length"), GOOD)
    for _ in range(2):
        async with gate_for(tmp_path, provider.toml()) as gate:
            assert (await corner_of(gate)).code == SCRIPT
    assert budgets(provider) == [2000, 4000, 16_000]


async def test_a_small_budget_is_raised_to_the_floor_once_the_model_reasons(gate, provider):
    usage = USAGE | {"completion_tokens_details": {"reasoning_tokens": 50}}
    provider.script("m", Say(finish="length", usage=usage), GOOD)
    await corner_of(gate, max_tokens=50)
    assert budgets(provider) == [50, 900]


async def test_our_budgets_stay_within_a_listed_context(gate, provider):
    provider.routes["/v1/models"] = Json({"data": [{"id": "m", "max_model_len": 4000}]})
    provider.default = CUT
    await corner_of(gate, "vllm/m")
    assert budgets(provider) == [2000, 3000]


async def test_an_answer_cut_short_of_its_budget_points_to_the_context(gate, provider):
    provider.default = Say("```js\nlet a", finish="length")
    assert "context may be full" in (await corner_of(gate)).cure


@pytest.mark.parametrize(
    ("reply", "status", "calls"),
    [
        (Say(fenced() + "\nIt works by", finish="length"), None, 1),
        (Say(f"```js\n{SCRIPT}"), None, 1),
        (Say(SCRIPT, finish="length"), "TRUNCATED", 2),
        (Say(DRAFT, finish="length"), "TRUNCATED", 2),
        (Say(f"<think>{DRAFT}"), "NO_CODE", 2),
        (Say("I would rather not."), "NO_CODE", 1),
        (Raw([delta("stop", refusal="I would rather not.")]), "NO_CODE", 1),
        (Say("", finish="content_filter"), "PROVIDER_ERROR", 2),
        (Raw([delta(content=fenced())]), "PROVIDER_ERROR", 1),
    ],
)
async def test_statuses(gate, provider, reply, status, calls):
    provider.default = reply
    corner = await corner_of(gate)
    assert (corner.status, len(provider.chats)) == (status, calls)
    assert THOUGHT not in repr(corner)


@pytest.mark.parametrize(
    ("name", "status", "calls"),
    [
        ("empty-200.sse", "NO_CODE", 2),
        ("streamed.sse", "NO_CODE", 1),
        ("truncated-without-usage.sse", "TRUNCATED", 2),
        ("not-streamed.json", "TRUNCATED", 2),
        ("forced-closing-tag-only.sse", None, 1),
    ],
)
async def test_recorded_replies(gate, provider, name, status, calls):
    provider.default = recorded(name)
    corner = await corner_of(gate)
    assert (corner.status, len(provider.chats)) == (status, calls)
    assert "refus" not in (corner.detail or "").lower()
    assert ("max_tokens" in (corner.detail or "")) == (calls == 2)


async def test_a_failure_keeps_urls_and_error_bodies_for_the_presenter(gate, provider):
    provider.default = Fail(400, "Unknown flavour")
    corner = await corner_of(gate)
    assert (corner.status, corner.detail) == ("PROVIDER_ERROR", "The provider rejected the request.")
    assert provider.url in corner.cure and "Unknown flavour" in corner.cure


async def test_an_unknown_provider_is_a_result_too(gate):
    corner = await corner_of(gate, "nowhere/m")
    assert corner.status == "PROVIDER_ERROR" and "no provider 'nowhere'" in corner.cure


async def test_the_retry_passes_the_gate(tmp_path, provider):
    provider.default = CUT
    toml = provider.toml(prices={"m": (0, 1000)}) + "[budget]\nmonthly_cap_usd = 5"
    async with gate_for(tmp_path, toml) as gate:
        corner = await corner_of(gate)
    assert (corner.status, corner.detail, corner.cost_usd, budgets(provider)) == (
        "REFUSED",
        OVER_BUDGET,
        2,
        [2000],
    )


async def test_progress_replaces_the_first_try_with_the_second(gate, provider):
    shown, first_seen, states = [""], threading.Event(), []

    def watch(progress):
        shown.append(shown[-1][: progress.offset] + progress.text)
        states.append(progress.state)
        if progress.text:
            first_seen.set()

    provider.script("m", Say("```js\nfirst", reasoning="hmm", finish="length", hold=first_seen), GOOD)
    await corner_of(gate, on_progress=watch)
    assert "```js\nfirst" in shown and shown[-1] == fenced()
    assert states.index("done") == len(states) - 1


async def test_the_clock_runs_while_the_model_is_silent_and_cancelling_stops_it(gate, provider):
    provider.default, ticks = Hang(), asyncio.Queue()
    composing = asyncio.create_task(corner_of(gate, on_progress=ticks.put_nowait))
    while (tick := await ticks.get()).elapsed_s < 1:
        assert (tick.state, tick.text) == ("waiting", "")
    composing.cancel()
    await asyncio.wait([composing])
    assert composing.cancelled()
