"""The data folder: where settings are found, the secrets in it, and the one server that may own it."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec
import platformdirs

from glyphlive.config import Config, load_config
from glyphlive.disk import claim, replace_file
from glyphlive.errors import BadInput, Conflict


@dataclass(frozen=True)
class Home:
    data: Path
    config: Config
    vault: Path

    @classmethod
    def open(cls, data: Path | None, config: Path | None, vault: Path | None = None) -> Self:
        data = (data or platformdirs.user_data_path("glyphlive")).expanduser().absolute()
        try:
            data.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise BadInput(
                f"{data} cannot be the data folder: {error.strerror}. Choose one with --data."
            ) from error
        if config is None and (data / "config.toml").exists():
            config = data / "config.toml"
        settings = load_config(config)
        if vault is None and config and settings.vault:
            vault = config.parent / Path(settings.vault).expanduser()
        return cls(data, settings, (vault or data / "vault").expanduser().absolute())

    @property
    def history(self) -> Path:
        return self.data / "history.sqlite3"

    @property
    def ssh_host_key(self) -> Path:
        return self.data / "ssh_host_key"

    def token(self) -> str:
        """The presenter token. It is read each time, so that a rotation takes effect at once."""
        return os.environ.get("GLYPHLIVE_TOKEN") or self._secret("token")

    def rotate_token(self) -> None:
        if os.environ.get("GLYPHLIVE_TOKEN"):
            raise Conflict("The token comes from GLYPHLIVE_TOKEN. Change that, and restart the server.")
        replace_file(self.data / "token", secrets.token_urlsafe(24).encode())

    def voter_key(self) -> bytes:
        return self._secret("voter_key").encode()

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Holds the folder for one server. The kernel lets go of it if that server is killed."""
        taken = f"Another glyphlive server is using {self.data}. Stop it, or give this one its own --data."
        with claim(self.data / "server.lock", taken):
            (self.data / "server.json").unlink(missing_ok=True)
            try:
                yield
            finally:
                with suppress(OSError):  # the disk may have turned read-only
                    (self.data / "server.json").unlink()

    def announce(self, url: str, ssh_port: int) -> None:
        listening = {"url": url, "ssh_port": ssh_port, "pid": os.getpid()}
        replace_file(self.data / "server.json", msgspec.json.encode(listening))

    def _secret(self, name: str) -> str:
        with suppress(FileNotFoundError):
            if secret := (self.data / name).read_text(encoding="utf-8-sig").strip():
                return secret
        secret = secrets.token_urlsafe(24)
        replace_file(self.data / name, secret.encode())
        return secret
