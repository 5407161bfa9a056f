"""What models really send: every form of reasoning, and the recorded bodies of a real server."""

from pathlib import Path

import pytest

from tests.support.provider import DONE, USAGE, Json, Raw, Say, delta, event

THOUGHT = "PRIVATE-THOUGHT-7f3a"
DRAFT = f"Let's see. {THOUGHT}\n```js\nprocess.stdout.write('{THOUGHT}');\n```"

INLINE_FORMS = {  # what comes before the answer
    **{name: f"<{name}>\n{DRAFT}\n</{name}>\n\n" for name in ("think", "thinking", "thought", "reasoning")},
    "upper case": f"\n<THINK>{DRAFT}</THINK>",
    "closing tag only": f"{DRAFT}</think>",
    "closing tag only, opening with code": f"```js\n// {THOUGHT}\n```\n</think>\n",
    "closing tag only, mentioning a block": f"{THOUGHT} <thought>x</thought> {THOUGHT}</think>",
    "two blocks": f"<think>{THOUGHT}</think><reasoning>{THOUGHT}</reasoning>",
    "another tag inside": f"<think><thought>x</thought>{THOUGHT}</think>",
    "its own closer in quotes": f'<think>I could print "</think>" too. {THOUGHT}</think>',
    "harmony": f"<|channel|>analysis<|message|>{DRAFT}<|end|><|start|>assistant<|channel|>final<|message|>",
    "harmony, opened by the prompt": f"{DRAFT}<|end|><|start|>assistant<|channel|>final<|message|>",
    "harmony without control tokens": f"analysis{DRAFT}assistantfinal",
    "gemma": f"<|channel>thought\n{DRAFT}<channel|>",
    "gemma, closer only": f"{DRAFT}<channel|>",
}


def reasoned_replies(answer, pause_s=0):
    """{form: a reply that reasons in that form, then gives `answer`}"""

    def after(**fields):
        return Raw([delta(**fields), pause_s, delta(content=answer), delta("stop"), DONE])

    whole = {"content": f"<think>{DRAFT}</think>{answer}", "reasoning_content": DRAFT}
    return {
        **{
            form: Raw([*Say(start, step=3).pieces[:-3], pause_s, *Say(answer).pieces])
            for form, start in INLINE_FORMS.items()
        },
        "reasoning": after(reasoning=DRAFT),
        "reasoning_content": after(reasoning_content=DRAFT, content=""),
        "reasoning_details": after(reasoning_details=[{"type": "reasoning.text", "text": DRAFT}]),
        "typed part": after(content=[{"type": "thinking", "thinking": [{"type": "text", "text": DRAFT}]}]),
        "flagged part": after(content=[{"type": "text", "text": DRAFT, "thought": True}]),
        "plain JSON": Json({"choices": [{"message": whole, "finish_reason": "stop"}], "usage": USAGE}),
    }


def leaky_failures(key, pause_s=0):
    """{form: a reply that gives no answer, and would leak reasoning or `key` if it were repeated}"""
    thinking = [delta(content=DRAFT), pause_s]
    return {
        "unclosed block": Say(f"<think>{DRAFT}"),
        "block cut off": Say(f"<think>{DRAFT}", finish="length"),
        "untagged reasoning cut off": Raw([*thinking, delta("length"), DONE]),
        "field cut off": Say(reasoning=DRAFT, finish="length"),
        "harmony cut off": Say(f"<|channel|>analysis<|message|>{DRAFT}", finish="length"),
        "stream ends early": Raw(thinking),
        "connection drops": Raw(thinking, abort=True),
        "broken JSON": Raw([f'data: {{"choices": [{{"delta": {{"reasoning": "{THOUGHT}\n\n'.encode()]),
        "wrong types": Raw([event({"choices": THOUGHT})]),
        "error repeats the stream": Raw([*thinking, event({"error": {"message": f"Bad: {THOUGHT}"}})]),
        "error holds a block": Json({"error": {"message": f"Bad: <think>{THOUGHT}</think>"}}, 400),
        "error holds a field": Json({"error": {"message": f'Bad: {{"reasoning": "{THOUGHT}"}}'}}, 400),
        "error of a parser": Json({"error": {"message": f"Failed to parse input at pos 0: {THOUGHT}"}}, 400),
        "error beside reasoning": Json({"error": {"message": "No", "metadata": {"raw": THOUGHT}}}, 400),
        "error holds the key": Json({"error": {"message": f"Incorrect API key: {key}."}}, 401),
        "error holds part of the key": Json({"error": {"message": f"Incorrect key: {key[:-3]}..."}}, 401),
        "streamed error holds the key": Raw([event({"error": f"Bearer {key} is wrong"})]),
        "page holds both": Raw([f"<html>{key} {THOUGHT}".encode()], 400),
        "200 holds both": Raw([f"<html>{key} {THOUGHT}".encode()]),
        "answer holds the key": Say(f"You sent {key}.", reasoning=THOUGHT, step=5),
    }


def recorded(name, status=200):
    """A body that llama.cpp really sent, in small pieces."""
    path = Path(__file__).parents[3] / "shared" / "replies" / name
    if not path.exists():
        pytest.skip(f"the recorded reply {name} is not beside the checkout")
    body = path.read_bytes()
    return Raw([body[start : start + 701] for start in range(0, len(body), 701)], status)
