"""The rules of the game, checked on a script's syntax tree. The security boundary is the sandbox."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

import esprima
from esprima.parser import Parser
from msgspec import Struct

from glyphlive.terminal.scopes import (
    FUNCTIONS,
    Node,
    Scope,
    constant_text,
    global_path,
    member_path,
    property_name,
    references,
)

Rule = Literal["require", "import", "child_process", "sockets", "internals", "eval"]

_REASONS: dict[Rule, str] = {
    "require": "scripts may not require modules",
    "import": "scripts may not import modules",
    "child_process": "scripts may not start other processes",
    "sockets": "scripts may not open sockets",
    "internals": "scripts may not reach into Node's internals",
    "eval": "scripts may not run text as code",
}
_MODULES: dict[str, Rule] = {
    **dict.fromkeys(("child_process", "cluster"), "child_process"),
    **dict.fromkeys(("net", "dgram", "dns", "tls", "http", "https", "http2"), "sockets"),
}
_GLOBALS: dict[str, Rule] = {
    **dict.fromkeys(("require", "process.mainModule", "process.getBuiltinModule"), "require"),
    **dict.fromkeys(("module.require", "module.constructor", "module.__proto__"), "require"),
    "arguments": "require",  # at the top level, arguments[1] is require
    "process.execve": "child_process",
    **dict.fromkeys(("fetch", "WebSocket", "EventSource", "XMLHttpRequest"), "sockets"),
    **dict.fromkeys(("process.binding", "process._linkedBinding", "process.dlopen"), "internals"),
    **dict.fromkeys(("eval", "Function"), "eval"),
}
_FORBIDDEN = _MODULES | _GLOBALS
_AMBIENT = {*_GLOBALS, "process", "module", "global", "globalThis"}
_IMPORTS = ("ImportDeclaration", "ImportExpression", "ExportAllDeclaration", "ExportNamedDeclaration")


class Violation(Struct, frozen=True):
    rule: Rule
    line: int
    message: str  # a whole sentence for viewers, with the line


class Scan(Struct, frozen=True):
    """Where `parsed` is false, `module` is a guess and the violation, found in tokens, needs Node's word."""

    parsed: bool
    module: bool
    violation: Violation | None


def scan(code: str) -> Scan:
    """Finds the first broken rule. Like Node 22, it takes code for CommonJS unless only a module parses."""
    reached = []
    for module in (False, True) if may_be_module(code) else (False,):
        try:
            tree = _parse(code, module)
        except esprima.Error as error:
            reached.append(error.index or 0)
        except RecursionError:
            reached.append(len(code))
        else:
            return Scan(True, module, min(_in_tree(tree), key=lambda found: found.line, default=None))
    return Scan(False, reached[-1] > reached[0], next(_in_tokens(code), None))


def may_be_module(code: str) -> bool:
    return bool(re.search(r"\b(import|export|await)\b", code))


def _parse(code: str, module: bool) -> Node:
    """The parser itself, without the validating pass of `esprima.parse`: Node reports those errors better."""
    parser = Parser(code, {"sourceType": "module" if module else "script"})
    parser.context.inFunctionBody = not module  # CommonJS allows a top-level return
    return parser.parseModule() if module else parser.parseScript()


def _violation(rule: Rule, line: int, what: str) -> Violation:
    return Violation(rule, line, f"Line {line} uses {what}: {_REASONS[rule]} (rule: {rule}).")


def _in_tree(tree: Node) -> Iterator[Violation]:
    harmless: set[int] = set()
    for node, scope in references(tree, _AMBIENT):
        harmless.update(map(id, _only_inspected(node, scope)))
        if id(node) not in harmless and (broken := _judge(node, scope)):
            yield _violation(broken[0], node._line, broken[1])


def _only_inspected(node: Node, scope: Scope) -> Iterator[Node]:
    """Names in idioms that load nothing: `typeof require`, `require.main === module`, `instanceof`."""
    if node.operator == "typeof":
        yield node.argument
    elif node.operator == "instanceof":
        yield node.right
    elif node.operator in ("===", "==", "!==", "!="):
        for operand in (node.left, node.right):
            if operand.type == "MemberExpression" and global_path(operand, scope) == "require.main":
                yield operand.object


def _judge(node: Node, scope: Scope) -> tuple[Rule, str] | None:
    if node.type in _IMPORTS and node.source:
        return _loading("import", node.source, scope)
    if node.type == "CallExpression" and node.arguments and global_path(node.callee, scope) == "require":
        return _loading("require", node.arguments[0], scope)
    if (path := global_path(node, scope)) in _FORBIDDEN:
        return _FORBIDDEN[path], path
    if _is_function_constructor(node, scope):
        return "eval", "the Function constructor"
    return None


def _loading(how: Rule, specifier: Node, scope: Scope) -> tuple[Rule, str]:
    name = constant_text(specifier, scope)
    if name is None or not re.fullmatch(r"[\w@:./-]{1,60}", name):  # the message goes to terminals
        return how, how
    return _MODULES.get(name.removeprefix("node:"), how), f"{how}('{name}')"


def _is_function_constructor(node: Node, scope: Scope) -> bool:
    """Such as `(() => {}).constructor`, `x.constructor.constructor` and `f.constructor("code")`."""
    if node.type == "CallExpression":
        takes_text = node.arguments and constant_text(node.arguments[-1], scope) is not None
        return bool(takes_text) and _is_constructor(node.callee, scope)
    if not _is_constructor(node, scope):
        return False
    owner = node.object
    if owner.type == "CallExpression" and global_path(owner.callee, scope) == "Object.getPrototypeOf":
        owner = next(iter(owner.arguments), owner)
    return owner.type in FUNCTIONS or _is_constructor(owner, scope)


def _is_constructor(node: Node, scope: Scope) -> bool:
    return bool(node.type == "MemberExpression" and property_name(node, scope) == "constructor")


def _in_tokens(code: str) -> Iterator[Violation]:
    """For valid code beyond the parser. With no scopes to go by, a name declared anywhere is local."""
    tokens = [("", 0), ("", 0), *_tokens(code), ("", 0)]
    words = [word for word, _ in tokens]
    declarers = ("const", "let", "var", "function", "class")
    local = {word for before, word in pairwise(words) if before in declarers} - {"require"}
    for (word, line), owner, before, after in zip(tokens[2:], words, words[1:], words[3:], strict=False):
        path = member_path(member_path("globalThis", owner), word) if before in (".", "?.") else word
        if path == "import" and after not in (".", ":"):
            yield _violation("import", line, "import")
        elif path in _FORBIDDEN and path not in (*_MODULES, "arguments"):
            is_key = before in ("{", ",") and after == ":"
            if not is_key and path not in local and before != "typeof":
                yield _violation(_FORBIDDEN[path], line, path)


def _tokens(code: str) -> list[tuple[str, int]]:
    try:
        return [(token.value, token.loc.start.line) for token in esprima.tokenize(code, loc=True)]
    except (esprima.Error, RecursionError):  # then strings and comments cannot be told from code
        lines = enumerate(code.split("\n"), 1)
        return [(word, number) for number, line in lines for word in re.findall(r"[\w$]+|\S", line)]
