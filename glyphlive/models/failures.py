"""Turns what went wrong into a cause and a next step, quoting a provider only where that is safe."""

import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http import HTTPStatus

import msgspec

from glyphlive.disk import UNREADABLE_JSON
from glyphlive.models.calls import CallFailed
from glyphlive.models.providers import Provider
from glyphlive.models.reasoning import HIDDEN_KEY, TAGS

_QUOTED_CHARS = 300
_TELLING_CHARS = 8  # a run this long, shared with a key or a model's output, counts as repeating it
_TRANSIENT = {408, 429, 500, 502, 503, 504, 529}
_PERHAPS_BILLED = {408, 504, 524}  # the work may have gone on behind a gateway that stopped waiting
_NO_CREDIT = re.compile(r"insufficient_quota|insufficient (balance|credits)|credit balance", re.I)
_TOO_LONG = re.compile(r"context[ _](size|length|window)|too long", re.I)
_QUOTES_A_MODEL = re.compile(
    "|".join(map(re.escape, TAGS))
    + r"""|\b(reasoning(_content|_details)?|thinking|thought)\\?["']?\s*[:=]"""
    + r"|pars(e|ing) (input|output|tool|message)",
    re.I,
)


def rejection(
    provider: Provider, model_id: str, status: int, body: bytes, retry_after: str | None = None
) -> CallFailed:
    """For an HTTP status other than 200."""
    message, code = _read_error(body)
    failure = _explain(provider, model_id, status, f"{code} {message}", _quote(message, provider.key))
    failure.retry_after_s = _seconds(retry_after)
    failure.unbilled = status not in _PERHAPS_BILLED
    if status in (400, 422):
        if "max_completion_tokens" in message and re.search("unsupported|not supported", message, re.I):
            failure.unwanted_field = "max_tokens"
        elif b"stream_options" in body:
            failure.unwanted_field = "stream_options"
    return failure


def stream_error(provider: Provider, model_id: str, event: bytes, generated: str) -> CallFailed:
    """For an error inside a 200. `generated` is all that the model had sent, reasoning included."""
    message, code = _read_error(event)
    status = int(found[0]) if (found := re.search(r"\b[45]\d\d\b", code)) else None
    said = _quote(message, provider.key, generated)
    failure = _explain(provider, model_id, status, f"{code} {message}", said)
    failure.transient = failure.transient and not generated
    return failure


def _explain(provider: Provider, model_id: str, status: int | None, clues: str, said: str) -> CallFailed:
    transient = False
    if status == 402 or _NO_CREDIT.search(clues):
        detail, step = "The provider's account is out of credit.", "Add credit, or choose another model."
    elif status in (401, 403):
        detail = "The provider denied access."
        step = (
            "Check the key, and that it may use this model."
            if provider.key
            else "No key is set for this URL: set `api_key_env`, or enter one on the presenter page."
        )
    elif status == 404:
        detail, step = "The provider does not know this model.", _not_found_step(provider, model_id, clues)
    elif status and 300 <= status < 400:
        detail = "The provider answered with a redirect."
        step = "Redirects are not followed, so that a key cannot stray. Set `base_url` to the final address."
    elif status == 429:
        detail, step, transient = "The provider is limiting requests.", "Wait a little and try again.", True
    elif _TOO_LONG.search(clues):
        detail = "The request does not fit the model's context."
        step = provider.preset.context_cure
    elif status and status < 500 and status not in _TRANSIENT:
        detail, step = "The provider rejected the request.", "Check the model's name and settings."
    else:
        detail, step = "The provider had an error.", "Try again, or choose another model."
        transient = status in _TRANSIENT
    phrase = next((f" {known.phrase}" for known in HTTPStatus if known == status), "")
    answered = f"answered {status}{phrase}" if status else "reported an error"
    cure = f"{detail} {provider.base_url} {answered}{said}. {step}"
    return CallFailed(detail, cure, status=status, transient=transient)


def _not_found_step(provider: Provider, model_id: str, clues: str) -> str:
    if "model" not in clues.lower():
        return "Check the model's name, and `base_url`, which usually ends in /v1."
    return f"Run `ollama pull {model_id}`." if provider.preset_name == "ollama" else "Check the model's name."


def _read_error(body: bytes) -> tuple[str, str]:
    """The message and the codes. Nothing else in a body is used: it may echo the request or the reply."""
    try:
        error = msgspec.json.decode(body)
    except UNREADABLE_JSON:
        return "", ""
    if isinstance(error, list) and error:  # Gemini
        error = error[0]
    if isinstance(error, dict) and isinstance(choices := error.get("choices"), list) and choices:
        error = error if error.get("error") else choices[0]
    if isinstance(error, dict):
        error = error.get("error") or error
    if not isinstance(error, dict):
        return error if isinstance(error, str) else "", ""
    message = error.get("message") or error.get("detail")
    return message if isinstance(message, str) else "", f"{error.get('code')} {error.get('type')}"


def _quote(message: str, key: str | None, generated: str = "") -> str:
    if not message.strip():
        return ""
    repeats_model = any(run in generated for run in _runs(message[:_QUOTED_CHARS]))
    if repeats_model or _QUOTES_A_MODEL.search(message):
        return " (its message is withheld, as it may repeat the model's reasoning)"
    parts = _runs(key) if key and len(key) > 3 else set()
    words = [
        HIDDEN_KEY if "***" in word or any(part in word for part in parts) else word
        for word in message.split(maxsplit=_QUOTED_CHARS)[:_QUOTED_CHARS]
    ]
    return f': "{"".join(filter(str.isprintable, " ".join(words)))[:_QUOTED_CHARS].rstrip(".")}"'


def _runs(text: str) -> set[str]:
    return {text[start : start + _TELLING_CHARS] for start in range(max(1, len(text) - _TELLING_CHARS + 1))}


def _seconds(retry_after: str | None) -> float | None:
    if retry_after is None:
        return None
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", retry_after):
        return float(retry_after)
    try:
        return max(0.0, (parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds())
    except (ValueError, TypeError, OverflowError):
        return None
