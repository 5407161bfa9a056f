"""Mechanical checkers: how they are written, and what each makes of an answer. checking.py runs the two
that need a process of their own."""

import json
import math
import re
from typing import Any

import msgspec

from glyphlive.errors import BadInput
from glyphlive.lab.numbers import as_number, final_number
from glyphlive.lab.records import Check, Checked, Task

SETTLING = ("number", "tests")
"""The checks that tell right from wrong. Two answers that meet the others may still differ in worth."""

_NEEDS = {
    "number": "expect",
    "json": "type",
    "tests": "code",
    "max_words": "n",
    "keywords": "all",
    "regex": "pattern",
}
_FLAGS = {"i": re.I, "m": re.M, "s": re.S}
_FENCE = re.compile(r"```[^\n`]*\n(.*?)```", re.S)


def parse_check(written: str | dict[str, Any]) -> Check:
    """A check as an object, as JSON text, or in short: `number:42`, `json:name,age`, `max_words:80`,
    `keywords:a,b`, `regex:^\\d+$`, `tests:CODE`. Raises BadInput."""
    try:
        check = msgspec.convert(
            _fields(written) if isinstance(written, str) else written, Check, strict=False
        )
    except (ValueError, RecursionError) as error:
        raise BadInput(f"The check cannot be read: {error}.") from None
    if fault := fault_in(check):
        raise BadInput(fault)
    return check


def _fields(written: str) -> object:
    if written.lstrip().startswith("{"):
        return json.loads(written)
    name, _, argument = written.partition(":")
    name = re.sub(r"[\s-]+", "_", name.strip().casefold())
    items = [item.strip() for item in argument.split(",") if item.strip()]
    values = {"number": as_number(argument), "keywords": items, "json": items}
    key = "keys" if name == "json" else _NEEDS.get(name, "code")
    return {"type": name, key: values.get(name, argument.strip())}


def fault_in(check: Check) -> str | None:
    if check.type not in _NEEDS:
        return f"A check's type is one of {', '.join(_NEEDS)}; not {check.type[:40]!r}."
    if getattr(check, _NEEDS[check.type]) in (None, "", []):
        return f"A {check.type} check needs `{_NEEDS[check.type]}`."
    if check.pattern:
        try:
            re.compile(check.pattern, flags_of(check))
        except (re.error, OverflowError, RecursionError) as error:
            return f"The check's pattern is not valid: {error}."
    if check.schema is not None:
        import jsonschema  # slow to import, and seldom needed

        try:
            jsonschema.validators.validator_for(check.schema).check_schema(check.schema)
        except jsonschema.SchemaError as error:
            return f"The check's schema is not valid: {error.message}."
    return None


def flags_of(check: Check) -> int:
    return sum(flag for letter, flag in _FLAGS.items() if letter in (check.flags or ""))


def check_for(task: Task) -> Check | None:
    """A known answer that is just a number needs no judge."""
    if task.check is None and (number := as_number(task.expected or "")) is not None:
        return Check("number", expect=number)
    return task.check if task.check and not fault_in(task.check) else None


def check_text(check: Check, reply: str, prompt: str) -> Checked:
    """Applies a number, JSON, word limit or keywords check. Raises BadInput for an unusable schema."""
    if check.type == "number":
        return _number(check, final_number(reply, prompt))
    if check.type == "json":
        return _json(check, reply)
    if check.type == "max_words":
        words = sum(any(map(str.isalnum, word)) for word in reply.split())
        return Checked(words <= (check.n or 0), f"{words} words, with a limit of {check.n}")
    missing = [word for word in check.all or () if not re.search(rf"(?<!\w){re.escape(word)}", reply, re.I)]
    return Checked(not missing, f"lacks {', '.join(missing)}" if missing else "has every keyword")


def _number(check: Check, found: float | None) -> Checked:
    if found is None:
        return Checked(False, "gives no number")
    right = math.isclose(found, check.expect or 0, abs_tol=(check.tolerance or 0) * (1 + 1e-9))
    return Checked(right, f"comes to {found:.12g}" + ("" if right else f", not {check.expect:.12g}"))


def _json(check: Check, reply: str) -> Checked:
    fenced = _FENCE.search(reply)
    try:
        value = msgspec.json.decode(fenced[1] if fenced and reply.lstrip()[0] not in '{["' else reply)
    except (ValueError, RecursionError) as error:
        return Checked(False, f"is not JSON: {error}")
    if missing := [key for key in check.keys or () if not isinstance(value, dict) or key not in value]:
        return Checked(False, f"lacks the keys {', '.join(missing)}")
    fault = _schema_fault(check.schema, value) if check.schema else None
    return Checked(not fault, f"breaks the schema: {fault}" if fault else "is valid JSON")


def _schema_fault(schema: dict[str, Any], value: Any) -> str | None:
    import jsonschema
    import referencing.exceptions

    # An empty registry, since the default one would fetch any URL that a `$ref` names.
    validator = jsonschema.validators.validator_for(schema)(schema, registry=referencing.Registry())
    try:
        return next((error.message[:200] for error in validator.iter_errors(value)), None)
    except (referencing.exceptions.Unresolvable, RecursionError) as error:
        raise BadInput(f"The check's schema refers to something outside itself: {error}.") from None
