"""Tracing, against a real OTLP receiver."""

import asyncio
import json
import secrets
import subprocess
import sys
from types import SimpleNamespace
from urllib.request import Request, urlopen

import grpc
import pytest
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2, trace_service_pb2_grpc

from charkoni.v1.game_service_pb2 import GetGameRequest, PlayRequest
from charkoni_server.base.errors import StartupError
from tests.support.api import eventually, refused
from tests.support.ports import free_port

GAMES = "charkoni.v1.GameService"
PARENT = "00f067aa0ba902b7"


def plain(attributes):
    return {one.key: getattr(one.value, one.value.WhichOneof("value")) for one in attributes}


class Receiver(trace_service_pb2_grpc.TraceServiceServicer):
    def __init__(self):
        self.spans = []

    async def Export(self, request, context):  # noqa: N802
        self.spans += [
            SimpleNamespace(
                raw=span, name=span.name, facts=plain([*batch.resource.attributes, *span.attributes])
            )
            for batch in request.resource_spans
            for scope in batch.scope_spans
            for span in scope.spans
        ]
        return trace_service_pb2.ExportTraceServiceResponse()

    async def span(self, name):
        async def find():
            return next((span for span in self.spans if span.name == name), None)

        return await eventually(find)


@pytest.fixture
async def receiver(monkeypatch):
    monkeypatch.setenv("OTEL_BSP_SCHEDULE_DELAY", "20")
    server, receiver = grpc.aio.server(), Receiver()
    trace_service_pb2_grpc.add_TraceServiceServicer_to_server(receiver, server)
    receiver.url = f"http://127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    await server.start()
    yield receiver
    await server.stop(None)


async def get_game(api, game, traceparent):
    metadata = [("authorization", f"Bearer {api.token}"), ("traceparent", traceparent)]
    request = GetGameRequest(game_id=game.game_id).SerializeToString()
    await api.channel.unary_unary(f"/{GAMES}/GetGame")(request, metadata=metadata)


async def test_a_call_continues_its_callers_trace_whatever_the_ratio(receiver, start_server):
    ana = (await start_server(otlp_endpoint=receiver.url, trace_sample_ratio=0)).caller()
    game, trace_id = await ana.new_game(), secrets.token_hex(16)
    await get_game(ana, game, f"00-{secrets.token_hex(16)}-{PARENT}-00")  # which its caller does not sample
    await get_game(ana, game, "not a trace")
    await get_game(ana, game, f"00-{trace_id}-{PARENT}-01")
    span = await receiver.span(f"{GAMES}/GetGame")
    assert receiver.spans == [span]
    assert (span.raw.trace_id.hex(), span.raw.parent_span_id.hex()) == (trace_id, PARENT)
    expected = {"service.name": "charkoni", "rpc.grpc.status_code": 0, "charkoni.game_id": game.game_id}
    assert expected.items() <= span.facts.items()
    assert ana.token not in str(span.facts)


async def test_a_browsers_call_continues_its_trace_too(receiver, start_server):
    server, trace_id = await start_server(otlp_endpoint=receiver.url, web=True), secrets.token_hex(16)
    headers = {"Content-Type": "application/json", "Traceparent": f"00-{trace_id}-{PARENT}-01"}
    request = Request(f"{server.web_url}/charkoni.v1.CatalogService/ListGameTypes", b"{}", headers)
    with await asyncio.to_thread(urlopen, request) as response:
        assert json.load(response)["gameTypes"]
    span = await receiver.span("charkoni.v1.CatalogService/ListGameTypes")
    assert (span.raw.trace_id.hex(), span.raw.parent_span_id.hex()) == (trace_id, PARENT)


async def test_a_refusal_is_an_error_only_when_the_fault_is_the_servers(receiver, start_server, start_redis):
    redis = start_redis()
    ana = (await start_server(otlp_endpoint=receiver.url, redis_url=redis.url, redis_timeout=0.5)).caller()
    game = await ana.new_game()
    with refused("MUST_ROLL"):
        await ana.Move(game_id=game.game_id, version=game.version, action_id=1)
    redis.kill()
    with refused("STORE_UNAVAILABLE"):
        await ana.step(game)
    move, roll = await receiver.span(f"{GAMES}/Move"), await receiver.span(f"{GAMES}/Roll")
    assert (move.facts["charkoni.error_reason"], move.raw.status.code) == ("MUST_ROLL", 0)
    assert (roll.facts["charkoni.error_reason"], roll.raw.status.code) == ("STORE_UNAVAILABLE", 2)


async def test_each_command_of_a_stream_has_a_trace_that_links_to_the_stream(receiver, start_server):
    ana = (await start_server(otlp_endpoint=receiver.url)).caller()
    game, stream = await ana.new_game(), ana.Play()
    await stream.write(
        PlayRequest(commands=[{"roll": {"game_id": game.game_id, "version": game.version}}, {}])
    )
    await stream.done_writing()
    assert len([result async for frame in stream for result in frame.results]) == 2
    play, roll, unknown = [await receiver.span(f"{GAMES}/Play{end}") for end in ("", "/roll", "/unknown")]
    assert roll.facts["charkoni.game_id"] == game.game_id
    assert unknown.facts["charkoni.error_reason"] == "INVALID_FIELD"
    assert roll.raw.trace_id != play.raw.trace_id
    assert [link.span_id for link in roll.raw.links] == [play.raw.span_id]


async def test_stopping_sends_the_last_spans(receiver, start_replica, connect, monkeypatch):
    monkeypatch.setenv("OTEL_BSP_SCHEDULE_DELAY", "600000")
    replica = start_replica(otlp_endpoint=receiver.url, web=False)
    ana = connect(replica.address).caller()
    watch = ana.WatchGame(game_id=(await ana.new_game()).game_id)
    await watch.read()
    assert await asyncio.to_thread(replica.stop) == 0
    span = await receiver.span(f"{GAMES}/WatchGame")
    assert (span.facts["charkoni.error_reason"], span.raw.status.code) == ("SHUTTING_DOWN", 0)


async def test_play_goes_on_while_the_receiver_is_away(start_server):
    ana = (await start_server(otlp_endpoint=f"http://127.0.0.1:{free_port()}")).caller()
    game = await ana.new_game()
    assert (await ana.step(game)).version == game.version + 1


async def test_without_the_extra_the_server_says_what_to_install(start_server, monkeypatch):
    monkeypatch.setitem(sys.modules, "charkoni_server.transport.tracing.export", None)
    with pytest.raises(StartupError, match=r"tracing extra: pip install 'charkoni\[tracing]'"):
        await start_server(otlp_endpoint=f"http://127.0.0.1:{free_port()}")


def test_the_server_imports_nothing_for_tracing_unasked():
    # redis-py imports OpenTelemetry's metrics wherever they are installed.
    code = "import sys, charkoni_server.app; sys.exit('opentelemetry.sdk.trace' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
    code = "import sys; sys.modules['opentelemetry'] = None; import charkoni_server.app"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
