"""An SSH channel as a viewer's link. This is the one module that reaches into asyncssh's private state."""

import socket

import asyncssh

from glyphlive.limits import BACKLOG_BYTES

UNSENT_BYTES = 32 * 1024  # that the kernel may hold; by default it would hide megabytes of lag
UNREAD_BYTES = BACKLOG_BYTES * 3 // 4  # the rest of the backlog is for the frame that passes this


class Wire:
    """asyncssh reports no lag until the client's whole window is full, so this looks for it earlier."""

    def __init__(
        self, connection: asyncssh.SSHServerConnection, channel: asyncssh.SSHServerChannel[bytes]
    ) -> None:
        self._connection, self._channel = connection, channel
        connection.get_extra_info("socket").setsockopt(
            socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, UNSENT_BYTES
        )
        # OpenSSH reopens the window as the terminal reads. Other clients may wait until half of it is used.
        prompt = connection.get_extra_info("client_version", "").startswith("SSH-2.0-OpenSSH")
        self._least_window_bytes = max(0, channel._send_window - UNREAD_BYTES) if prompt else 0

    def ready(self) -> bool:
        connection, channel = self._connection, self._channel
        transport = connection._transport
        return (
            transport is not None
            and channel._send_window > self._least_window_bytes
            and not (transport.get_write_buffer_size() or connection._deferred_packets or channel._send_buf)
        )

    def write(self, data: bytes) -> None:
        if not self._channel.is_closing():
            self._channel.write(data)

    def close(self) -> None:
        self._channel.exit(0)
