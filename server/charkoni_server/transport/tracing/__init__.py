"""Optional OpenTelemetry tracing. While it is off, nothing of it is imported or run."""

from collections.abc import Callable
from contextlib import AsyncExitStack
from functools import partial
from typing import NamedTuple

from charkoni_server.base.errors import StartupError
from charkoni_server.base.settings import Settings
from charkoni_server.features.play.stream import RunCommand
from charkoni_server.transport.gate import Entrance


class Tracing(NamedTuple):
    around_calls: Callable[[Entrance], Entrance]
    around_commands: Callable[[RunCommand], RunCommand]


def open_tracing(settings: Settings, cleanup: AsyncExitStack) -> Tracing:
    if settings.otlp_endpoint is None:
        return Tracing(lambda entrance: entrance, lambda run: run)
    try:
        from charkoni_server.transport.tracing.export import open_tracer
        from charkoni_server.transport.tracing.spans import TracedCalls, traced_commands
    except ModuleNotFoundError:
        raise StartupError(
            "--otlp-endpoint needs the tracing extra: pip install 'charkoni[tracing]'"
        ) from None
    tracer = open_tracer(settings, cleanup)
    return Tracing(partial(TracedCalls, tracer), partial(traced_commands, tracer))
