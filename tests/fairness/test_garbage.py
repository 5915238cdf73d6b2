"""What a stranger can cause without end is freed at once. The collector would stall everybody."""

import gc
from collections import Counter
from contextlib import aclosing
from types import FrameType

import grpc
import pytest

from charkoni.v1.game_service_pb2 import PlayRequest, WatchGameRequest
from charkoni_server.transport.grpc.port import GrpcPort
from charkoni_server.transport.web.connection import HttpPort
from tests.support.api import ME, eventually
from tests.web.test_websockets import commands, ending, opened
from tests.web.wire import RefusedError, web_caller

A_GAME = {"game_type": "ludo", "seats": [ME, ME]}
NO_GAME = "no-such-game"
# It keeps a call's last exception in a cycle of its own, and these hang from that.
HELD_BY_CONNECTRPC = {"_Refusals.on_end", "_Detail", "ApiError", "_Method.stream", "_Body", "ChunkOutlet"}


def _name_if_ours(thing):
    kind = type(thing)  # `isinstance` would follow weak proxies, some of them dead
    if kind is FrameType:
        return thing.f_code.co_qualname if "charkoni_server" in thing.f_code.co_filename else None
    return kind.__name__ if str(kind.__module__).startswith("charkoni_server") else None


@pytest.fixture
def left_in_cycles():
    """Gives the objects and stack frames of the server that only the collector could free."""

    def left_in_cycles():
        gc.set_debug(gc.DEBUG_SAVEALL)
        gc.collect()
        return Counter(filter(None, map(_name_if_ours, gc.garbage)))

    gc.collect()
    gc.freeze()  # or what earlier tests left would count
    gc.disable()
    yield left_in_cycles
    gc.set_debug(0)
    gc.garbage.clear()
    gc.enable()
    gc.unfreeze()


async def _over_grpc(server, player, game_id, connect):
    other = player.via(connect(server.address))
    await other.WatchGame(game_id=game_id).read()
    play = other.Play()
    await play.write(PlayRequest(commands=[{"watch": {"game_id": game_id}}, {"roll": {"game_id": NO_GAME}}]))
    await play.read()
    for call in (other.Roll(game_id=NO_GAME), other.WatchGame(game_id=NO_GAME).read(), other.ListResults()):
        with pytest.raises(grpc.RpcError):
            await call
    await other.channel.close()


async def _over_http(server, player, game_id):
    for protocol in ("proto", "json", "grpc-web"):
        caller = web_caller(server, protocol, player.token)
        async with aclosing(caller.stream("WatchGame", game_id=game_id)) as watch:
            await anext(watch)
        for method in ("Roll", "GetGame", "WatchGame"):
            with pytest.raises(RefusedError):
                await caller.unary(method, game_id=NO_GAME)


async def _over_websockets(server, player, game_id):
    async with opened(server, "Play", player.token) as socket:
        await socket.send(commands({"watch": {"game_id": game_id}}, {"roll": {"game_id": NO_GAME}}))
        await socket.recv()
    async with opened(server, "WatchGame", player.token) as socket:
        await socket.send(WatchGameRequest(game_id=NO_GAME).SerializeToString())
        assert (await ending(socket))[1] == "GAME_NOT_FOUND"


async def test_refused_calls_and_closed_connections_leave_no_cycles(start_server, connect, left_in_cycles):
    server = await start_server(web=True)
    player = server.caller()
    gc.collect()  # what starting left
    game_id = (await web_caller(server, "proto", player.token).unary("CreateGame", **A_GAME)).game_id
    await _over_grpc(server, player, game_id, connect)
    await _over_http(server, player, game_id)
    await _over_websockets(server, player, game_id)

    async def has_no_connections():
        things = gc.get_objects()
        grpc_links = (port._links for port in things if type(port) is GrpcPort)
        return not any(grpc_links) and not any(port.connections for port in things if type(port) is HttpPort)

    await eventually(has_no_connections)
    left = left_in_cycles()
    assert set(left) <= HELD_BY_CONNECTRPC, str(left)
