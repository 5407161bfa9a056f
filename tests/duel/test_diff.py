import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glyphlive import house
from glyphlive.duel.diff import diff
from glyphlive.duel.highlight import tokens
from glyphlive.duel.subsequence import EXACT_LENGTH, Matcher

PIECES = [
    *"(){}[];,.=`'\"/\\\n *\t\r#",
    "${",
    "/*",
    "*/",
    "//",
    "const ",
    "a",
    "b",
    "1.5e-3",
    "😀",
    "f(x);\n",
]
sources = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)


def marked(line):
    return line and "".join(f"«{text}»" if changed else text for text, _, changed in line.spans)


def shown(before, after):
    return [(marked(row.before), marked(row.after)) for row in diff(before, after, "terminal").rows]


def test_only_the_tokens_that_changed_are_marked():
    assert shown("const fps = 30; // a slow rate", "let fps = 60; // a quick rate") == [
        ("«const» fps = «30»; // a «slow» rate", "«let» fps = «60»; // a «quick» rate")
    ]


def test_an_inserted_line_borrows_nothing_from_its_neighbours():
    assert shown("a();\nc();\n", "a();\nb();\nc();\n") == [
        ("a();", "a();"),
        (None, "«b();»"),
        ("c();", "c();"),
    ]


def test_unrelated_lines_are_replaced_whole():
    result = diff("draw(x, y, z);", "sum = f(1) * 2 + 3;", "terminal")
    assert (result.similarity, result.removed, result.added) == (0, 9, 11)


@pytest.mark.parametrize("after", ["if(a){b(1)}", "\ufeffif (a) {\r\n\r\n\tb(1)\r\n}\r\n"])
def test_layout_is_no_change(after):
    result = diff("if (a) {\n  b(1)\n}", after, "terminal")
    assert (result.added, result.removed, result.similarity) == (0, 0, 1)
    assert not any(row.changed for row in result.rows)


def test_space_inside_a_string_is_a_change():
    assert diff("write('a b')", "write('a  b')", "terminal").added == 1


@pytest.mark.parametrize(
    ("kind", "code", "styled"),
    [
        ("terminal", "a / 2 / b", [("/", "operator"), ("2", "number"), ("/", "operator")]),
        ("terminal", "f(/['/]/g) // it's", [("/['/]/g", "string"), ("// it's", "comment")]),
        (
            "terminal",
            "`a${{ b: Math }}\\`c`",
            [("`a${", "string"), ("Math", "builtin"), ("}\\`c`", "string")],
        ),
        (
            "glsl",
            "#version 300\nout vec4 c;",
            [("#version", "keyword"), ("300", "number"), ("out", "keyword"), ("vec4", "builtin")],
        ),
        (
            "wgsl",
            "@fragment fn f(p: vec2f)",
            [("@fragment", "keyword"), ("fn", "keyword"), ("vec2f", "builtin")],
        ),
    ],
)
def test_styles(kind, code, styled):
    assert [token for token in tokens(code, kind) if token[1]] == styled


@given(sources, sources, st.sampled_from(["terminal", "glsl", "wgsl"]))
def test_the_rows_hold_both_programs_exactly(before, after, kind):
    rows = diff(before, after, kind).rows
    kept = []
    for code, lines in ((before, [row.before for row in rows]), (after, [row.after for row in rows])):
        lines = [line for line in lines if line]
        assert [line.number for line in lines] == list(range(1, len(lines) + 1))
        text = "\n".join("".join(span[0] for span in line.spans) for line in lines)
        assert text == code.replace("\r\n", "\n").removesuffix("\n")
        kept.append("".join("".join(span[0].split()) for line in lines for span in line.spans if not span[2]))
    assert kept[0] == kept[1]


def longest_length(a, b):
    row = [0] * (len(b) + 1)
    for x in a:
        above, row = row, [0]
        for j, y in enumerate(b):
            row.append(above[j] + 1 if x == y else max(above[j + 1], row[-1]))
    return row[-1]


def assert_common(pairs, a, b):
    assert all(a[i] == b[j] for i, j in pairs)
    for indices in zip(*pairs, strict=True):
        assert list(indices) == sorted(set(indices))


@given(st.text("abc", max_size=40), st.text("abc", max_size=40))
def test_short_sequences_get_the_longest_subsequence(a, b):
    pairs = Matcher().pairs(a, b)
    assert_common(pairs, a, b)
    assert len(pairs) == longest_length(a, b)


@pytest.mark.parametrize(("alphabet", "approximate"), [(2, True), (50, False)])
def test_long_sequences_keep_their_place_through_scattered_edits(alphabet, approximate):
    dice = random.Random(1)
    a = dice.choices(range(alphabet), k=3 * EXACT_LENGTH)
    b = [item for item in a if dice.random() > 0.02]
    matcher = Matcher()
    pairs = matcher.pairs(a, b)
    assert_common(pairs, a, b)
    assert len(pairs) > 0.99 * len(b)
    assert matcher.approximate == approximate


def test_one_edit_in_a_long_minified_line_is_one_edit():
    minified = "".join(f"var v{n}=f({n},x);" for n in range(5000))
    result = diff(minified, minified.replace("f(77,", "g(77,").replace("f(4321,", "g(4321,"), "terminal")
    assert (result.added, result.removed, result.coarse) == (2, 2, False)


def test_two_real_scripts_share_their_common_ending():
    rows = diff(house.source("terminal", "aurora"), house.source("terminal", "maze"), "terminal").rows
    assert rows[0].changed
    assert not any(row.changed for row in rows[-8:])
