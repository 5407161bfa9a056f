"""The router through the official SDK, against one real `glyphlive serve`."""

import itertools
import shutil
import threading

import openai
import pytest
import pytest_asyncio

from glyphlive.lab import adverse
from tests.support.lab import lab_bench
from tests.support.provider import Fail, Raw, Say, delta
from tests.support.server import spawned, until

pytestmark = pytest.mark.asyncio(loop_scope="module")

CODING = "Fix this Python function so that the unit test passes"
TOOL = {"type": "function", "function": {"name": "look", "parameters": {"type": "object"}}}


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def served(tmp_path_factory):
    with lab_bench(tmp_path_factory.mktemp("router")) as bench:
        async with (
            spawned(bench.data) as bench.server,
            openai.AsyncOpenAI(
                base_url=f"{bench.server.url}/v1", api_key=bench.server.token, max_retries=0
            ) as sdk,
        ):
            bench.sdk, bench.create = sdk, sdk.chat.completions.create
            yield bench
        assert "Traceback" not in bench.server.log.read_text()


@pytest.fixture
def bench(served):
    shutil.rmtree(served.lab.root, ignore_errors=True)
    served.recipes("cheap", "dear", "small", "large")
    served.record("dear", "cheap", "a" * 10, domain="coding", kind="coding")
    for stand_in, models in ((served.cloud, ("cheap", "dear")), (served.local, ("small", "large"))):
        stand_in.requests.clear()
        for model in models:
            stand_in.script(model, f"From {model}.")
    return served


def user(text):
    return {"role": "user", "content": text}


async def test_auto_follows_the_policy_and_passes_options_on(bench):
    raw = await bench.sdk.chat.completions.with_raw_response.create(
        model="auto", messages=[user(CODING)], temperature=0.2, max_tokens=77
    )
    reply = raw.parse()
    assert (reply.model, reply.choices[0].message.content, reply.usage.total_tokens) == (
        "cloud/dear",
        "From dear.",
        150,
    )
    assert (raw.headers["X-Glyph-Recipe"], raw.headers["X-Glyph-Home-Only"]) == ("dear", "false")
    assert (bench.cloud.chats[0]["temperature"], bench.cloud.chats[0]["max_tokens"]) == (0.2, 77)
    assert sum(it["usd"] for it in bench.lines("spend.jsonl")) == pytest.approx(reply.usage.cost)
    assert [it.id async for it in bench.sdk.models.list()] == ["auto"]


async def test_text_streams_before_the_answer_ends_and_reasoning_never_does(bench):
    bench.cloud.script(
        "dear", Say("Here is the fix, in full.", reasoning="PONDER", hold=(go_on := threading.Event()))
    )
    chunks = []
    options = {"stream": True, "stream_options": {"include_usage": True}}
    async for chunk in await bench.create(model="auto", messages=[user(CODING)], **options):
        chunks.append(chunk)
        go_on.set()
    assert "".join(it.choices[0].delta.content or "" for it in chunks[:-1]) == "Here is the fix, in full."
    assert (chunks[0].choices[0].delta.role, chunks[-2].choices[0].finish_reason) == ("assistant", "stop")
    assert chunks[-1].usage.completion_tokens == 50
    assert len({it.id for it in chunks}) == 1
    assert "PONDER" not in str(chunks)


async def test_a_clients_tool_calls_come_back_either_way(bench):
    bench.cloud.script("dear", Say(tools=[("look", {"at": "x"})]))
    asked = {"model": "auto", "messages": [user(CODING)], "tools": [TOOL]}
    whole = (await bench.create(**asked)).choices[0]
    streamed = [it.choices[0] async for it in await bench.create(**asked, stream=True)]
    assert (
        whole.message.tool_calls[0].function.arguments == streamed[0].delta.tool_calls[0].function.arguments
    )
    assert whole.finish_reason == streamed[-1].finish_reason == "tool_calls"
    assert bench.cloud.chats[0]["tools"] == [TOOL]


@pytest.mark.parametrize("stream", [False, True])
async def test_a_failure_falls_back_to_the_runner_up(bench, stream):
    bench.cloud.script("dear", Fail(400))
    reply = await bench.create(model="auto", messages=[user(CODING)], stream=stream)
    assert ({it.model async for it in reply} if stream else {reply.model}) == {"cloud/cheap"}


async def test_a_failure_after_text_was_sent_is_an_error_and_not_another_answer(bench):
    broken = [delta(reasoning_content="Hm"), delta(content="Half"), go_on := threading.Event()]
    bench.cloud.script("dear", Raw(broken, abort=True))
    with pytest.raises(openai.APIError, match="broke"):
        async for _ in await bench.create(model="auto", messages=[user(CODING)], stream=True):
            go_on.set()
    assert [it["model"] for it in bench.cloud.chats] == ["dear"]


async def test_a_client_that_hangs_up_ends_the_call(bench):
    ended = threading.Event()

    def endless():
        try:
            yield delta(reasoning_content="Hm")
            yield from itertools.cycle([delta(content="more "), 0.01])
        finally:
            ended.set()

    bench.cloud.script("dear", lambda _: Raw(endless()))
    async with await bench.create(model="auto", messages=[user(CODING)], stream=True) as stream:
        await anext(stream)
    await until(ended.is_set)


async def test_a_suspension_moves_the_very_next_request(bench):
    await bench.create(model="auto", messages=[user(CODING)])
    adverse.flag(bench.lab, adverse.Flag(severity="severe", model="dear", domain="coding"))
    assert (await bench.create(model="auto", messages=[user(CODING)])).model == "cloud/cheap"


SICK = "my chemotherapy starts on Monday"
JARGON = "My dad has stage 4 nsclc"  # no word of it is a private one to the sorter
PICTURE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}


@pytest.mark.parametrize(
    ("model", "messages"),
    [
        ("auto", [user(SICK)]),
        ("auto", [user("Hello there")]),
        ("auto", [user(f"{CODING}. {JARGON}")]),
        ("auto", [{"role": "system", "content": JARGON}, user(CODING)]),
        ("auto/coding", [user(SICK)]),
        ("auto/health", [user(CODING)]),
        ("auto/coding", [user(f"{CODING} for Ada Quill")]),
        ("auto", [{"role": "system", "content": SICK}, user(CODING)]),
        ("auto", [user(SICK), {"role": "assistant", "content": "I see."}, user(CODING)]),
        ("auto", [user("Hello there"), {"role": "assistant", "content": "Hi."}, user(CODING)]),
        ("auto", [user(CODING), {"role": "assistant", "content": "Done."}, user("Should I leave him?")]),
        ("auto", [user(CODING), {"role": "tool", "tool_call_id": "1", "content": f'["a\\n{SICK[3:]}"]'}]),
        ("auto", [user([{"type": "text", "text": CODING}, PICTURE])]),
    ],
)
async def test_private_requests_stay_home_even_when_every_local_recipe_fails(bench, model, messages):
    bench.settings(home_names=["Ada Quill"])
    assert (await bench.create(model=model, messages=messages)).model == "home/small"
    for local in ("small", "large"):
        bench.local.script(local, Fail(400))
    with pytest.raises(openai.InternalServerError):
        await bench.create(model=model, messages=messages, stream=True)
    assert len(bench.local.chats) == 3
    assert not bench.cloud.requests


async def test_the_user_can_say_that_a_request_may_leave(bench):
    bench.recipes("cheap", "dear")
    with pytest.raises(openai.PermissionDeniedError, match="auto/DOMAIN"):
        await bench.create(model="auto", messages=[user("Hello there")])
    assert not bench.cloud.requests
    assert (await bench.create(model="auto/coding", messages=[user("Hello there")])).model == "cloud/dear"
    follow_up = [user(CODING), {"role": "assistant", "content": "Done."}, user("Make it shorter, please.")]
    assert (await bench.create(model="auto", messages=follow_up)).model == "cloud/dear"
    doubtful = [user(f"{CODING}. My zorbulator needs it.")]
    with pytest.raises(openai.PermissionDeniedError, match=r"zorbulator.*auto/coding"):
        await bench.create(model="auto", messages=doubtful)
    assert (await bench.create(model="auto/coding", messages=doubtful)).model == "cloud/dear"
    bench.settings(unknown_as="general")
    assert (await bench.create(model="auto", messages=doubtful)).model == "cloud/dear"
    assert (await bench.create(model="auto", messages=[user("Hello there")])).model == "cloud/dear"
    with pytest.raises(openai.PermissionDeniedError):
        await bench.create(model="auto", messages=[user(SICK)])


async def test_a_policy_edited_to_send_health_to_a_cloud_is_not_obeyed(bench):
    await bench.create(model="auto", messages=[user(SICK)])
    written = bench.lab.vault.read_json("policy.json", dict)
    bench.lab.write_json(
        "policy.json", written | {"routes": [it | {"recipe": "dear"} for it in written["routes"]]}
    )
    assert (await bench.create(model="auto", messages=[user(SICK)])).model == "home/small"
    assert not bench.cloud.requests


async def test_notes_that_were_never_confirmed_are_not_context(bench):
    bench.recipes(dear={"context": "domain"})
    bench.settings(domains=[{"name": "coding", "folders": ["Code"]}])
    bench.note("Code/seen.md", "Python SEEN")
    bench.note("Code/unseen.md", "Python CANARY")
    bench.lab.vault.append("consent.jsonl", {"notes": ["Code/seen.md"]})
    await bench.create(model="auto", messages=[user(CODING)])
    assert "SEEN" in bench.sent(bench.cloud)
    assert "CANARY" not in bench.sent(bench.cloud)


async def test_bad_requests_get_clear_refusals(bench):
    with pytest.raises(openai.AuthenticationError):
        await bench.sdk.with_options(api_key="wrong").chat.completions.create(
            model="auto", messages=[user("Hi")]
        )
    with pytest.raises(openai.NotFoundError, match="auto"):
        await bench.create(model="gpt", messages=[user("Hi")])
    for faulty in ({"messages": []}, {"messages": [{}]}, {"n": 2}, {"max_tokens": 0}):
        with pytest.raises(openai.BadRequestError):
            await bench.create(**{"model": "auto", "messages": [user("Hi")], **faulty})
    assert not bench.cloud.requests + bench.local.requests
