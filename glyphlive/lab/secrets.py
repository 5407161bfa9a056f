"""Spots credentials and account numbers, which must not be copied into the vault or replayed to anyone."""

import re

_TOKEN = re.compile(
    r"(?:sk-|sk_live_|sk_test_|rk_live_|whsec_|gsk_|xai-|pplx-|hf_|r8_|npm_|pypi-|glpat-|gh[pousr]_|github_pat_"
    r"|xox[abeprs]-|AIza|ya29\.|GOCSPX-|SG\.|dop_v1_|shpat_|AGE-SECRET-KEY-)(?P<value>[\w-]{20,})"
)
_CERTAIN = re.compile(
    r"PRIVATE KEY(?: BLOCK)?-----|A[KS]IA[0-9A-Z]{16}\b|eyJ[\w-]{8,2000}\.eyJ[\w-]{8,}\."
    r"|hooks\.slack\.com/services/T|discord(?:app)?\.com/api/webhooks/\d"
)
_IN_URL = re.compile(r"://[^\s:/@]{0,100}:(?P<value>[^\s/@]{3,200})@")
_LABELLED = re.compile(
    r"(?:(?P<password>pass(?:word|wd|phrase|code)|pwd|[_-]pass|\bpin(?: code| number)?)|secret|token"
    r"|(?:api|access|secret|private|account|license|auth)[ _-]?key)"
    r"(?: for [\w .-]{1,30}?)?[\"'`]? {0,9}(?P<sign>:=|=>|[:=]| is:? ) {0,9}(?P<quote>[\"'`])?"
    r"(?P<value>[^\s\"'`,;]{4,200})"
    r"|(?:bearer|authorization: basic) (?P<bearer>[\w.~+/=-]{16,})",
    re.I,
)
_LABEL_STEMS = ("pass", "pwd", "pin", "secret", "token", "key", "bearer", "basic")
_STAND_IN = re.compile(
    r"^[<$%{\[*(]|your|xxx|\.\.\.|placeholder|redacted|[(\[]|^[a-z_]+(?:\.[a-z_]+)+$", re.I
)
_NOT_PASSWORDS = {"string", "bytes", "none", "null", "password", "secretstr", "required", "true", "false"}
_NUMBER = re.compile(r"\d[\d -]{9,}\d")
_CARD = re.compile(r"(?<!\d)[3-6]\d{3}([ -]?)(?:\d{4}\1\d{4}\1\d{4}|\d{6}\1\d{5})(?!\d)")
_SOCIAL_SECURITY = re.compile(r"(?<![\d-])\d{3}-\d{2}-\d{4}(?![\d-])")
_IBAN = re.compile(r"\b[A-Z]{2}\d{2}(?: ?[A-Z\d]{4}){3,7}(?: ?[A-Z\d]{1,3})?\b")


def secret_in(text: str) -> str | None:
    """What kind of secret the text seems to hold."""
    if _CERTAIN.search(text) or any(map(_is_token, _TOKEN.finditer(text))):
        return "a key"
    if any(not _STAND_IN.search(it["value"]) for it in _IN_URL.finditer(text)):
        return "a password"
    folded = text.lower()
    if any(stem in folded for stem in _LABEL_STEMS) and any(map(_is_real, _LABELLED.finditer(text))):
        return "a password"
    if _NUMBER.search(text) and (
        _SOCIAL_SECURITY.search(text)
        or any(_passes_luhn(it[0]) for it in _CARD.finditer(text))
        or any(_passes_mod_97(it[0]) for it in _IBAN.finditer(text))
    ):
        return "an account number"
    return None


def _is_token(found: re.Match[str]) -> bool:
    return not found.string[: found.start()][-1:].isalpha() and _is_random(found["value"])


def _is_random(value: str) -> bool:
    """Not words, as in "task-management-for-beginners", and not a row of x."""
    return len(set(value)) > 3 and not re.fullmatch(
        r"(?:[a-z]{1,14}[_-])+[a-z]+|[A-Z]+(?:[_-][A-Z]+)+", value
    )


def _is_real(labelled: re.Match[str]) -> bool:
    """Code and prose put names and ordinary words after "password" far more often than passwords."""
    value = (labelled["value"] or labelled["bearer"]).rstrip(".?!)")
    if _STAND_IN.search(value):
        return False
    has_digit = any(map(str.isdigit, value))
    if not labelled["password"]:
        return (len(value) >= 12 and has_digit) or (len(value) >= 20 and _is_random(value))
    in_env_file = labelled["sign"] == "=" and labelled["password"].isupper() and " " not in labelled[0]
    stated = labelled["sign"] == ":" and value.lower() not in _NOT_PASSWORDS
    return bool(has_digit or labelled["quote"] or in_env_file or stated or re.search(r"[!@#$%^&*]", value))


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


def _passes_mod_97(iban: str) -> bool:
    iban = iban.replace(" ", "")
    return int("".join(str(int(character, 36)) for character in iban[4:] + iban[:4])) % 97 == 1
