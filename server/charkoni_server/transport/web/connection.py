"""An HTTP connection. It stands between the socket and uvicorn, which would wait and buffer without end."""

import asyncio
import ssl
import time
from collections.abc import Coroutine
from typing import Any, cast

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from charkoni_server.fairness.jobs import CALL_SECONDS, MESSAGE_SECONDS
from charkoni_server.fairness.shares import Shares
from charkoni_server.identity.caller import network_of
from charkoni_server.transport import holds
from charkoni_server.transport.holds import Hold, Link, is_trusted
from charkoni_server.transport.quotas import Quotas

READ_BYTES = 16 * 1024  # at once; an ordinary request is smaller
WRITE_BUFFER_BYTES = 8192  # with more than this unsent, an answer counts as unread
FRAMING_BYTES = 1024  # a request's bytes beside its path, query, headers and body


class HttpPort:
    def __init__(self, name: str, quotas: Quotas, shares: Shares, tls: ssl.SSLContext | None) -> None:
        self.shares = shares
        self.buffer = memoryview(bytearray(READ_BYTES))
        self.quotas = quotas
        self.quota = quotas.of(name)
        self.tls = tls
        self.connections: set[Connection] = set()
        self.tasks: set[asyncio.Task[None]] = set()


class Connection(Link, asyncio.BufferedProtocol):
    http: asyncio.Protocol

    def __init__(self, port: HttpPort) -> None:
        super().__init__(port.quota.port, "")
        self._port = port
        self._request = Hold(port.quotas.memory, self, self.cut)  # from its first byte to its answer's last
        self._unread = Hold(port.quotas.memory, self, self.cut)
        self._stream = Hold(port.quotas.streams, self, self.cut)
        self._transport: asyncio.Transport | None = None  # as HTTP sees it, so only after TLS's handshake
        self._early = b""  # what came with the handshake's end
        self._is_trusted = False
        self._is_idle = False
        self.is_writable = True
        self._is_resting = self._is_held_back = False  # the two reasons not to read

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._socket = cast(asyncio.Transport, transport)
        self._socket.set_write_buffer_limits(WRITE_BUFFER_BYTES)
        self.address = network_of((transport.get_extra_info("peername") or ("",))[0])
        self._request.start_waiting()
        # TLS starts here and not in the listener, so that a connection that never greets is counted too.
        if self._port.tls is None:
            self._speak_http(self._socket)
        else:
            self._socket.pause_reading()
            self.start(self._shake_hands(self._port.tls))
        self._port.connections.add(self)
        self._port.quota.open.inc()
        self._port.quota.thin_out(self._port.connections)

    async def _shake_hands(self, tls: ssl.SSLContext) -> None:
        secured = None
        try:
            if not self.is_cut:
                loop, seconds = asyncio.get_running_loop(), 2 * holds.PATIENCE_SECONDS
                secured = await loop.start_tls(
                    self._socket, self, tls, server_side=True, ssl_handshake_timeout=seconds
                )
        except OSError:
            pass
        if secured is None or self.is_cut:
            return self.cut()
        secured.set_write_buffer_limits(WRITE_BUFFER_BYTES)
        self._speak_http(secured)
        early, self._early = self._early, b""
        if early:
            self.http.data_received(early)

    def _speak_http(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        self.http.connection_made(transport)

    def get_buffer(self, sizehint: int) -> memoryview:
        return self._port.buffer

    def buffer_updated(self, nbytes: int) -> None:
        data = bytes(self._port.buffer[:nbytes])
        if self._is_idle:  # a request gets its full time, however late it begins
            self._is_idle = False
            self._request.start_waiting()
        if not self._is_trusted:
            self._request.resize(self._request.size + len(data))
        if self._transport is None:
            self._early += data
        elif not self.is_cut:
            self.http.data_received(data)
            if nbytes == READ_BYTES and not self._is_trusted:
                self._is_resting = True
                self._read_if_free()
                self.start(self._read_on_in_turn())

    async def _read_on_in_turn(self) -> None:
        """Or one pass of the loop could read all that thousands of connections have sent."""
        job = self._port.shares.tokenless_job(self.address, "uploads")
        await job.turn(MESSAGE_SECONDS, READ_BYTES, is_refusable=False)
        self._is_resting = False
        self._read_if_free()

    async def turn_to_shake_hands(self, address: str) -> None:
        """Thousands of WebSockets can open at once, and the gate meets each only after its handshake."""
        job = self._port.shares.tokenless_job(address, "handshakes")
        await job.turn(CALL_SECONDS, is_refusable=False)

    def hold_back(self, is_held_back: bool) -> None:
        """Stop reading, or go on."""
        if is_held_back != self._is_held_back:
            self._is_held_back = is_held_back
            self._read_if_free()

    def _read_if_free(self) -> None:
        if self._transport is None or self._transport.is_closing():
            return
        if self._is_resting or self._is_held_back:
            self._transport.pause_reading()
        else:
            self._transport.resume_reading()

    def start(self, work: Coroutine[Any, Any, None]) -> None:
        self._port.tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._port.tasks.discard)

    def carry(self, protocol: asyncio.Protocol) -> None:
        """HTTP is over, and what follows is this protocol's."""
        self.http = protocol
        self._request.resize(0)
        self.hold_back(False)

    def release(self, size: int) -> None:
        """So many of the bytes that came are no longer held."""
        self.active_at = time.monotonic()
        if self._request.size:
            self._request.resize(max(0, self._request.size - size))

    def write(self, data: bytes) -> None:
        if self._transport is not None and not self._transport.is_closing():
            self._transport.write(data)

    def pause_writing(self) -> None:
        if self._transport is not None:
            self.is_writable = False
            self.http.pause_writing()
            self._unread.start_waiting()
            if not self._is_trusted:
                self._unread.resize(self._transport.get_write_buffer_size())

    def resume_writing(self) -> None:
        if self._transport is not None:
            self.is_writable = not self.is_cut
            self._unread.release()
            self.http.resume_writing()

    def connection_lost(self, error: Exception | None) -> None:
        self._leave()
        if self._transport is not None:
            self.http.connection_lost(error)
        # It refers back to this object, and its buffers must not wait for the garbage collector.
        self.http, self._early = asyncio.Protocol(), b""
        for hold in (self._request, self._unread, self._stream):
            hold.untie()

    def cut(self) -> None:
        self._leave()
        self._socket.abort()

    def _leave(self) -> None:
        self.is_cut, self.is_writable = True, False
        for hold in (self._request, self._unread, self._stream):
            hold.release()
        if self in self._port.connections:
            self._port.connections.remove(self)
            self._port.quota.open.dec()

    async def serve(self, app: ASGIApp, scope: Scope, receive: Receive, send: Send, head_bytes: int) -> None:
        """Run one request, and follow whose turn it is: the client's, until all of the request is here."""
        authorization = dict(scope["headers"]).get(b"authorization", b"").decode("latin-1")
        self.identify((scope["client"] or ("",))[0], authorization)
        size = head_bytes + FRAMING_BYTES

        async def receiving() -> Message:
            nonlocal size
            message = await receive()
            if message["type"] == "http.request":
                size += len(message.get("body", b""))
                if not message.get("more_body"):
                    self._request.stop_waiting()
            return message

        async def sending(message: Message) -> None:
            await send(message)
            if message["type"] == "http.response.body" and not self.is_cut:
                if not message.get("more_body"):
                    self.end_stream()
                    self._is_idle = True
                    self._request.resize(max(0, self._request.size - size))  # the next may have come already
                elif not self.streams:
                    self.begin_stream()

        await app(scope, receiving, sending)

    def identify(self, address: str, authorization: str) -> None:
        """Behind a trusted proxy, the address is the one that it speaks for."""
        self.active_at, self._is_idle = time.monotonic(), False
        self.address, self.authorization = network_of(address), authorization
        self._is_trusted = is_trusted(self._port.quotas.known(self.authorization))
        for hold in (self._request, self._unread, self._stream):
            hold.authorization = self.authorization

    def begin_stream(self) -> None:
        self.streams = 1
        self._request.stop_waiting()
        if not self._is_trusted:
            self._stream.resize(1)

    def end_stream(self) -> None:
        """It is the client's turn again."""
        self.streams = 0
        self._stream.release()
        self._request.start_waiting()
