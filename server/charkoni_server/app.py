"""Puts the server together, runs it, and takes it down in order."""

import asyncio
import gc
import signal
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import NamedTuple

import grpc
import uvloop

from charkoni_engine import COMPILED
from charkoni_server.base import logs
from charkoni_server.base.errors import StartupError
from charkoni_server.base.logs import log
from charkoni_server.base.settings import Settings
from charkoni_server.fairness.shares import Shares
from charkoni_server.games.model.luck import SECRET_LUCK, Luck
from charkoni_server.store.private_redis import PrivateRedis, private_redis
from charkoni_server.transport import ports, tls
from charkoni_server.transport.gate import Gate
from charkoni_server.transport.grpc import server as native
from charkoni_server.transport.grpc.health import Health
from charkoni_server.transport.grpc.scheduling import new_threads_never_preempt
from charkoni_server.transport.quotas import OVERDUE_SECONDS, Quotas
from charkoni_server.transport.router import Router
from charkoni_server.transport.tracing import open_tracing
from charkoni_server.transport.web import server as web
from charkoni_server.wiring.features import Features
from charkoni_server.wiring.parts import Parts, open_parts

HEALTH_SECONDS = 0.5
METRICS_GRACE_SECONDS = 1


class Running(NamedTuple):
    port: int
    web_port: int | None
    metrics_port: int | None
    parts: Parts
    features: Features
    router: Router
    gate: Gate


def _check_before_start(settings: Settings) -> None:
    if not (settings.is_loopback or settings.signing_key or settings.allow_generated_key):
        raise StartupError(
            f"to listen on {settings.host}, set CHARKONI_SIGNING_KEY, or accept a key that is kept in Redis "
            "with --allow-generated-key"
        )
    tls.key_pair(settings)
    wanted = {"--port": settings.port}
    wanted |= {"--web-port": settings.web_port} if settings.web else {}
    wanted |= {} if settings.health_port is None else {"--health-port": settings.health_port}
    wanted |= {"--metrics-port": settings.metrics_port} if settings.metrics else {}
    # Tried first, so that a taken port is reported before Redis is started, and without gRPC's own noise.
    for listener in [ports.listen(settings, port, flag) for flag, port in wanted.items()]:
        listener.close()


async def _find_redis(settings: Settings, stack: AsyncExitStack) -> tuple[str, PrivateRedis | None]:
    if settings.redis_url is not None:
        return settings.redis_url.get_secret_value(), None
    own_redis = await stack.enter_async_context(private_redis(settings))
    return own_redis.url, own_redis


async def _serve_metrics(settings: Settings, quotas: Quotas, shares: Shares, stack: AsyncExitStack) -> int:
    server = await web.start_metrics(settings, quotas, shares)
    stack.push_async_callback(server.stop, METRICS_GRACE_SECONDS)
    return server.port


@asynccontextmanager
async def serving(settings: Settings, luck: Luck = SECRET_LUCK) -> AsyncIterator[Running]:
    """Run one replica in this event loop. Raises `StartupError` if it cannot start."""
    _check_before_start(settings)
    async with AsyncExitStack() as stack:
        url, own_redis = await _find_redis(settings, stack)
        parts = await open_parts(settings, url, stack, luck)
        tracing, router = open_tracing(settings, stack), Router()
        features = Features(parts, router, tracing)
        features.log_admin_calls()
        gate = Gate(parts.tokens, parts.restrictions, parts.limits, parts.shares, settings.max_connection_age)
        entrance = tracing.around_calls(gate)
        health = Health(parts.clock, gate, router, own_redis)
        await health.check()
        parts.background.every(HEALTH_SECONDS, health.check)
        quotas = Quotas(settings, parts.tokens.known)
        parts.background.every(OVERDUE_SECONDS, quotas.drop_overdue)
        if settings.health_port is not None:
            with new_threads_never_preempt():
                probed = await native.start_health(
                    settings, settings.health_port, health, quotas, parts.background
                )
            stack.push_async_callback(probed.stop, None)
        metrics_port = (
            await _serve_metrics(settings, quotas, parts.shares, stack) if settings.metrics else None
        )
        web_server = (
            await web.start(settings, router, entrance, quotas, parts.shares) if settings.web else None
        )
        stoppable: list[web.WebServer | grpc.aio.Server] = [web_server] if web_server else []
        try:
            with new_threads_never_preempt():
                grpc_server, port = await native.start(
                    settings, router, entrance, health, quotas, parts.background
                )
            stoppable.append(grpc_server)
            web_port = web_server.port if web_server else None
            yield Running(port, web_port, metrics_port, parts, features, router, gate)
        finally:
            gate.drain()
            await health.report()
            await asyncio.gather(*(server.stop(settings.shutdown_grace) for server in stoppable))


async def _serve_until_signalled(settings: Settings) -> None:
    stop = asyncio.Event()
    async with serving(settings) as running:
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        # What was built at start lives for good, so the collector need not keep walking it.
        gc.freeze()
        # A collection stalls every game, so calls and connections must leave no reference cycles behind.
        gc.set_threshold(20_000, 10, 20)
        facts = {"port": running.port, "web_port": running.web_port, "metrics_port": running.metrics_port}
        log.info("serving", extra={"host": str(settings.host), **facts, "compiled_engine": COMPILED})
        await stop.wait()
        log.info("stopping")


def serve(settings: Settings) -> None:
    """Run one replica until SIGTERM or Ctrl-C."""
    logs.configure(settings.log_level, settings.log_format)
    uvloop.run(_serve_until_signalled(settings))
