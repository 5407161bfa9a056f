"""An SSH channel as a viewer's link. This is the one module that reaches into asyncssh's private state.

It does so for two things that asyncssh does not offer: to see that a viewer is behind before their whole
window is full, and to cut a frame into packets once for all its viewers. Keys and nonces stay with asyncssh.
"""

import os
import socket
import struct
from functools import lru_cache

import asyncssh
from asyncssh.constants import MSG_CHANNEL_DATA

from glyphlive.limits import BACKLOG_BYTES

UNSENT_BYTES = 32 * 1024  # that the kernel may hold; by default it would hide megabytes of lag
UNREAD_BYTES = BACKLOG_BYTES * 3 // 4  # the rest of the backlog is for the frame that passes this

_LENGTH = struct.Struct(">I")
_DATA_HEADER = struct.Struct(">BBII")  # length of padding, message, channel, length of data (RFC 4253, 4254)
_LEAST_PADDING_BYTES = 4


class Wire:
    def __init__(self, channel: asyncssh.SSHServerChannel[bytes]) -> None:
        self._channel = channel
        self._connection: asyncssh.SSHServerConnection = channel.get_extra_info("connection")
        channel.get_extra_info("socket").setsockopt(
            socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, UNSENT_BYTES
        )
        # OpenSSH reopens the window as its terminal reads. Other clients may wait until half of it is used.
        reopens_early = channel.get_extra_info("client_version").startswith("SSH-2.0-OpenSSH")
        self._least_window_bytes = max(0, channel._send_window - UNREAD_BYTES) if reopens_early else 0

    def ready(self) -> bool:
        transport = self._connection._transport
        return (
            transport is not None
            and self._channel._send_window > self._least_window_bytes
            and not (transport.get_write_buffer_size() or self._has_queue())
        )

    def write(self, data: bytes) -> None:
        channel, connection = self._channel, self._connection
        transport, encryption = connection._transport, connection._send_encryption
        if channel._send_state != "open" or transport is None or encryption is None:
            return
        connection._check_rekey()
        if self._has_queue() or len(data) > channel._send_window:
            channel.write(data)
            return
        packets = _packets(
            data,
            channel._send_chan,
            channel._send_pktsize,
            connection._send_enchdrlen,
            connection._send_blocksize,
        )
        sealed: list[bytes] = []
        for length, packet in packets:
            sealed += encryption.encrypt_packet(connection._send_seq, length, packet)
            connection._send_seq = (connection._send_seq + 1) & 0xFFFFFFFF
            connection._rekey_bytes_sent += len(packet)
        connection._rekey_packets_sent += len(packets)
        channel._send_window -= len(data)
        transport.write(b"".join(sealed))

    def close(self) -> None:
        self._channel.exit(0)

    def _has_queue(self) -> bool:
        """Whether asyncssh holds, or in a key exchange would hold, data that must go first."""
        connection = self._connection
        return bool(self._channel._send_buf or connection._deferred_packets or not connection._kex_complete)


@lru_cache(maxsize=64)
def _packets(
    data: bytes, channel: int, most_bytes: int, covered_header_bytes: int, block_bytes: int
) -> list[tuple[bytes, bytes]]:
    """Each packet's length field and the rest of it, ready to be encrypted."""
    packets = []
    for start in range(0, len(data), most_bytes):
        piece = data[start : start + most_bytes]
        unpadded_bytes = covered_header_bytes + _DATA_HEADER.size - 1 + len(piece)
        padding_bytes = -(unpadded_bytes + _LEAST_PADDING_BYTES) % block_bytes + _LEAST_PADDING_BYTES
        header = _DATA_HEADER.pack(padding_bytes, MSG_CHANNEL_DATA, channel, len(piece))
        packet = b"".join([header, piece, os.urandom(padding_bytes)])
        packets.append((_LENGTH.pack(len(packet)), packet))
    return packets
