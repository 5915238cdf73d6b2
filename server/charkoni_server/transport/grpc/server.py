"""Native gRPC."""

from collections.abc import AsyncIterator
from typing import Any

import grpc
from grpc_reflection.v1alpha import reflection
from grpc_reflection.v1alpha.reflection_pb2 import ServerReflectionRequest

from charkoni_server.base.background import Background
from charkoni_server.base.errors import StartupError
from charkoni_server.base.settings import Settings
from charkoni_server.transport import tls
from charkoni_server.transport.gate import Entrance
from charkoni_server.transport.grpc import call as grpc_call
from charkoni_server.transport.grpc.call import Call
from charkoni_server.transport.grpc.health import Health
from charkoni_server.transport.grpc.port import GrpcPort
from charkoni_server.transport.proxies import FORWARDED_IN_LOCAL_USE, FORWARDING_HEADERS
from charkoni_server.transport.quotas import Quotas
from charkoni_server.transport.router import Endpoint, Router


async def _refuse_if_forwarded(call: Call) -> None:
    if not call.headers.keys().isdisjoint(FORWARDING_HEADERS):
        await call.abort(grpc.StatusCode.PERMISSION_DENIED, FORWARDED_IN_LOCAL_USE)


def _handler(
    port: GrpcPort, gate: Entrance, endpoint: Endpoint, is_local: bool
) -> "grpc.RpcMethodHandler[Any, Any]":
    async def unary(call: Call) -> bytes:
        if is_local:
            await _refuse_if_forwarded(call)
        return await gate.unary(endpoint, await call.request(), call.headers, call.address)

    async def stream(call: Call) -> None:
        if is_local:
            await _refuse_if_forwarded(call)
        payload = call.requests() if endpoint.method.client_streaming else await call.request()
        await gate.stream(endpoint, payload, call.headers, call.address, call.write, call)

    return (
        grpc_call.stream(port, stream, port.quotas.streams)
        if endpoint.method.server_streaming
        else grpc_call.unary(port, unary)
    )


def _reflection(port: GrpcPort, names: list[str]) -> "grpc.RpcMethodHandler[Any, Any]":
    servicer = reflection.aio.ReflectionServicer(names)

    async def questions(call: Call) -> AsyncIterator[ServerReflectionRequest]:
        async for payload in call.requests():
            yield grpc_call.parsed(ServerReflectionRequest, payload)

    async def reflect(call: Call) -> None:
        async for answer in servicer.ServerReflectionInfo(questions(call), call.context):
            await call.write(answer.SerializeToString())

    return grpc_call.stream(port, reflect, port.quotas.tokenless_streams)


async def start(
    settings: Settings, router: Router, gate: Entrance, health: Health, quotas: Quotas, background: Background
) -> tuple[grpc.aio.Server, int]:
    """Serve the router's methods, health and reflection. Returns the server and its port."""
    port = GrpcPort("grpc", quotas, settings)
    methods = {path: _handler(port, gate, one, settings.is_local) for path, one in router.endpoints.items()}
    methods |= health.methods(port)
    names = [*router.service_names(), Health.SERVICE_NAME, reflection.SERVICE_NAME]
    methods[f"/{reflection.SERVICE_NAME}/ServerReflectionInfo"] = _reflection(port, names)
    server = grpc.aio.server(handlers=[grpc_call.Methods(methods)], options=port.options())
    number = tls.add_port(server, settings.address(settings.port), settings)
    await server.start()
    background.spawn(port.keep(number))
    return server, number


async def start_health(
    settings: Settings, number: int, health: Health, quotas: Quotas, background: Background
) -> grpc.aio.Server:
    """Also answer health checks on a port with no TLS, which Kubernetes' probes do not speak."""
    port, address = GrpcPort("health", quotas, settings), settings.address(number)
    server = grpc.aio.server(handlers=[grpc_call.Methods(health.methods(port))], options=port.options())
    try:
        number = server.add_insecure_port(address)
    except RuntimeError:
        raise StartupError(f"cannot listen on {address}; see --health-port and --host") from None
    await server.start()
    background.spawn(port.keep(number))
    return server
