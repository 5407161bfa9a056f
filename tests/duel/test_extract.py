import pytest
from hypothesis import given
from hypothesis import strategies as st

from glyphlive.duel.extract import extract
from glyphlive.limits import SCRIPT_BYTES

CODE = "const out = process.stdout;\nfor (let i = 0; i < 3; i++) {\n  out.write('\\x1b[H' + i);\n}"
TICKS = 'const fence = "```";\nconst open = "```js";\n// ends with ```\nprocess.stdout.write(fence);'
WAVES = "const sea = `\n~~~\n~~~~~~~~\n ~~~ o\n~~~\n`;\nprocess.stdout.write(sea);"
GLSL = "#version 300 es\nprecision highp float;\nout vec4 outColor;\nvoid main() {\n  outColor = vec4(1);\n}"
WGSL = "@fragment\nfn main() -> @location(0) vec4f {\n  return vec4f(1);\n}"
SNIPPET = "```js\nprocess.stdout.write('x');\n```"

FENCED = {
    **{tag: f"```{tag}\n{CODE}\n```" for tag in ("js", "JavaScript", "node", "mjs", "", " js ")},
    "title": f'```js title="a.js"\n{CODE}\n```',
    "file name": f"```js:a.js\n{CODE}\n```",
    "tildes": f"~~~js\n{CODE}\n~~~",
    "bare tildes": f"~~~\n{CODE}\n~~~",
    "four backticks": f"````js\n{CODE}\n````",
    "longer closer": f"```js\n{CODE}\n`````",
    "crlf": f"Here:\n```js\n{CODE}\n```\n".replace("\n", "\r\n"),
    "indented": "1. Save this:\n" + "".join(f"    {line}\n" for line in f"```js\n{CODE}\n```".split("\n")),
    "glued opener": f"Here it is:```javascript\n{CODE}\n```",
    "glued untagged opener": f"Here it is:```\n{CODE}\n```",
    "glued closer": f"```js\n{CODE}```\nEnjoy.",
    "closer glued to prose": f"```js\n{CODE}\n```Enjoy it!",
    "glued on both sides": f"```js\n{CODE}``` Enjoy it!",
    "code on the opener's line": f"```js {CODE}\n```",
    "stray closer after": f"```js\n{CODE}\n```\n```\nDone.",
    "stray closer before": f"```\nHere it is.\n```js\n{CODE}\n```",
    "stray closer glued before": f"Done thinking.\n```\n\n```javascript\n{CODE}\n```",
    "no closer": f"```js\n{CODE}\n",
    "bash first": f"```bash\nnode -e \"process.stdout.write('{'x' * 200}')\"\n```\n```js\n{CODE}\n```",
    "untagged command first": f"```\nnode a.js\n```\n```\n{CODE}\n```",
    "snippet first": f"{SNIPPET}\nIn full:\n```js\n{CODE}\n```",
    "snippet last": f"```js\n{CODE}\n```\nOr try:\n{SNIPPET}",
    "snippet first, script untagged": f"{SNIPPET}\nIn full:\n```\n{CODE}\n```",
    "wrapped in markdown": f"````markdown\n```js\n{CODE}\n```\n````",
    "fence mentioned": f"I put it in a ```js fence, as asked.\n```js\n{CODE}\n```",
    "nonce echoed": f"<!-- nonce:5cc4e70f2b15 -->\n```js\n{CODE}\nnonce: 5cc4e70f2b15\n```",
}
UNFENCED = {
    "bare": CODE,
    "prose around": f"Here it is (no libraries):\n\n{CODE}\n\nIt runs for 5 s (roughly)\n- out.write()",
    "stray closer": f"{CODE}\n```",
    "stray closer, then prose": f"{CODE}\n```\nThis uses process.stdout.write to draw.",
    "bash after": f"{CODE}\n```bash\nnode a.js\n```",
    "nonce echoed": f"<!-- nonce:5cc4e70f2b15 -->\n{CODE}\n\nnonce: 5cc4e70f2b15",
    "script tags": f"<script>\n{CODE}\n</script>",
}


@pytest.mark.parametrize("form", FENCED)
def test_fenced(form):
    assert extract(FENCED[form], "terminal")[:2] == (CODE, "fence")


@pytest.mark.parametrize("form", UNFENCED)
def test_unfenced(form):
    assert extract(UNFENCED[form], "terminal")[:2] == (CODE, "heuristic")


@pytest.mark.parametrize(
    "code",
    [
        TICKS,
        WAVES,
        "process.stdout.write('a')",
        f"#!/usr/bin/env node\n{CODE}",
        f"/**\n * Draws a thing.\n */\n{CODE}",
        "[1, 2].forEach((n) => {\n  process.stdout.write(`${n}`)\n})",
        "const text = `\nHello there\n`\nprocess\n  .stdout.write('\\x1b[H' + text)",
    ],
)
def test_awkward_code_survives_with_or_without_a_fence(code):
    assert extract(f"```js\n{code}\n```", "terminal")[:2] == (code, "fence")
    assert extract(code, "terminal")[:2] == (code, "heuristic")


def test_a_fence_on_one_line():
    assert extract("Try ```js console.log(1)``` now.", "terminal").code == "console.log(1)"


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "I cannot do that.",
        "You could use process.stdout.write for this.",
        "```js\n```",
        "```python\nprint('\\x1b[2J')\n```",
        "```\nJust some words.\n```",
    ],
)
def test_no_code(reply):
    assert extract(reply, "terminal") is None


@pytest.mark.parametrize(("kind", "code"), [("glsl", GLSL), ("wgsl", WGSL)])
def test_shaders_lose_only_the_whitespace_around_them(kind, code):
    assert extract(f"{SNIPPET}\n```{kind}\n\n{code}\n\n```", kind)[:2] == (code, "fence")
    assert extract(f"```\n{code}\n```", kind)[:2] == (code, "fence")
    assert extract(f"Here you are.\n\n{code}\n", kind)[:2] == (code, "heuristic")


def test_an_open_fence_is_reported_even_beside_a_closed_one():
    assert extract(f"```js\n{CODE}\n```\nIt wor", "terminal").closed
    assert not extract(f"{SNIPPET}\n```js\nconst a", "terminal").closed


PROSE = st.lists(st.sampled_from(["", "Here it is.", "Use `node`:", "```bash\nnode a.js\n```", "## Notes"]))
LINES = st.lists(st.sampled_from([*TICKS.split("\n"), "", "  }", "~~~~~~ ~", "\tlet é = `a`", "Hello there"]))


@given(
    PROSE,
    LINES,
    PROSE,
    st.sampled_from(["```", "````", "~~~"]),
    st.sampled_from(["\n", "\r\n"]),
    st.integers(0, 6),
)
def test_fenced_code_comes_back_exactly(before, lines, after, fence, newline, indent):
    code = "\n".join(["process.stdout.write('x');", *lines]).strip()
    block = [" " * indent + line for line in [f"{fence}js", *code.split("\n"), fence]]
    reply = "\n".join([*before, *block, *after]).replace("\n", newline)
    assert extract(reply, "terminal") == (code, "fence", True)


@given(
    st.lists(st.sampled_from(["```", "~~~", "`", "js", "\n", " ", "a", ";", "//", "process.stdout.write("]))
)
def test_any_text_gives_nothing_or_a_part_of_itself(pieces):
    reply = "".join(pieces)
    if found := extract(reply, "terminal"):
        assert found.code and all(line in reply for line in found.code.split("\n"))


@pytest.mark.parametrize("unit", ["`", "```\n", "``` ", " ", "a.", ");", "//", "~~~\n"])
def test_a_reply_of_the_largest_size_built_to_be_slow(unit):
    """Quadratic work would take minutes here, and so meet the suite's timeout."""
    assert (
        extract(f"```js\n{CODE}\n```\n" + unit * (SCRIPT_BYTES // len(unit)) + "!", "terminal").code == CODE
    )
