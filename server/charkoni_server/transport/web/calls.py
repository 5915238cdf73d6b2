"""The router's methods over Connect and gRPC-Web. connectrpc speaks the protocols; the gate does the rest."""

import asyncio
from collections.abc import AsyncIterator
from contextvars import ContextVar
from typing import Any, NamedTuple

from connectrpc import server as connect
from connectrpc.code import Code
from connectrpc.compression.gzip import GzipCompression
from connectrpc.errors import ConnectError, ErrorDetail
from connectrpc.method import IdempotencyLevel, MethodInfo, StreamType
from connectrpc.request import RequestContext
from google.protobuf import any_pb2, json_format
from google.protobuf.descriptor_pb2 import MethodOptions
from protobuf import wkt

from charkoni_server.base.errors import ApiError
from charkoni_server.base.refusals import count_refusal
from charkoni_server.transport.gate import Entrance
from charkoni_server.transport.router import MAX_REQUEST_BYTES, Endpoint, Router, too_large
from charkoni_server.transport.web import json_form
from charkoni_server.transport.web.chunk_outlet import ChunkOutlet
from charkoni_server.transport.web.connection import Connection


class _Body(NamedTuple):
    content: bytes
    is_json: bool


Context = RequestContext[_Body, bytes]

# connectrpc shows a handler nothing of its ASGI scope.
binary_connection: ContextVar[Connection | None] = ContextVar("connection", default=None)
decided_refusal: ContextVar[ApiError | None] = ContextVar("refusal", default=None)


class _Unparsed:
    """A codec that leaves parsing to the gate, which first checks the caller's token and limits."""

    def __init__(self, name: str) -> None:
        self._name = name

    def name(self) -> str:
        return self._name

    def encode(self, message: bytes) -> bytes:
        return message

    def decode(self, data: bytes | bytearray, message_class: type[_Body]) -> _Body:
        return _Body(bytes(data), self._name == "json")


class _Detail(ErrorDetail):
    """Also gives its fields as JSON, which Connect sends as `debug`, so that curl shows the reason."""

    def __init__(self, packed: any_pb2.Any) -> None:
        super().__init__(wkt.Any(type_url=packed.type_url, value=packed.value))
        self._json = json_format.MessageToJson(packed, indent=None)

    def value(self, *_: Any) -> Any:
        return wkt.Struct.from_json(self._json)


def _as_connect(error: ApiError) -> ConnectError:
    return ConnectError(Code[error.code.name], error.message, map(_Detail, error.status().details))


class _Refusals:
    """Sees how every call ends, including those that connectrpc refuses before they reach the gate."""

    async def on_start(self, context: Context) -> None:
        context.response_headers["cache-control"] = "no-store"
        context.response_headers["x-accel-buffering"] = "no"  # or nginx would hold a stream's messages back

    async def on_end(self, token: None, context: Context, error: Exception | None) -> None:
        if isinstance(error, ConnectError) and error.code is Code.RESOURCE_EXHAUSTED:
            error = too_large()
            count_refusal(error.reason)
        if isinstance(error, ApiError):
            raise _as_connect(error.without_frames())


class _Method:
    def __init__(self, gate: Entrance, endpoint: Endpoint) -> None:
        self._gate = gate
        self._binary = endpoint
        self._json = json_form.speaking_json(endpoint)

    def _arguments(self, body: _Body, context: Context) -> tuple[Endpoint, bytes, Any, Any]:
        endpoint = self._json if body.is_json else self._binary
        address = (context.client_address or "").rpartition(":")[0]
        return endpoint, body.content, context.request_headers, lambda: address

    async def unary(self, body: _Body, context: Context) -> bytes:
        if refusal := decided_refusal.get():
            raise refusal
        return await self._gate.unary(*self._arguments(body, context))

    async def stream(self, body: _Body, context: Context) -> AsyncIterator[bytes]:
        # The gate pushes and connectrpc pulls. With one message between them, a slow reader holds up
        # its own stream alone.
        messages: asyncio.Queue[bytes | None] = asyncio.Queue()
        has_room = asyncio.Semaphore()
        outlet = ChunkOutlet(binary_connection.get())

        async def write(message: bytes) -> None:
            await has_room.acquire()
            outlet.is_caught_up = False
            messages.put_nowait(message)

        call = asyncio.create_task(self._gate.stream(*self._arguments(body, context), write, outlet))
        call.add_done_callback(lambda _: messages.put_nowait(None))
        try:
            while (message := await messages.get()) is not None:
                has_room.release()
                yield message
                outlet.is_caught_up = messages.empty()
            await call
        finally:
            outlet.is_caught_up = False
            call.cancel()
            await asyncio.gather(call, return_exceptions=True)
            del call  # its error leads back to this frame


def _served(gate: Entrance, endpoint: Endpoint) -> Any:
    descriptor, method = endpoint.method, _Method(gate, endpoint)
    only_reads = descriptor.GetOptions().idempotency_level == MethodOptions.NO_SIDE_EFFECTS
    allows_get = only_reads and not descriptor.server_streaming
    info = MethodInfo(
        name=descriptor.name,
        service_name=descriptor.containing_service.full_name,
        input=_Body,
        output=bytes,
        idempotency_level=IdempotencyLevel.NO_SIDE_EFFECTS if allows_get else IdempotencyLevel.UNKNOWN,
        stream_type=StreamType.SERVER_STREAM if descriptor.server_streaming else StreamType.UNARY,
    )
    if descriptor.server_streaming:
        return connect.Endpoint.server_stream(info, method.stream)
    return connect.Endpoint.unary(info, method.unary)


class Calls(connect.ConnectASGIApplication[None]):
    def __init__(self, router: Router, gate: Entrance) -> None:
        endpoints = {
            path: _served(gate, endpoint)
            for path, endpoint in router.endpoints.items()
            if not endpoint.method.client_streaming
        }
        super().__init__(
            service=None,
            endpoints=lambda _: endpoints,
            interceptors=[_Refusals()],
            read_max_bytes=MAX_REQUEST_BYTES,
            compressions=[GzipCompression(level=1)],
            codecs=[_Unparsed("proto"), _Unparsed("json")],
        )

    @property
    def path(self) -> str:
        return "/"
