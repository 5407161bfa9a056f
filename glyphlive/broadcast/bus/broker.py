"""Where the broker is and how to sign in to it, from `--bus` and the config's `[bus]`."""

import re
import ssl
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nats.aio.client import RawCredentials
from yarl import URL

from glyphlive.config import Bus
from glyphlive.disk import read_text
from glyphlive.errors import BadInput

NATS_PORT = 4222

_SEED = re.compile(r"\bSU[A-Z2-7]{56}\b")
_JWT = re.compile(r"\beyJ[\w-]+\.[\w-]+\.[\w-]+")


@dataclass(frozen=True)
class Broker:
    url: str  # without its password, so fit for a log
    options: dict[str, Any] = field(repr=False)


def brokers(urls: str, settings: Bus) -> list[Broker]:
    """One for each of the URLs, which commas divide. No message repeats one, as it may hold a password."""
    if not re.fullmatch(r"[\w-]+(\.[\w-]+)*", settings.subject, re.ASCII):
        raise BadInput("In [bus], `subject` is letters, digits and dashes, with dots between its parts.")
    common = _credentials(settings.credentials) | _tls(settings)
    return [_broker(text.strip(), common) for text in urls.split(",")]


def _broker(text: str, common: dict[str, Any]) -> Broker:
    try:
        url = URL(text if "://" in text else f"nats://{text}")
    except ValueError:
        url = URL()
    if url.scheme not in ("nats", "tls") or not url.host or url.path_qs.strip("/") or url.fragment:
        raise BadInput(
            "--bus must look like nats://HOST:4222 or tls://USER:PASSWORD@HOST:4222. "
            "Percent-encode any / ? # @ or comma in a password."
        )
    login = {"user": url.user, "password": url.password} if url.password else {"token": url.user}
    return Broker(
        str(URL.build(scheme=url.scheme, host=url.host, port=url.port or NATS_PORT)), common | login
    )


def _credentials(path: str | None) -> dict[str, Any]:
    """nats-py reads these files by byte offsets, which a carriage return or a stray space would shift."""
    if path is None:
        return {}
    text = read_text(Path(path))
    seed, jwt = _SEED.search(text), _JWT.search(text)
    if not seed:
        raise BadInput(
            f"In [bus], `credentials` takes a NATS .creds file or a user's seed. {path} is neither."
        )
    if not jwt:
        return {"nkeys_seed_str": seed[0]}
    tidy = f"BEGIN NATS USER JWT\n{jwt[0]}\nBEGIN USER NKEY SEED\n{seed[0]}\n"
    return {"user_credentials": RawCredentials(tidy)}


def _tls(settings: Bus) -> dict[str, Any]:
    if not (settings.tls_ca or settings.tls_cert or settings.tls_key):
        return {}
    if settings.tls_key and not settings.tls_cert:
        raise BadInput("In [bus], `tls_key` needs `tls_cert` beside it.")
    try:
        context = ssl.create_default_context(cafile=settings.tls_ca)
    except OSError as error:
        raise BadInput(f"In [bus], `tls_ca` is not a readable PEM file: {error.strerror}.") from None
    try:
        if settings.tls_cert:
            context.load_cert_chain(settings.tls_cert, settings.tls_key, password="")  # never a prompt
    except OSError as error:
        raise BadInput(
            "In [bus], `tls_cert` and `tls_key` are not a readable PEM certificate and its key, "
            f"without a passphrase: {error.strerror}."
        ) from None
    return {"tls": context}
