"""An SSH channel as a viewer's link. This is the one module that reaches into asyncssh's private state.

It does so for three things that asyncssh does not offer: to have a say in the cipher, to see that a viewer is
behind before their whole window is full, and to cut a frame into packets once and seal them cheaply.
"""

import asyncio
import math
import struct
import time
from functools import lru_cache
from typing import Any

import asyncssh
from asyncssh.constants import MSG_CHANNEL_DATA, MSG_KEXINIT
from asyncssh.crypto import GCMCipher
from asyncssh.encryption import GCMEncryption
from asyncssh.packet import SSHPacket
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from glyphlive import tcp
from glyphlive.limits import BACKLOG_BYTES, BACKLOG_S

UNSENT_BYTES = 32 * 1024
UNREAD_BYTES = BACKLOG_BYTES * 3 // 4  # the rest of the backlog is for the frame that passes this
SMALLEST_PACKET_BYTES = 1024

_CHEAPEST_CIPHER = b"aes128-gcm@openssh.com"
_OPENSSH = "SSH-2.0-OpenSSH"
_NONCE = struct.Struct(">IQ")
_LENGTH = struct.Struct(">I")
_DATA_HEADER = struct.Struct(">BBII")  # length of padding, message, channel, length of data (RFC 4253, 4254)
_LEAST_PADDING_BYTES = 4


def prefer_gcm(connection: Any) -> None:
    """Offers AES-GCM alone to an OpenSSH client that has it. Call it before the handshake.

    The client's order picks the cipher, and OpenSSH 9 puts AES-CTR first, at twice the cost. It sends its own
    list without waiting for ours, so ours can wait for it. Other clients get the whole list, at once.
    """

    def hold_offer() -> None:
        del connection._send_kexinit
        if connection.get_extra_info("client_version").startswith(_OPENSSH):
            connection.process_packet = answer_offer
        else:
            connection._send_kexinit()

    def answer_offer(kind: int, number: int, packet: SSHPacket) -> Any:
        del connection.process_packet
        if kind == MSG_KEXINIT:
            offer = SSHPacket(packet.get_remaining_payload()[16:])  # after the cookie
            _, _, sent, received = (offer.get_namelist() for _ in range(4))
            if _CHEAPEST_CIPHER in sent and _CHEAPEST_CIPHER in received:
                connection._enc_algs = [_CHEAPEST_CIPHER]
        connection._send_kexinit()
        return connection.process_packet(kind, number, packet)

    connection._send_kexinit = hold_offer


def takes_whole_packets(channel: asyncssh.SSHServerChannel[bytes]) -> bool:
    """A client that asked for tiny packets would cost an encryption for every few bytes."""
    return channel._send_pktsize >= SMALLEST_PACKET_BYTES


class Wire:
    """Implements `Link`. Keys that are due are renewed when asyncssh next hears from the client."""

    def __init__(self, channel: asyncssh.SSHServerChannel[bytes]) -> None:
        self._channel = channel
        self._connection: Any = channel.get_extra_info("connection")
        self._transport: asyncio.Transport = self._connection._transport
        self._encryption: Any = None
        self._sealed: list[bytes] = []
        tcp.tune(channel.get_extra_info("socket"), UNSENT_BYTES)
        self._window_bytes, self._sent_bytes = channel._send_window, 0
        self._backlog = _Backlog()
        # OpenSSH reopens the window as its terminal reads. Other clients may wait until half of it is used.
        reopens_early = channel.get_extra_info("client_version").startswith(_OPENSSH)
        self._slack_bytes = min(channel._send_pktsize * 4, UNREAD_BYTES) if reopens_early else math.inf

    def ready(self) -> bool:
        channel, transport = self._channel, self._transport
        unread_bytes = self._window_bytes - channel._send_window
        if transport.is_closing() or transport.get_write_buffer_size() or channel._send_buf:
            return False
        if unread_bytes > self._slack_bytes and not self._backlog.allows(self._sent_bytes, unread_bytes):
            return False
        return channel._send_state == "open" and self._connection._kex_complete is True

    def prepare(self, data: bytes) -> None:
        channel, connection, size_bytes = self._channel, self._connection, len(data)
        # Another session on the connection might send between this and `send`, out of its turn.
        if size_bytes > channel._send_window or len(connection._channels) > 1:
            self.write(data)
            return
        if connection._send_encryption is not self._encryption:
            self._take_up_keys()
        number, sealed, seal = connection._send_seq, self._sealed, self._encryption.encrypt_packet
        packets = _packets(data, self._format)
        for length, packet in packets:
            sealed += seal(number, length, packet)
            number = (number + 1) & 0xFFFFFFFF
        connection._send_seq = number
        connection._rekey_bytes_sent += size_bytes
        connection._rekey_packets_sent += len(packets)
        channel._send_window -= size_bytes
        self._sent_bytes += size_bytes

    def send(self) -> None:
        if self._sealed:
            self._transport.write(b"".join(self._sealed))
            self._sealed.clear()

    def write(self, data: bytes) -> None:
        if self._channel._send_state == "open" and not self._transport.is_closing():
            self._sent_bytes += len(data)
            self._channel.write(data)

    def close(self) -> None:
        self._channel.exit(0)

    def _take_up_keys(self) -> None:
        channel, connection = self._channel, self._connection
        if isinstance(connection._send_encryption, GCMEncryption):
            connection._send_encryption = _Gcm(connection._send_encryption._cipher)
        self._encryption = connection._send_encryption
        self._format = (
            channel._send_chan, channel._send_pktsize, connection._send_enchdrlen, connection._send_blocksize
        )  # fmt: skip


class _Gcm:
    """Takes the place of asyncssh's AES-GCM for sending, which sets up its key again for every packet.

    All of the connection's packets then pass through here, so there is still one counter (RFC 5647, 7.1).
    """

    def __init__(self, cipher: GCMCipher) -> None:
        self._encrypt = AESGCM(cipher._key).encrypt
        self._fixed, self._counter = _NONCE.unpack(cipher._iv)

    def encrypt_packet(self, _number: int, length: bytes, packet: bytes) -> tuple[bytes, bytes]:
        nonce = _NONCE.pack(self._fixed, self._counter)
        self._counter = (self._counter + 1) & 0xFFFFFFFFFFFFFFFF
        return length, self._encrypt(nonce, packet, length)


class _Backlog:
    """Holds what a terminal has not yet read to about what it reads in BACKLOG_S."""

    def __init__(self) -> None:
        self._most_bytes = float(UNREAD_BYTES)
        self._marked_at, self._marked_bytes = -math.inf, 0

    def allows(self, sent_bytes: int, unread_bytes: int) -> bool:
        now, read_bytes = time.monotonic(), sent_bytes - unread_bytes
        elapsed_s = now - self._marked_at
        if elapsed_s >= BACKLOG_S / 2:
            if elapsed_s < BACKLOG_S:  # any longer, and there may have been nothing to read
                self._most_bytes = min(
                    UNREAD_BYTES, (read_bytes - self._marked_bytes) / elapsed_s * BACKLOG_S
                )
            self._marked_at, self._marked_bytes = now, read_bytes
        return unread_bytes < self._most_bytes


@lru_cache(maxsize=64)
def _packets(data: bytes, format: tuple[int, int, int, int]) -> list[tuple[bytes, bytes]]:
    """Each packet's length field and the rest of it, ready to be encrypted."""
    channel, most_bytes, covered_header_bytes, block_bytes = format
    packets = []
    for start in range(0, len(data), most_bytes):
        piece = data[start : start + most_bytes]
        unpadded_bytes = covered_header_bytes + _DATA_HEADER.size - 1 + len(piece)
        padding_bytes = -(unpadded_bytes + _LEAST_PADDING_BYTES) % block_bytes + _LEAST_PADDING_BYTES
        header = _DATA_HEADER.pack(padding_bytes, MSG_CHANNEL_DATA, channel, len(piece))
        packet = b"".join([header, piece, bytes(padding_bytes)])  # these ciphers need no randomness in it
        packets.append((_LENGTH.pack(len(packet)), packet))
    return packets
