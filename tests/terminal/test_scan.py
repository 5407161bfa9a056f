import pytest
from hypothesis import given
from hypothesis import strategies as st

from glyphlive.terminal.scan import scan

BEYOND_THE_PARSER = "const deep = " + "[" * 400 + "]" * 400 + ";\n"

BROKEN = {
    "require": [
        "require('fs')",
        "require(name)",
        "const load = require; load('fs')",
        "const o = { require }",
        "`${require('fs')}`",
        r"requir\u0065('fs')",
        "module.require('fs')",
        "module.constructor._load('fs')",
        "process.mainModule.require('fs')",
        "require.main.require('fs')",
        "process.getBuiltinModule('fs')",
        "const { getBuiltinModule: get } = process",
        "arguments[1]('fs')",
        "var require; require('fs')",
        "function f(require) {} require('fs')",
        "{ let require } require('fs')",
        "class A { field = require('fs') }",
        "function f(a = require('fs')) {}",
    ],
    "import": ["import fs from 'fs'", "import('fs')", "await import(name)", "export * from 'fs'"],
    "child_process": ["require('child_process')", "import('node:child_process')", "child_process.exec('x')"],
    "sockets": [
        "require('node:net')",
        "import { get } from 'https'",
        "net.connect(1)",
        "fetch(url)",
        "new WebSocket(url)",
        "globalThis.fetch(url)",
        "global.globalThis['fet' + 'ch'](url)",
        "const { fetch } = globalThis",
        "fetch = fetch",
    ],
    "internals": [
        "process.binding('fs')",
        "process?.[`binding`]('fs')",
        "const p = process, key = 'bind' + 'ing'; p[key]('fs')",
        "let p; p = globalThis.process; p.dlopen()",
        "const { process: { binding } } = global",
        "const { ...rest } = process; rest.binding('fs')",
    ],
    "eval": [
        "eval('1')",
        "(0, eval)('1')",
        "new Function('return 1')",
        "(() => {}).constructor('return 1')",
        "const F = [].constructor.constructor",
        "[].map.constructor('return 1')",
        "const F = Object.getPrototypeOf(async function () {}).constructor",
    ],
}

INNOCENT = [
    "// require('fs')\n/* import x from 'y' */ console.log(\"require('net')\", `eval`, /fetch(a)/)",
    "const net = [1]; net.push(2)",
    "net = []; net.push(2)",
    "rocket.fetch(); rocket.require = { eval: 1, import() {}, get net() {} }",
    "fetch(); function fetch() {}",
    "function f({ net, a: [http = 1] }, ...tls) { return net + http + tls + arguments.length }",
    "for (const net of nets) net.draw(); try {} catch (dns) { dns }",
    "function f() { { var cluster = 1 } return cluster }",
    "const f = function fetch() { fetch() }; class WebSocket {} new WebSocket()",
    "function f(process) { process.binding() }",
    "net: for (;;) break net",
    "if (require.main === module) main(); module.exports = { main }",
    "typeof require; f instanceof Function",
    "class A { #x = 5_000; static { } clone() { return new this.constructor('a') } }",
    "a?.b ?? c; try {} catch {}",
    "const { stdout } = process; stdout.write('\\033[2J'); return",
    "#!/usr/bin/env node\r\nconsole.log(1)\r\n",
    "let a = b, b = a; a.binding",
    "const s = " + " + ".join(["'a'"] * 3000),
]


@pytest.mark.parametrize(("rule", "code"), [(rule, code) for rule in BROKEN for code in BROKEN[rule]])
def test_a_broken_rule_is_found_with_its_line(rule, code):
    found = scan(f"// first\r\n\n{code}\neval('later')")
    assert found.parsed
    assert (found.violation.rule, found.violation.line) == (rule, 3)
    assert "Line 3" in found.violation.message


@pytest.mark.parametrize("code", INNOCENT, ids=lambda code: code[:40])
def test_look_alikes_and_modern_syntax_pass(code):
    found = scan(code)
    assert (found.parsed, found.module, found.violation) == (True, False, None)


@pytest.mark.parametrize(
    "code", ["await sleep(1)", "export const a = import.meta.url", "for await (a of b);"]
)
def test_module_syntax_makes_a_module(code):
    found = scan(code)
    assert (found.parsed, found.module, found.violation) == (True, True, None)


@pytest.mark.parametrize(
    ("code", "rule"),
    [
        ("require('fs')", "require"),
        ("import('fs')", "import"),
        ("globalThis.fetch(1)", "sockets"),
        ("process.binding('fs')", "internals"),
        ("const net = { eval: 'require' }; rocket.fetch(net) // import", None),
    ],
)
def test_code_beyond_the_parser_is_judged_by_its_tokens(code, rule):
    found = scan(BEYOND_THE_PARSER + code)
    assert not found.parsed
    assert (found.violation and (found.violation.rule, found.violation.line)) == (rule and (rule, 2))


def test_a_module_name_cannot_put_escapes_in_the_message():
    assert scan(r"require('\x1b[2J')").violation.message.isprintable()


PIECES = [*"(){}[];,.=`'\"/\\\n#*:<", "${", "=>", "...", "?.", "a", "1", "\ud83d", "😀", "\\u", "\0"]
WORDS = ["const ", "class ", "function ", "async ", "await ", "import ", "process", "constructor", "new "]


@given(st.lists(st.sampled_from(PIECES + WORDS), max_size=20).map("".join))
def test_any_text_gets_an_answer(code):
    found = scan(code)
    assert found.violation is None or 1 <= found.violation.line <= code.count("\n") + 1
