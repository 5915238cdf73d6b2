"""uvicorn's quick HTTP protocol, with the two limits that it lacks."""

import asyncio
from typing import cast

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

MAX_HEADER_BYTES = 64 * 1024
MAX_HEADERS = 200
HEADERS_TOO_LARGE = f"the headers are past their limit of {MAX_HEADER_BYTES} bytes or {MAX_HEADERS} lines"


class _PipelinedError(Exception):
    """Stops the parser."""


class _HeadWithBody:
    """Stands for the transport while a response of two writes is made, and makes them one."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        self._head = b""
        self.close, self.is_closing = transport.close, transport.is_closing

    def write(self, data: bytes) -> None:
        if self._head:
            self._transport.write(self._head + data)
        else:
            self._head = data


class BoundedHttp(HttpToolsProtocol):
    """It would queue pipelined requests without end, so the connection closes after the first of them.

    HTTP has clients send the others again.
    """

    _is_pipelined = False
    _is_within_request = False
    _bytes_beside_body = 0

    def join_head_and_body(self) -> None:
        """For a response whose whole body follows its head at once. It saves a system call and a packet."""
        self.cycle.transport = cast(asyncio.Transport, _HeadWithBody(self.transport))

    def data_received(self, data: bytes) -> None:
        if self._is_pipelined:
            return
        self._bytes_beside_body += len(data)
        super().data_received(data)
        is_too_large = self._bytes_beside_body > MAX_HEADER_BYTES or len(self.headers or ()) > MAX_HEADERS
        if is_too_large and self._is_within_request and not self.transport.is_closing():
            self.send_400_response(HEADERS_TOO_LARGE)

    def on_message_begin(self) -> None:
        if self.cycle is not None and not self.cycle.response_complete:
            self._is_pipelined = True
            raise _PipelinedError
        self._is_within_request = True
        super().on_message_begin()

    def on_body(self, body: bytes) -> None:
        self._bytes_beside_body = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._is_within_request, self._bytes_beside_body = False, 0
        super().on_message_complete()

    def handle_websocket_upgrade(self) -> None:
        super().handle_websocket_upgrade()
        del self.parser  # it refers back to this object, which never hears of the connection's end

    def send_400_response(self, msg: str) -> None:
        if self._is_pipelined:
            self.shutdown()
        else:
            super().send_400_response(msg)
