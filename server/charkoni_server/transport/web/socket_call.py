"""One streaming call on a WebSocket."""

import asyncio
from collections.abc import Callable

from charkoni.v1.errors_pb2 import ErrorReason
from charkoni_server.base import checks
from charkoni_server.base.errors import ApiError
from charkoni_server.base.inlet import Inlet
from charkoni_server.base.refusals import count_refusal
from charkoni_server.fairness.jobs import PUSH_SECONDS
from charkoni_server.transport.gate import ClientGoneError, Entrance, Headers
from charkoni_server.transport.router import Endpoint
from charkoni_server.transport.web.connection import Connection
from charkoni_server.transport.web.frames import FRAMING_BYTES, Frames

STATUS_BASE = 4000  # the close codes from here on are for applications; gRPC's status is added to it


class SocketCall(asyncio.Protocol, Inlet[bytes]):
    """It is also the call's `Outlet`."""

    seconds_a_message = PUSH_SECONDS

    def __init__(self, connection: Connection, transport: asyncio.Transport, is_text: bool) -> None:
        self._connection = connection
        self._frames = Frames(transport, is_text, connection.release)
        self._task: asyncio.Task[None] | None = None
        self._wake: Callable[[], None] | None = None  # of a reader that has no message to read
        self._room: asyncio.Future[None] | None = None  # while the client is not reading
        self._takes_requests = True

    async def run(self, gate: Entrance, endpoint: Endpoint, headers: Headers, address: str) -> None:
        self._task = asyncio.current_task()
        try:
            payload = self if endpoint.method.client_streaming else await self._only_request()
            if self._frames.is_open and not self._connection.is_cut:
                self._connection.begin_stream()
                await gate.stream(endpoint, payload, headers, lambda: address, self._write, self)
        except ApiError as error:
            self._close(error.without_frames())
        else:
            self._close(None)
        finally:
            self._task = self._wake = None

    def is_clear(self) -> bool:
        return self._task is not None and self._connection.is_writable and self._frames.is_open

    def send(self, message: bytes) -> None:
        self._frames.send(message)

    def rest(self, wake: Callable[[], None]) -> bool:
        if self._frames.has_more:
            return False
        self._wake = wake
        return True

    def take(self) -> bytes | None:
        message = None
        try:
            message = self._frames.take()
        except ApiError as error:
            self._refuse(error)
        self._follow_frames()
        if message is not None:
            self._connection.release(len(message) + FRAMING_BYTES)
        return message

    async def __anext__(self) -> bytes:
        while (message := self.take()) is None:
            arrival = asyncio.Event()
            self._wake = arrival.set
            await arrival.wait()
        return message

    def data_received(self, data: bytes) -> None:
        try:
            self._frames.feed(data)
            if not self._takes_requests and self._frames.take() is not None:
                raise checks.invalid("request", "must come once, since this method takes no stream")
        except ApiError as error:
            self._refuse(error)
        self._follow_frames()
        if self._wake is not None and self._frames.has_more:
            wake, self._wake = self._wake, None
            wake()

    def pause_writing(self) -> None:
        self._room = asyncio.get_running_loop().create_future()

    def resume_writing(self) -> None:
        room, self._room = self._room, None
        if room is not None and not room.done():
            room.set_result(None)

    def connection_lost(self, error: Exception | None) -> None:
        if self._task is not None:
            self._task.cancel()

    async def _only_request(self) -> bytes:
        request = await anext(self)
        self._takes_requests = False
        self.data_received(b"")
        return request

    def _follow_frames(self) -> None:
        self._connection.hold_back(self._frames.has_backlog)
        if not self._frames.is_open and self._task is not None:
            task, self._task = self._task, None
            task.cancel()
            self._connection.end_stream()

    async def _write(self, message: bytes) -> None:
        if self._room is not None:
            await self._room
        if self._connection.is_cut or not self._frames.is_open:
            raise ClientGoneError
        self._frames.send(message)

    def _refuse(self, error: ApiError) -> None:
        count_refusal(error.reason)  # the gate never sees it
        self._close(error)

    def _close(self, error: ApiError | None) -> None:
        if self._connection.is_cut:
            return
        if error is None:
            self._frames.close()
        else:
            self._frames.close(STATUS_BASE + error.code.value[0], ErrorReason.Name(error.reason))
        self._connection.hold_back(False)
        self._connection.end_stream()
