"""What every call passes through, whatever carried it: identity, limits, errors and metrics."""

import asyncio
import random
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import aclosing
from typing import Protocol

from google.protobuf.message import Message
from grpc import StatusCode

from charkoni.v1.errors_pb2 import ErrorReason
from charkoni_server.base.alarms import Alarm
from charkoni_server.base.errors import ApiError
from charkoni_server.base.lifetime import Lifetime
from charkoni_server.base.outlet import NO_OUTLET, Outlet
from charkoni_server.base.refusals import as_refusal
from charkoni_server.fairness.jobs import CALL_SECONDS, TOKEN_BYTE_SECONDS, Job, current_job
from charkoni_server.fairness.shares import Shares
from charkoni_server.identity.caller import Caller, anonymous, network_of
from charkoni_server.identity.limits import Limits
from charkoni_server.identity.restrictions import Restrictions
from charkoni_server.identity.tokens import Tokens
from charkoni_server.transport.meter import OPEN_STREAMS
from charkoni_server.transport.metered_inlet import MeteredInlet
from charkoni_server.transport.metered_outlet import MeteredOutlet
from charkoni_server.transport.router import Endpoint

Headers = Mapping[str, str]  # with names in lower case
PeerAddress = Callable[[], str]  # the client's address without its port; asked for only when needed
Payload = bytes | AsyncIterator[bytes]  # of a stream: its one request, or each as it comes
Write = Callable[[bytes], Awaitable[None]]


class ClientGoneError(Exception):
    """Raised by a transport's `write` when nobody is left to write to."""


async def _handled(endpoint: Endpoint, payload: bytes, caller: Caller) -> bytes:
    answer: Message | bytes = await endpoint.handler(endpoint.receive(payload), caller)
    serialised = answer if isinstance(answer, bytes) else answer.SerializeToString()
    return await endpoint.render(serialised) if endpoint.render else serialised


async def _send(endpoint: Endpoint, message: Message | bytes, job: Job, write: Write) -> None:
    frame = message if isinstance(message, bytes) else message.SerializeToString()
    await job.turn_to_send(len(frame))
    await write(await endpoint.render(frame) if endpoint.render else frame)
    endpoint.meter.sent.count += 1


def _shutting_down() -> ApiError:
    return ApiError(ErrorReason.SHUTTING_DOWN, "this replica is stopping")


def _end_with_token(lifetime: Lifetime) -> None:
    lifetime.end(ApiError(ErrorReason.TOKEN_EXPIRED, "the token has expired"))


def _end_of_age(lifetime: Lifetime) -> None:
    lifetime.end(ApiError(ErrorReason.STREAM_TOO_OLD, "the stream has reached its greatest age"))


class Entrance(Protocol):
    """What a transport calls. It takes and gives serialised messages, and raises nothing but `ApiError`."""

    async def unary(
        self, endpoint: Endpoint, payload: bytes, headers: Headers, peer: PeerAddress
    ) -> bytes: ...

    async def stream(
        self,
        endpoint: Endpoint,
        payload: Payload,
        headers: Headers,
        peer: PeerAddress,
        write: Write,
        outlet: Outlet = NO_OUTLET,
    ) -> None:
        """Returns when the stream ends `OK`. Cancel it when the client goes away."""


class Gate(Entrance):
    def __init__(
        self,
        tokens: Tokens,
        restrictions: Restrictions,
        limits: Limits,
        shares: Shares,
        max_stream_age: float,
    ) -> None:
        self._max_stream_age = max_stream_age
        self._tokens = tokens
        self._restrictions = restrictions
        self._limits = limits
        self._shares = shares
        self._streams: dict[Lifetime, Endpoint] = {}
        self.is_draining = False

    def drain(self) -> None:
        """End every stream with `UNAVAILABLE`, and refuse new ones."""
        self.is_draining = True
        for lifetime in self._streams:
            lifetime.end(_shutting_down())

    def lose_store(self) -> None:
        """End the open streams that need Redis with `STORE_UNAVAILABLE`, so that their clients move on."""
        cause = "this replica cannot reach Redis"
        for lifetime, endpoint in self._streams.items():
            if endpoint.needs_store:
                lifetime.end(ApiError(ErrorReason.STORE_UNAVAILABLE, cause, retry_after=0.25))

    async def unary(self, endpoint: Endpoint, payload: bytes, headers: Headers, peer: PeerAddress) -> bytes:
        meter, started, code = endpoint.meter, time.perf_counter(), StatusCode.CANCELLED
        meter.started.count += 1
        try:
            caller, job = await self._let_in(endpoint, headers, peer, len(payload))
            if endpoint.is_bulky:
                async with self._shares.bulky_slot(endpoint.path, job, len(payload)):
                    answer = await self._answer(endpoint, payload, caller, job)
            else:
                answer = await self._answer(endpoint, payload, caller, job)
            code = StatusCode.OK
            meter.sent.count += 1
            return answer
        except Exception as error:
            refusal = as_refusal(error, endpoint.path)
            code = refusal.code
            raise refusal from None
        finally:
            meter.ended(code, time.perf_counter() - started)

    async def stream(
        self,
        endpoint: Endpoint,
        payload: Payload,
        headers: Headers,
        peer: PeerAddress,
        write: Write,
        outlet: Outlet = NO_OUTLET,
    ) -> None:
        meter, started, code = endpoint.meter, time.perf_counter(), StatusCode.CANCELLED
        meter.started.count += 1
        open_streams = OPEN_STREAMS.labels(endpoint.method.name)
        open_streams.inc()
        try:
            size = len(payload) if isinstance(payload, bytes) else 0
            caller, opening = await self._let_in(endpoint, headers, peer, size)
            with self._shares.admitted(opening, endpoint.is_essential):
                job = self._shares.stream_job(caller, endpoint.is_essential)
            async with self._limits.stream(caller):
                await job.timed(self._pump(endpoint, payload, caller, job, write, outlet))
            code = StatusCode.OK
        except ClientGoneError:
            pass
        except asyncio.CancelledError as error:
            raise error.with_traceback(None) from None  # the task keeps it, and its frames keep the task
        except Exception as error:
            refusal = as_refusal(error, endpoint.path)
            code = refusal.code
            raise refusal from None
        finally:
            open_streams.dec()
            meter.ended(code, time.perf_counter() - started)

    async def _answer(self, endpoint: Endpoint, payload: bytes, caller: Caller, job: Job) -> bytes:
        with self._shares.admitted(job, endpoint.is_essential):
            return await job.timed(_handled(endpoint, payload, caller))

    async def _pump(
        self, endpoint: Endpoint, payload: Payload, caller: Caller, job: Job, write: Write, outlet: Outlet
    ) -> None:
        request = (
            endpoint.receive(payload) if isinstance(payload, bytes) else MeteredInlet(payload, job, endpoint)
        )
        if self.is_draining:
            raise _shutting_down()
        lifetime = Lifetime()
        arguments: list[object] = [request, caller]
        if endpoint.takes_lifetime:
            arguments.append(lifetime)
        if endpoint.takes_outlet:
            is_usable = outlet is not NO_OUTLET and endpoint.render is None
            arguments.append(MeteredOutlet(outlet, job, endpoint.meter, lifetime) if is_usable else NO_OUTLET)
        try:
            async with lifetime.timeout, aclosing(endpoint.handler(*arguments)) as messages:
                self._restrictions.guard(caller, lifetime)
                self._streams[lifetime] = endpoint
                expiry = self._expire_later(lifetime, caller)
                try:
                    async for message in messages:
                        await _send(endpoint, message, job, write)
                        del message  # or each idle stream would keep its last
                finally:
                    expiry.cancel()
                    del self._streams[lifetime]
                    self._restrictions.release(caller, lifetime)
        except TimeoutError:
            if lifetime.ending is None:
                raise
            raise lifetime.ending from None

    def _expire_later(self, lifetime: Lifetime, caller: Caller) -> Alarm:
        token_left = caller.expires - time.time()
        age = self._max_stream_age * random.uniform(1, 1.01)  # streams that began together need not end so
        return Alarm(min(token_left, age), _end_with_token if token_left < age else _end_of_age, lifetime)

    async def _let_in(
        self, endpoint: Endpoint, headers: Headers, peer: PeerAddress, size: int
    ) -> tuple[Caller, Job]:
        """Refusing costs time too, so a call waits for its turn even if it is then refused."""
        self._shares.turns.note_call()
        address = peer()
        if endpoint.scopes:
            caller = await self._identify(headers.get("authorization", ""), address, size)
            job = self._shares.job(caller, endpoint.is_urgent)
        else:
            caller, job = anonymous(address), self._shares.tokenless_job(address, endpoint.path)
        current_job.set(job)
        try:
            if endpoint.scopes and caller.scopes.isdisjoint(endpoint.scopes):
                caller.require(endpoint.scopes[0], endpoint.method.name)
            await self._limits.spend(caller)
        except ApiError:
            await job.turn(CALL_SECONDS, size)
            raise
        await job.turn(CALL_SECONDS, size)  # last, since the calls that wait for one lease all go on at once
        if endpoint.scopes:
            await self._restrictions.check(caller)
        return caller, job

    async def _identify(self, authorization: str, address: str, size: int) -> Caller:
        """An address that keeps sending bad tokens waits for its turn before a new one is checked."""
        is_new = self._tokens.known(authorization) is None
        if is_new and self._shares.has_tokenless_account(address, "tokens"):
            job = self._shares.tokenless_job(address, "tokens")
            if job.account.is_heavy(time.perf_counter()):
                await job.turn(CALL_SECONDS, size)
        try:
            caller = await self._tokens.verify(authorization)
        except ApiError:
            job = self._shares.tokenless_job(address, "tokens")
            await job.turn(CALL_SECONDS + len(authorization) * TOKEN_BYTE_SECONDS, size)
            raise
        return caller._replace(address=network_of(address))
