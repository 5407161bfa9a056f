"""Finds the code in a model's answer, in one pass, however untidily it is fenced."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from glyphlive.duel.records import Extraction, Kind


class Extracted(NamedTuple):
    code: str
    extraction: Extraction
    closed: bool  # every fence of this language was closed, so a later cut took only prose


class _Language(NamedTuple):
    tags: tuple[str, ...]
    proof: re.Pattern[str]  # enough to call unfenced text a program
    hint: re.Pattern[str]  # tells the whole program from a snippet beside it


_GLSL_MAIN = re.compile(r"\bvoid\s+main(Image)?\s*\(")
_WGSL_MAIN = re.compile(r"@fragment\b")
_LANGUAGES: dict[Kind, _Language] = {
    "terminal": _Language(
        ("js", "javascript", "node", "nodejs", "node.js", "mjs", "cjs", "jsx", "ecmascript"),
        re.compile(r"process\.stdout\.write|(\\x1b|\\u001b|\\033|\x1b)\[", re.I),
        re.compile(r"stdout|console\.|\\x1b|\\u001b|\\033", re.I),
    ),
    "glsl": _Language(
        ("glsl", "frag", "fragment", "shader", "essl", "glsles", "webgl", "webgl2", "c", "cpp", "c++"),
        _GLSL_MAIN,
        _GLSL_MAIN,
    ),
    "wgsl": _Language(("wgsl", "webgpu", "shader", "rust"), _WGSL_MAIN, _WGSL_MAIN),
}
_NO_TAG = ("", "text", "txt", "plaintext", "code")

_FENCE = re.compile(r"`{3,}|~{3,}")
_GLUED_CLOSER = re.compile(r"(?<!`)`{3,}+\s*+$|(?<=[;})])`{3,}+\s*+[A-Z][^\"'`]*+$")
_INFO = re.compile(r"[ \t]*+\{?\.?([A-Za-z][\w+#.-]*+)?(.*)")
_ATTRIBUTES = re.compile(r"[:{}]|\s++(\{|[\w-]++=[\"'\w]|[\w./-]++\s*+$)|\s*+$")
_NONCE_ECHO = re.compile(r"\s*+(<!--\s*+)?nonce:\s*+[0-9a-f]{8,}\s*+(-->)?\s*+", re.I)
_STARTS_CODE = re.compile(
    r"""\s*+(//|/\*|\#(!|version|define|ifdef)|@\w|;?[(\[]|["']use\ |[\w$.]++(\(|\[|\s*+[-+*]?=)
    |(const|let|var|function|class|async|await|import|export|precision|uniform|out|void|float|vec\d|fn|struct)\b
    |(for|while|if|try|do)\s*+[({])""",
    re.X,
)
_ENDS_CODE = re.compile(r"[;{})\]]\s*+(//.*)?$|\*/\s*+$")
_PROSE = re.compile(r"\s*+([-*]\s|\d++\.\s|\#++\s|\*\*|[A-Z][a-z']*+[,:!.]?\s++[A-Za-z`])")


@dataclass
class _Block:
    """A fenced block, or with no `fence` the text between two."""

    fence: str = ""
    tag: str = ""
    indent: int = 0
    lines: list[str] = field(default_factory=list)
    closed: bool = False

    @property
    def text(self) -> str:
        return "\n".join(self.lines).strip()


def extract(reply: str, kind: Kind) -> Extracted | None:
    """`reply` is free of reasoning. The best fence wins; failing any, unfenced text that is plainly code."""
    language = _LANGUAGES[kind]
    lines = [line for line in re.split(r"\r\n?|\n", reply) if not _NONCE_ECHO.fullmatch(line)]
    blocks = _split(lines, language)
    fenced = [block for block in blocks if block.fence and _holds_code(block, language)]
    bare = max((_bare_code(block.lines, language) for block in blocks if not block.fence), key=len)
    # An untagged fence that opens after a whole program and never closes is that program's stray closer.
    if bare and not any(block.tag or block.closed for block in fenced):
        fenced = [block for block in fenced if len(_bare_code(block.lines, language)) > len(bare)]
    if fenced:
        best = max(reversed(fenced), key=lambda block: _merit(block, language))
        return Extracted(best.text, "fence", all(block.closed for block in fenced))
    return Extracted(bare, "heuristic", closed=False) if bare else None


def _merit(block: _Block, language: _Language) -> tuple[bool, int]:
    """An untagged block must be much the longer to beat a tagged one."""
    text = block.text
    return bool(language.hint.search(text)), len(text) * (3 if block.tag in language.tags else 1)


def _holds_code(block: _Block, language: _Language) -> bool:
    if block.tag in language.tags:
        return bool(block.text)
    return block.tag in _NO_TAG and any(map(_STARTS_CODE.match, block.lines))


def _split(lines: list[str], language: _Language) -> list[_Block]:
    blocks = [_Block()]
    in_bare_code = False  # where tildes are part of a picture
    for line in lines:
        block = blocks[-1]
        if block.fence:
            blocks += _continue_fenced(block, line, language)
        elif (opened := _open(line, language)) and (
            "```" in line or opened[0].tag in language.tags or not in_bare_code
        ):
            block.lines.append(line.partition(opened[0].fence)[0])
            blocks += opened
        else:
            block.lines.append(line)
            in_bare_code = in_bare_code or bool(_STARTS_CODE.match(line))
    return blocks


def _open(line: str, language: _Language) -> list[_Block]:
    """The block that this line opens, if any, and the prose after it if the same line closes it."""
    fence = _FENCE.search(line)
    if not fence or not (info := _INFO.match(line, fence.end())):
        return []
    before, tag, rest = line[: fence.start()], (info[1] or "").lower(), info[2]
    block = _Block(fence[0], tag, 0 if before.strip() else len(before))
    if tag in ("markdown", "md") or before.lstrip().startswith("//"):
        return []
    if _ATTRIBUTES.match(rest) and fence[0] not in rest:
        return [block]
    if before.strip() and not (tag in language.tags and rest[:1].isspace() and fence[0] in rest):
        return []  # a string or a sentence that mentions a fence
    if tag not in language.tags:
        block.tag, rest = "", line[fence.end() :]
    code, closer, _ = rest.partition(fence[0])
    block.lines.append(code)
    block.closed = bool(closer)
    return [block, _Block()] if closer else [block]


def _continue_fenced(block: _Block, line: str, language: _Language) -> list[_Block]:
    """Takes a line into an open block, and returns the blocks that follow if the line ends it."""
    stripped, mark = line.strip(), block.fence[0]
    if stripped.startswith(block.fence):
        rest = stripped.lstrip(mark)
        if re.fullmatch(r"[a-z][\w+#.-]*+(\s++\w++=.*)?", rest) or rest.lower() in language.tags:
            return _open(line, language) or [_Block()]  # a new block, so this one's closer was left out
        if not rest or rest.lstrip()[0].isalpha():
            block.closed = True
            return [_Block()]
    elif (
        mark == "`" and (glued := _GLUED_CLOSER.search(line)) and "//" not in line and block.fence in glued[0]
    ):
        block.lines.append(line[: glued.start()])
        block.closed = True
        return [_Block()]
    block.lines.append(line[min(block.indent, len(line) - len(line.lstrip())) :])
    return []


def _bare_code(lines: list[str], language: _Language) -> str:
    """The lines from the first that reads as code to the last, if they are plainly a program."""
    code = [number for number, line in enumerate(lines) if _is_code(line)]
    text = "\n".join(lines[code[0] : code[-1] + 1]).strip() if code else ""
    return text if language.proof.search(text) else ""


def _is_code(line: str) -> bool:
    return not _PROSE.match(line) and bool(_STARTS_CODE.match(line) or _ENDS_CODE.search(line[-200:]))
