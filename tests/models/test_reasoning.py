import pytest
from hypothesis import given
from hypothesis import strategies as st

from glyphlive.models.reasoning import TAGS, ReasoningFilter
from tests.support.replies import DRAFT, INLINE_FORMS, THOUGHT

ANSWER = "```js\nif (a < b) write('<b>it\\'s</b>');\n```"


def run(text, step, **settings):
    """Each piece that went out live, and the final text."""
    content, live = ReasoningFilter(**settings), []
    for start in range(0, len(text), step):
        content.feed(text[start : start + step])
        live.append(content.take_live()[1])
    return "".join(live), content.close()


@pytest.mark.parametrize("form", INLINE_FORMS)
def test_each_form_is_dropped_wherever_its_tags_are_split(form):
    for step in (1, 2, 3, 5, 7, 1000):
        live, text = run(INLINE_FORMS[form] + ANSWER, step)
        assert text == ANSWER
        assert live == ("" if form == "harmony without control tokens" else ANSWER)


def test_untagged_text_waits_for_the_end_unless_the_model_never_reasons_inline():
    assert run(ANSWER, 4) == ("", ANSWER)
    assert run(ANSWER, 4, known_answer=True) == (ANSWER, ANSWER)
    assert run(f"<think>{DRAFT}</think>{ANSWER}", 4, known_answer=True) == (ANSWER, ANSWER)


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        (f"<think>{DRAFT}", ""),
        (f"<think>{DRAFT}</thi", ""),
        (f"{ANSWER}<think>{THOUGHT}", ANSWER),
        (f"Sure. <think>{THOUGHT}</think>Done.", "Sure. Done."),
        (f"<|channel|>analysis<|message|>{THOUGHT}<|end|>", ""),
        ("<|channel|>final <|constrain|>json<|message|>{}<|return|>", "{}"),
        (f"It's {THOUGHT}, let's go</think>Here's it", "Here's it"),
        (f"{THOUGHT} use `a`</think>`b` works", "`b` works"),
        (f"{THOUGHT}\n```js\nwrite('cut</think>```js", "```js"),
        ("1 <th", "1 <th"),
    ],
)
def test_awkward_replies(reply, answer):
    for step in (1, 1000):
        live, text = run(reply, step)
        assert (text, THOUGHT in live) == (answer, False)


@pytest.mark.parametrize(
    "answer",
    [
        'write("<think>");\nwrite("</think>");',
        "write('a <thinking> b </thinking>')",
        "Models put it between `<think>` and `</think>`.",
    ],
)
def test_a_tag_in_quotes_is_only_mentioned(answer):
    for step in (1, 1000):
        assert run(answer, step)[1] == answer


def test_a_late_closing_tag_takes_back_what_was_shown():
    content = ReasoningFilter(known_answer=True)
    content.feed("draft")
    assert content.take_live() == (0, "draft")
    content.feed("</think>ok")
    assert content.take_live() == (0, "ok")


def test_an_echoed_key_is_blanked_but_a_placeholder_is_not():
    blanked = "Got [key]."
    assert run("Got sk-0123456789abcdef.", 3, known_answer=True, key="sk-0123456789abcdef") == (
        blanked,
        blanked,
    )
    assert run("Run ollama.", 3, key="ollama")[1] == "Run ollama."


PIECES = st.sampled_from([*TAGS, "final<|message|>", *"<>/|\"'`\\\n aß", "<thi", "nk>", "x" * 150])


@given(st.lists(PIECES, max_size=20).map("".join), st.integers(1, 12), st.booleans())
def test_the_result_does_not_depend_on_the_split(text, step, known):
    assert run(text, step, known_answer=known)[1] == run(text, 10**6, known_answer=known)[1]


@given(
    st.lists(PIECES.filter(lambda piece: piece != "</think>"), max_size=20).map("".join), st.integers(1, 12)
)
def test_nothing_in_a_block_gets_out(noise, step):
    assert run(f"<think>{noise}{THOUGHT}\n</think>ok", step) == ("ok", "ok")
