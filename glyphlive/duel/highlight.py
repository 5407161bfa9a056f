"""Cuts JavaScript, GLSL or WGSL into tokens with a style each, in linear time whatever the text.

Pygments' lexers are quadratic on unclosed comments and regular expressions, which a model can write.
"""

import re
from collections.abc import Iterator
from typing import Literal, cast

from glyphlive.duel.records import Kind

Style = Literal["", "keyword", "builtin", "string", "number", "comment", "operator"]
Token = tuple[str, Style]

_COMMON_KEYWORDS = "break case const continue default else false for if return switch true while "
_KEYWORDS: dict[Kind, str] = {
    "terminal": """async await catch class delete do export extends finally function import in instanceof
        let new null of static super this throw try typeof undefined var void yield""",
    "glsl": "discard do highp in inout layout lowp mediump out precision struct uniform void",
    "wgsl": "alias continuing discard enable fn let loop override struct var",
}
_SHADER_BUILTINS = """abs acos asin atan2? ceil clamp cos cross distance dot exp2? floor fract length log2?
    max min mix mod normalize pow reflect refract round select sign sin smoothstep sqrt step tanh? bool float
    u?int [fiu]32 array [biu]?vec[234][fiuh]? mat[234](?:x[234])?[fh]? gl_[A-Za-z]+"""
_BUILTINS: dict[Kind, str] = {
    "terminal": """(?:Float|Int|Uint)[0-9]+Array Array Buffer Date Error Infinity JSON Map Math NaN
        Number Object Promise Set String console globalThis performance process require
        (?:set|clear)(?:Interval|Timeout)""",
    "glsl": _SHADER_BUILTINS,
    "wgsl": _SHADER_BUILTINS,
}

# No branch reads far and then fails: an unclosed string or comment is a token too.
_TOKEN = r"""
      (?P<space>\s+)
    | (?P<comment>//.* | /\*(?s:.*?)(?:\*/|\Z))
    | (?P<string>"(?:\\.|[^"\n])*+"? | '(?:\\.|[^'\n])*+'?)
    | (?P<number>\.?[0-9](?:[eE][+-](?=[0-9])|[\w.])*+)
    | (?P<word>[\#@]?[\w$]+)
    | (?P<operator>=>|->|\.\.\.|\?\.|\+\+|--|[=!]==|(?:\*\*|&&|\|\||\?\?|<<|>>>?|[-+*/%&|^<>=!~?])=?)
    | (?P<other>.)
"""
_NEXT = re.compile(_TOKEN, re.VERBOSE)
_TEMPLATE_TEXT = re.compile(r"(?s).(?:\\.|\$(?!\{)|[^`$])*+(?:`|\$\{)?")
_REGEX_LITERAL = re.compile(r"/(?:\\.|\[(?:\\.|[^\]\n])*+\]|[^/\[\n])++/[a-z]*")
_LONGEST_REGEX = 120


def tokens(code: str, kind: Kind) -> Iterator[Token]:
    """The texts add up to `code`. White space between tokens is a token too, with no style."""
    words = _WordStyles(kind)
    braces: list[str] = []  # "{", or "${" where the closing brace goes back into a template
    position, expects_value = 0, True
    while match := _NEXT.match(code, position):
        text, group = match[0], match.lastgroup
        style = words[text] if group == "word" else cast(Style, "" if group in ("space", "other") else group)
        if kind == "terminal" and text in ("{", "}", "`", "/"):
            if text == "{":
                braces.append(text)
            elif literal := _literal(code, position, braces, expects_value):
                text, style = literal, "string"
        if group not in ("space", "comment"):
            expects_value = style in ("operator", "keyword") or text[-1] in "([{,;:"
        position += len(text)
        yield text, style


def _literal(code: str, position: int, braces: list[str], expects_value: bool) -> str | None:
    """The regular expression or stretch of template that starts here, if one does."""
    if code[position] == "/":
        match = _REGEX_LITERAL.match(code, position, position + _LONGEST_REGEX) if expects_value else None
    elif code[position] == "`" or (braces and braces.pop() == "${"):
        match = _TEMPLATE_TEXT.match(code, position)
        if match and match[0].endswith("${"):
            braces.append("${")
    else:
        return None
    return match and match[0]


class _WordStyles(dict[str, Style]):
    def __init__(self, kind: Kind) -> None:
        super().__init__(dict.fromkeys((_COMMON_KEYWORDS + _KEYWORDS[kind]).split(), "keyword"))
        self._builtin = re.compile("|".join(_BUILTINS[kind].split()))

    def __missing__(self, word: str) -> Style:
        self[word] = "keyword" if word[0] in "#@" else "builtin" if self._builtin.fullmatch(word) else ""
        return self[word]
