"""Streams and failures as real servers send them, through the gate and a real socket."""

import hashlib
import json
import socket
import threading
import time
import traceback
from email.utils import formatdate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glyphlive.limits import SCRIPT_BYTES
from glyphlive.models import client
from glyphlive.models.calls import CallFailed, ToolCall
from glyphlive.models.providers import Provider
from glyphlive.models.reply import Reply
from tests.support.provider import DONE, USAGE, Fail, Json, Raw, Say, StandIn, call, delta, event, gate_for
from tests.support.replies import THOUGHT, leaky_failures, reasoned_replies, recorded

KEY = "sk-PRIVATE-KEY-51c9e0"
HELLO = delta(content="héllo")
STOP = delta("stop")


async def failure_of(gate, provider, *replies):
    provider.script("m", *replies)
    with pytest.raises(CallFailed) as caught:
        await gate.ask(call())
    return caught.value


@pytest.mark.parametrize(
    "reply",
    [
        Raw([b": keep-alive\n\n", HELLO, b": OPENROUTER PROCESSING\n\n", STOP, DONE]),
        Raw([(HELLO + STOP + DONE).replace(b"\n", b"\r\n")]),
        Raw(
            [bytes([byte]) for byte in 'data:{"choices":[{"delta":{"content":"héllo"}}]}\n\n'.encode() + STOP]
        ),
        Raw([delta(content="héllo", padding="x" * 1_000_000), STOP, DONE]),
        Raw([delta(content=None), event({"choices": None}), event({}), HELLO, STOP.rstrip()]),
        Raw([delta(content=[{"type": "text", "text": "hé"}, {"type": "text", "text": "llo"}]), STOP]),
        Raw([delta("stop", content="héllo"), event({"usage": {"prompt_tokens": "many"}})]),
        Raw([HELLO, STOP, b'data: {"usa'], abort=True),
        Json({"choices": [{"message": {"content": "héllo"}, "finish_reason": "stop"}]}),
        Raw([b"\n \n", json.dumps({"choices": [{"message": {"content": "héllo"}}]}, indent=1).encode()]),
    ],
)
async def test_ordinary_streams(gate, provider, reply):
    provider.default = reply
    answer = await gate.ask(call("home/m"))
    assert (answer.text, answer.finish_reason) == ("héllo", "stop")
    assert answer.sha256 == hashlib.sha256("héllo".encode()).hexdigest()
    assert 0 <= answer.first_token_s <= answer.total_s


@pytest.mark.parametrize(
    ("name", "start", "finish", "tokens"),
    [
        ("streamed.sse", "<!-- nonce:", "stop", 140),
        ("empty-200.sse", "", "stop", 1),
        ("forced-inline-think.sse", "```js\nconsole.log(1)\n```", "stop", 40),
        ("forced-closing-tag-only.sse", "```js\nconsole.log(1)\n```", "stop", 30),
        ("truncated-without-usage.sse", "```javascript\nconst {", "length", None),
        ("not-streamed.json", "const start = ", "length", 600),
    ],
)
async def test_recorded_replies(gate, provider, name, start, finish, tokens):
    provider.default = recorded(name)
    answer = await gate.ask(call("home/m", purpose="router", domain="work"))
    assert answer.text.startswith(start) and bool(answer.text) == bool(start)
    assert (answer.finish_reason, answer.completion_tokens, answer.reasoning_tokens) == (finish, tokens, None)


async def test_recorded_context_overflow(gate, provider):
    failure = await failure_of(gate, provider, recorded("context-overflow-400.json", 400))
    assert "2048 tokens" in str(failure) and "larger context" in str(failure)
    assert len(provider.chats) == 1


async def test_usage_may_come_on_the_finish_chunk_or_after_it_or_never(gate, provider):
    on_finish = event({"choices": [{"delta": {}, "finish_reason": "stop"}], "usage": USAGE})
    provider.script(
        "m", Raw([HELLO, on_finish]), Raw([HELLO, STOP, 0.02, event({"usage": USAGE})]), Say(usage=None)
    )
    assert [(await gate.ask(call())).completion_tokens for _ in range(3)] == [50, 50, None]


async def test_a_stream_left_open_after_the_finish_does_not_hold_the_answer(gate, provider, monkeypatch):
    monkeypatch.setattr(client, "USAGE_WAIT_S", 0.01)
    provider.default = Raw([HELLO, STOP, threading.Event()])
    assert (await gate.ask(call())).text == "héllo"


@pytest.mark.parametrize(
    ("extra", "expected"),
    [
        ({"completion_tokens_details": {"reasoning_tokens": 12}}, 12),
        ({"completion_tokens_details": {"reasoning_tokens": 0}}, None),
        ({"completion_tokens_details": None, "reasoning_tokens": 12}, None),
    ],
)
async def test_reasoning_tokens_come_from_one_place(gate, provider, extra, expected):
    provider.default = Say("ok", reasoning="hmm", usage=USAGE | extra)
    assert (await gate.ask(call())).reasoning_tokens == expected


async def test_no_form_of_reasoning_reaches_the_answer_or_its_progress(gate, provider):
    for form, reply in reasoned_replies("The answer.").items():
        provider.default, seen = reply, []
        answer = await gate.ask(call(), seen.append)
        assert answer.text == "".join(progress.text for progress in seen) == "The answer.", form


async def test_no_failure_repeats_reasoning_or_the_key(tmp_path, provider, monkeypatch):
    monkeypatch.setenv("MOCK_KEY", KEY)
    async with gate_for(tmp_path, provider.toml(api_key_env="MOCK_KEY", local=True)) as gate:
        for form, reply in leaky_failures(KEY).items():
            provider.default, seen = reply, []
            try:
                seen.append(await gate.ask(call(), seen.append))
            except CallFailed as failure:
                seen += [vars(failure), traceback.format_exception(failure)]
            assert THOUGHT not in repr(seen) and KEY[:12] not in repr(seen), form


async def test_the_answer_is_live_once_reasoning_has_had_its_own_field(gate, provider):
    seen_live = threading.Event()
    provider.default = Say("The answer.", reasoning="hmm", hold=seen_live)
    answer = await gate.ask(call(), lambda progress: progress.text and seen_live.set())
    assert answer.text == "The answer."


async def test_cut_off_text_goes_to_a_routers_client_unless_the_model_reasons(gate, provider):
    cut, routed = Say("Once upon", finish="length"), call(purpose="router", domain="work")
    provider.script("m", cut, cut, Say("x</think>y"), cut)
    texts = [(await gate.ask(each)).text for each in (call(), routed, routed, routed)]
    assert texts == ["", "Once upon", "y", ""]


async def test_tool_calls_are_gathered_and_can_be_sent_back(gate, provider):
    tools = [{"type": "function", "function": {"name": "add", "parameters": {}}}]
    provider.default = Say(tools=[("add", {"a": 1}), ("find", {})])
    answer = await gate.ask(call(tools=tools))
    assert provider.chats[0]["tools"] == tools
    assert answer.tool_calls == [ToolCall("call_0", "add", '{"a": 1}'), ToolCall("call_1", "find", "{}")]
    assert answer.as_message()["tool_calls"][0]["function"] == {"name": "add", "arguments": '{"a": 1}'}


async def test_whole_tool_calls_with_no_index_stay_apart_and_keep_their_signature(gate, provider):
    first = {"function": {"name": "add", "arguments": {"a": 1}}, "extra_content": {"google": "opaque"}}
    provider.default = Raw([delta("stop", tool_calls=[first, {"function": {"name": "find"}}])])
    sent_back = (await gate.ask(call())).as_message()["tool_calls"]
    assert [each["function"]["arguments"] for each in sent_back] == ['{"a":1}', "{}"]
    assert [each.get("extra_content") for each in sent_back] == [{"google": "opaque"}, None]


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (
            Raw([HELLO, event({"error": {"message": "Upstream fell over", "code": 502}})]),
            "Upstream fell over",
        ),
        (Raw([event({"object": "error", "message": "Engine died"})]), "Engine died"),
        (Raw([b'error: {"message": "Slot is gone"}\n\n']), "Slot is gone"),
        (Raw([HELLO, delta("error")]), "reported an error"),
        (Json({"error": "Out of memory"}), "Out of memory"),
        (Json([{"error": {"code": 400, "message": "Bad field"}}], 400), "Bad field"),
        (Json([{"error": {"code": 400, "message": "Bad field"}}]), "Bad field"),
        (Raw([HELLO]), "no finish reason"),
        (Raw([HELLO, DONE]), "no finish reason"),
        (Raw([]), "no finish reason"),
        (Raw([HELLO, 0.02], abort=True), "broke"),
        (Raw([b"data: {oops\n\n"]), "not an OpenAI-style"),
        (Fail(401), "No key is set"),
        (Fail(402), "out of credit"),
        (Fail(429, code="insufficient_quota"), "out of credit"),
        (Fail(404, "No such model"), "Check the model's name"),
        (Raw([b"Not Found"], 404), "ends in /v1"),
        (Fail(429, headers={"Retry-After": "3600"}), "wait of 3600 s"),
        (
            Fail(503, headers={"Retry-After": formatdate(time.time() + 86_400, usegmt=True)}),
            "asks for a wait",
        ),
        (Say("é" * (SCRIPT_BYTES // 2 + 1), step=50_000), "256 kB"),
        (Raw([delta(content="x" * 100_000)] * 3 + [threading.Event()]), "256 kB"),
        (Raw([b"data: " + b"x" * 9_000_000, threading.Event()]), "over the limit"),
    ],
)
async def test_failures_name_their_cause_and_are_not_retried(gate, provider, reply, words):
    failure = await failure_of(gate, provider, reply)
    assert words in str(failure)
    assert "127.0.0.1" not in failure.detail
    assert len(provider.chats) == 1


async def test_retries_are_bounded(gate, provider):
    assert (await failure_of(gate, provider, Fail(429), Fail(500), Fail(503))).status == 503
    assert len(provider.chats) == 3


async def test_retry_after_is_waited_for(gate, provider):
    provider.script("m", Fail(429, headers={"Retry-After": "1"}), Say("ok"))
    answer = await gate.ask(call())
    assert answer.text == "ok" and answer.total_s >= 0.99


async def test_a_connection_lost_before_any_text_is_retried(gate, provider):
    provider.script("m", Raw([], abort=True), Say("ok"))
    assert (await gate.ask(call())).text == "ok"


async def test_a_field_that_a_server_turns_down_is_not_sent_again(gate, provider):
    renamed = Fail(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    provider.script(
        "m", renamed, Fail(422, "Extra inputs are not permitted", param="stream_options"), Say("ok")
    )
    await gate.ask(call())
    await gate.ask(call())
    assert [set(body) for body in provider.chats[2:]] == [
        {"model", "messages", "stream", "max_completion_tokens"}
    ] * 2


async def test_keep_alives_do_not_defeat_the_deadline(tmp_path, provider):
    async with gate_for(tmp_path, provider.toml(timeout_s=0.2)) as gate:
        failure = await failure_of(gate, provider, Raw([b": ping\n\n", 0.02] * 10_000))
    assert "`timeout_s` in [providers.mock]" in str(failure)


async def test_a_redirect_is_not_followed(gate, provider):
    with StandIn() as elsewhere:
        moved = Raw([], 307, {"Location": f"{elsewhere.url}/chat/completions"})
        assert "redirect" in str(await failure_of(gate, provider, moved))
        assert elsewhere.requests == []


async def test_a_proxy_is_not_used_for_loopback(gate, provider, monkeypatch):
    with StandIn() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        await gate.ask(call())
        assert (len(provider.chats), proxy.requests) == (1, [])


async def test_a_cloud_is_reached_through_the_proxy(gate, provider, monkeypatch):
    monkeypatch.setattr(Provider, "on_loopback", False)
    with StandIn() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        await gate.ask(call())
        await gate.ask(call("home/m"))
        assert (len(proxy.chats), len(provider.chats)) == (1, 1)


async def test_a_server_that_is_down_is_named(tmp_path, provider):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/v1"
        async with gate_for(tmp_path, provider.toml(base_url=url, preset="ollama")) as gate:
            assert (
                str(await failure_of(gate, provider)) == f"Nothing is listening at {url}; is Ollama running?"
            )


FIELDS = "choices delta message content reasoning tool_calls function name arguments id index type text error"
FIELDS += " code usage prompt_tokens finish_reason object"
ANY_JSON = st.recursive(
    st.none() | st.integers() | st.sampled_from(["", "stop", "error", "<think>", "429"]),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(FIELDS.split()), inner, max_size=3)
    ),
    max_leaves=8,
)


@given(
    st.lists(ANY_JSON.map(event) | ANY_JSON.map(lambda value: delta(content=value)) | st.binary(), max_size=4)
)
def test_any_bytes_give_a_finished_reply_or_a_clean_failure(pieces):
    reply = Reply(
        Provider(name="p", preset_name="vllm", base_url="http://p.invalid"), "m", known_answer=False
    )
    try:
        for piece in [*pieces, STOP]:
            reply.feed(piece)
        reply.close()
    except CallFailed as failure:
        assert failure.detail and "p.invalid" not in failure.detail
    else:
        assert reply.finish_reason and "<think>" not in reply.text
