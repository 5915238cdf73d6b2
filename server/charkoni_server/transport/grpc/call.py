"""One gRPC call, with what is held for it from its headers until its client has read the end."""

import asyncio
import logging
import random
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from typing import Any, NoReturn, TypeVar, cast

import grpc
from google.protobuf.message import DecodeError, Message

from charkoni.v1.errors_pb2 import ErrorReason
from charkoni_server.base import checks
from charkoni_server.base.errors import ApiError
from charkoni_server.base.refusals import count_refusal
from charkoni_server.fairness.jobs import MESSAGE_SECONDS
from charkoni_server.transport.gate import ClientGoneError
from charkoni_server.transport.grpc.port import GrpcPort
from charkoni_server.transport.holds import Hold, HoldPool, is_trusted
from charkoni_server.transport.router import MAX_REQUEST_BYTES

Context = grpc.aio.ServicerContext[bytes, bytes]
M = TypeVar("M", bound=Message)

CALL_BYTES = 24 * 1024  # what gRPC and Python keep for any call
SMALL_BYTES = 4096  # a message that is part of its stream's usual cost
# On the wire, beside the messages: a call's headers, and a message's framing, pings and acknowledgements.
HEADER_BYTES = 2048
FRAMING_BYTES = 64
PAUSE_SECONDS = 1  # on average, before the largest request is refused for want of room


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """gRPC logs an error if a connection ends under an answer, so anybody could fill the log."""
    return not str(record.msg).startswith("ExecuteBatchError raised in core")


logging.getLogger("grpc._cython.cygrpc").addFilter(_is_worth_logging)


def _counted(error: ApiError) -> ApiError:
    """The gate counts its own refusals, and never sees these."""
    count_refusal(error.reason)
    return error


def _drop_frames(error: BaseException, _: object) -> None:
    error.__traceback__ = None


class Call:
    """It is also a stream's `Outlet`."""

    seconds_a_message = MESSAGE_SECONDS

    def __init__(self, port: GrpcPort, context: Context) -> None:
        self.context = context
        self.headers: dict[str, str] = dict(cast(Any, context.invocation_metadata()))
        self._task = cast("asyncio.Task[None]", asyncio.current_task())
        self._proxies = port.proxies
        self._is_dropped = False
        self._writing: asyncio.Task[None] | None = None  # the latest write that has a task of its own
        self._is_gone = False
        self._request_bytes = self._unsent_bytes = 0
        link = self._link = port.link_of(context.peer())
        link.authorization = self.headers.get("authorization", "")
        link.active_at = time.monotonic()
        link.explained += HEADER_BYTES + len(link.authorization)
        self._is_trusted = is_trusted(port.quotas.known(link.authorization))
        self._memory = Hold(port.quotas.memory, link, self._drop)

    def address(self) -> str:
        peer, forwarded_for = self._link.peer[0], self.headers.get("x-forwarded-for")
        return self._proxies.client_of(peer, forwarded_for) if forwarded_for else peer

    async def request(self) -> bytes:
        """The only message. Left to gRPC, the wait for it would have no end, and nobody would count it."""
        if not self._is_trusted:
            self._memory.start_waiting()
            self._memory.resize(MAX_REQUEST_BYTES)
        payload = await self.context.read()
        if not isinstance(payload, bytes):
            raise _counted(checks.invalid("request", "is missing"))
        self._link.explained += len(payload)
        self._request_bytes = len(payload)
        self._memory.stop_waiting()
        self._hold(0)
        return payload

    async def requests(self) -> AsyncIterator[bytes]:
        while isinstance(payload := await self.context.read(), bytes):
            self._link.explained += len(payload) + FRAMING_BYTES
            self._link.active_at = time.monotonic()
            yield payload

    def is_clear(self) -> bool:
        return self._writing is not None and self._writing.done() and not self._is_gone

    def send(self, message: bytes) -> None:
        self._writing = self._task.get_loop().create_task(self._write(message))

    async def write(self, message: bytes) -> None:
        if self._writing is None:
            # gRPC notes that it has sent the headers only once the first write is over. If that write were
            # cancelled, the status would be sent with headers of its own, which fails.
            self.send(message)
            await self._finish_writing()
        else:
            await self._finish_writing()
            await self._write(message)
        if self._is_gone:
            raise ClientGoneError

    async def _write(self, message: bytes) -> None:
        self._link.explained += FRAMING_BYTES
        is_large = len(message) > SMALL_BYTES
        if is_large:
            self._unsent_bytes = len(message)
            self._hold(len(message))
        try:
            await self.context.write(message)
        except (grpc.aio.InternalError, grpc.aio.UsageError):
            self._is_gone = True
        if is_large:
            self._unsent_bytes = 0
            self._hold(0)

    async def _finish_writing(self) -> None:
        if self._writing is not None and not self._writing.done():
            await asyncio.wait([self._writing])

    async def run(self, work: Callable[["Call"], Awaitable[bytes | None]]) -> bytes | None:
        if self._link.is_cut:
            raise asyncio.CancelledError  # it was queued in gRPC, and nobody is left to answer
        self._link.calls += 1
        self._task.add_done_callback(self._memory.release)
        refusal = answer = None
        try:
            answer = await work(self)
        except ApiError as error:
            refusal = error.without_frames()
        except ClientGoneError:
            pass
        except asyncio.CancelledError:
            if not self._is_dropped or self._task.uncancel():
                raise
            message = "the server cannot keep this call open"
            refusal = _counted(ApiError(ErrorReason.SERVER_BUSY, message, retry_after=1))
        finally:
            self._link.calls -= 1
            self._memory.drop = self._link.cut  # which also unties the hold from this object
        if refusal is not None:
            await self._refuse(refusal)
        self._wait_for_reader(len(answer or b""))
        await self._finish_writing()
        return answer

    async def as_stream(self, work: Callable[["Call"], Awaitable[None]], places: HoldPool) -> None:
        place = Hold(places, self._link, self._drop)
        self._link.streams += 1
        try:
            if not self._is_trusted:
                place.resize(1)
            await work(self)
        finally:
            self._link.streams -= 1
            place.release()

    def _hold(self, size: int) -> None:
        if not self._is_trusted:
            self._memory.resize(self._request_bytes + size)

    def _drop(self) -> None:
        if not self._is_dropped:
            self._is_dropped = True
            self._task.cancel()

    def _wait_for_reader(self, size: int) -> None:
        """A status waits behind unread messages, so from here on only closing the connection frees them."""
        self._memory.drop = self._link.cut
        if not self._is_trusted:
            self._memory.start_waiting()
            self._hold(CALL_BYTES + self._unsent_bytes + size)

    async def _refuse(self, error: ApiError) -> NoReturn:
        size, self._request_bytes = self._request_bytes, 0
        if error.reason == ErrorReason.SERVER_BUSY and size > SMALL_BYTES and not self._is_trusted:
            # Refused at once, its sender would keep gRPC's one queue of new calls full of large ones.
            self._hold(CALL_BYTES)
            # The pauses differ, or all would come back together.
            await asyncio.sleep(random.uniform(0.5, 1.5) * PAUSE_SECONDS * size / MAX_REQUEST_BYTES)
        await self.abort(
            error.code, error.message, ("grpc-status-details-bin", error.status().SerializeToString())
        )

    async def abort(self, code: grpc.StatusCode, message: str, *trailers: tuple[str, bytes]) -> NoReturn:
        self._wait_for_reader(0)
        await self._finish_writing()
        try:
            await self.context.abort(code, message, trailers)
        except grpc.aio.AbortError as error:
            # gRPC keeps it in the call's state, to which its frames lead back.
            self._task.add_done_callback(partial(_drop_frames, error))
            raise


def parsed(message_type: type[M], payload: bytes) -> M:
    """For the standard services, which do not pass through the gate."""
    try:
        return message_type.FromString(payload)
    except DecodeError:
        raise _counted(checks.invalid("request", f"is not a {message_type.__name__}")) from None


def unary(port: GrpcPort, work: Callable[[Call], Awaitable[bytes]]) -> "grpc.RpcMethodHandler[Any, Any]":
    async def handle(_: object, context: Context) -> bytes | None:
        return await Call(port, context).run(work)

    return grpc.stream_unary_rpc_method_handler(handle)


def stream(
    port: GrpcPort, work: Callable[[Call], Awaitable[None]], places: HoldPool
) -> "grpc.RpcMethodHandler[Any, Any]":
    async def handle(_: object, context: Context) -> None:
        await Call(port, context).run(lambda call: call.as_stream(work, places))

    return grpc.stream_stream_rpc_method_handler(handle)


class Methods(grpc.GenericRpcHandler):
    def __init__(self, by_path: "dict[str, grpc.RpcMethodHandler[Any, Any]]") -> None:
        self._by_path = by_path

    def service(self, details: grpc.HandlerCallDetails) -> "grpc.RpcMethodHandler[Any, Any] | None":
        return self._by_path.get(details.method)
