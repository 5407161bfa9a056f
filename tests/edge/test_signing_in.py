"""Passwords, tokens, keys and TLS, each against a broker that demands it."""

import base64
import hashlib
import json
import os

import nkeys
import pytest

from glyphlive.broadcast.bus.link import Link
from glyphlive.config import Bus
from glyphlive.errors import BadInput
from tests.support import certificates
from tests.support.bus import broker, relaying
from tests.support.server import running

TLS = 'tls { cert_file: "cert.pem", key_file: "key.pem", ca_file: "ca.pem", verify: true }'


def key_pair(role):
    return nkeys.from_seed(bytearray(nkeys.encode_seed(os.urandom(32), role)))


def jwt(issuer, subject, **claims):
    def encoded(data):
        return base64.urlsafe_b64encode(data).rstrip(b"=").decode()

    names = {"iss": issuer.public_key.decode(), "sub": subject.public_key.decode()}
    body = {"jti": hashlib.sha256(subject.public_key).hexdigest(), **names, "nats": {**claims, "version": 2}}
    signed = ".".join(
        encoded(json.dumps(part).encode()) for part in ({"typ": "JWT", "alg": "ed25519-nkey"}, body)
    )
    return f"{signed}.{encoded(issuer.sign(signed.encode()))}"


async def connects(url, **settings):
    async with Link(url, Bus(**{key: str(value) for key, value in settings.items()}), "test") as link:
        return link.connected


@pytest.mark.parametrize(
    ("rule", "login"),
    [('user: show, password: "p@ss/w,rd"', "show:p%40ss%2Fw%2Crd"), ("token: sesame", "sesame")],
)
async def test_a_password_or_token_goes_in_the_url_and_into_no_message(tmp_path, caplog, rule, login):
    caplog.set_level("DEBUG", "glyphlive")
    async with broker(tmp_path, f"authorization {{ {rule} }}") as nats:
        assert await connects(nats.url.replace("//", f"//{login}@"))
        with pytest.raises(BadInput, match="Authorization Violation") as refusal:
            await connects(nats.url.replace("//", f"//{login}wrong@"))
    assert "Connected" in caplog.text and login[-6:] not in f"{refusal.value} {caplog.text}"


async def test_a_seed_file_signs_in(tmp_path):
    user = key_pair(nkeys.PREFIX_BYTE_USER)
    (tmp_path / "user.nk").write_text(f"{user.seed.decode()}\n")
    async with broker(
        tmp_path, f"authorization {{ users = [{{ nkey: {user.public_key.decode()} }}] }}"
    ) as nats:
        assert await connects(nats.url, credentials=tmp_path / "user.nk")
        with pytest.raises(BadInput, match="Authorization Violation"):
            await connects(nats.url)


async def test_a_creds_file_signs_in_however_it_was_saved(tmp_path):
    roles = (nkeys.PREFIX_BYTE_OPERATOR, nkeys.PREFIX_BYTE_ACCOUNT, nkeys.PREFIX_BYTE_USER)
    operator, account, user = map(key_pair, roles)
    unlimited = {"subs": -1, "data": -1, "payload": -1}
    account_jwt = jwt(operator, account, type="account", limits={**unlimited, "conn": -1, "wildcards": True})
    config = f"""
        operator: "{jwt(operator, operator, type="operator")}"
        resolver: MEMORY
        resolver_preload {{ {account.public_key.decode()}: "{account_jwt}" }}
    """
    creds = f"""-----BEGIN NATS USER JWT-----
        {jwt(account, user, type="user", **unlimited)}
        ------END NATS USER JWT------

        -----BEGIN USER NKEY SEED-----
        {user.seed.decode()}
        ------END USER NKEY SEED------"""
    (tmp_path / "user.creds").write_text(creds, "utf-8-sig", newline="\r\n")
    async with broker(tmp_path, config) as nats:
        assert await connects(nats.url, credentials=tmp_path / "user.creds")


async def test_an_origin_and_an_edge_meet_over_mutual_tls(tmp_path):
    certificates.issue(tmp_path)
    config = (
        '[bus]\ntls_ca = "../ca.pem"\ntls_cert = "../cert.pem"\ntls_key = "../key.pem"\nsubject = "my.show"'
    )
    async with (
        broker(tmp_path, TLS) as nats,
        running(tmp_path / "origin", config, bus=nats.url) as origin,
        relaying(tmp_path / "edge", nats.url, config) as edge,
    ):
        await edge.edge.follower.in_step.wait()
        assert await edge.get("/api/duels") == await origin.get("/api/duels")


async def test_tls_is_never_given_up_nor_a_stranger_believed(tmp_path):
    certificates.issue(tmp_path)
    async with broker(tmp_path, TLS) as secure, broker(tmp_path / "plain") as plain:
        with pytest.raises(BadInput, match="certificate verify failed"):
            await connects(secure.url)
        with pytest.raises(BadInput, match="secure connection"):
            await connects(plain.url.replace("nats:", "tls:"))
        with pytest.raises(BadInput, match="secure connection"):
            await connects(plain.url, tls_ca=tmp_path / "ca.pem")


async def test_the_next_broker_of_a_list_is_tried(tmp_path):
    async with broker(tmp_path / "dead") as dead, broker(tmp_path / "alive") as alive:
        dead.kill()
        assert await connects(f"{dead.url}, {alive.url}")


@pytest.mark.parametrize(
    ("url", "settings", "words"),
    [
        ("http://user:hunter2@localhost", {}, "must look like"),
        ("nats://user:hun/ter2@localhost", {}, "Percent-encode"),
        ("localhost", {"subject": "a b"}, "`subject`"),
        ("localhost", {"credentials": "missing"}, "Cannot read"),
        ("localhost", {"credentials": __file__}, "neither"),
        ("localhost", {"tls_ca": __file__}, "`tls_ca`"),
        ("localhost", {"tls_cert": __file__}, "`tls_cert`"),
    ],
)
def test_a_mistake_is_named_before_anything_is_tried(url, settings, words):
    with pytest.raises(BadInput, match=words) as refusal:
        Link(url, Bus(**settings), "test")
    assert "ter2" not in str(refusal.value)
