"""Idle connections, unfinished requests and unread answers cost their sender, and nobody else."""

import asyncio
import resource
import socket
import ssl
from contextlib import ExitStack, suppress

import grpc
import pytest
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub
from prometheus_client import REGISTRY

from charkoni.v1.game_service_pb2 import PlayRequest
from charkoni_server import app
from charkoni_server.base.settings import Settings
from charkoni_server.transport import holds, quotas
from charkoni_server.transport.crowding import Claim, giving_way
from charkoni_server.transport.grpc import port as grpc_port
from tests.identity.test_tls import CERT, KEY, key_text
from tests.support import replica as replicas
from tests.support.api import eventually, refused, seconds, token_for
from tests.support.raw_grpc import RawGrpc, dial, port_of
from tests.web.wire import fetch, path_of, web_caller

MIB = 1024 * 1024
ELSEWHERE = "127.0.0.2"
HEALTH_WATCH = "/grpc.health.v1.Health/Watch"
REFLECTION = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"


@pytest.fixture(autouse=True)
def quick_sweeps(monkeypatch):
    monkeypatch.setattr(app, "OVERDUE_SECONDS", 0.05)
    monkeypatch.setattr(grpc_port, "GLANCES", grpc_port.GLANCES[1:] * 2)
    monkeypatch.setattr(grpc_port, "SWEEPS", grpc_port.SWEEPS[1:] * 2)


@pytest.fixture
def keep(start_server):
    """Closes sockets before the servers stop, which would wait for them."""
    with ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
def raw(keep):
    async def raw(server, **options):
        client = await asyncio.to_thread(RawGrpc, port_of(server.address), **options)
        keep(client.socket)
        return client

    return raw


def is_open(client):
    client.settimeout(0)
    try:
        while client.recv(MIB):
            pass
    except BlockingIOError:
        return True
    except ConnectionError:
        pass
    return False


async def until(is_so):
    async def check():
        return is_so()

    await eventually(check)


def drops(port, cause):
    """A function that gives the number of such drops from now on."""

    def total():
        return REGISTRY.get_sample_value("charkoni_dropped_total", {"port": port, "cause": cause}) or 0

    before = total()
    return lambda: total() - before


def unfinished_post(size, token=""):
    head = f"POST {path_of('GetGame')} HTTP/1.1\r\nhost: x\r\ncontent-type: application/json\r\n"
    return f"{head}authorization: Bearer {token}\r\ncontent-length: {size + 1}\r\n\r\n".encode() + b" " * size


def test_the_heaviest_address_gives_way_and_there_the_heaviest_callers_idlest():
    liveliest_first = [
        Claim("new", 1, "campus", "hog"),
        Claim("older", 1, "campus", "hog"),
        Claim("oldest", 1, "campus", "hog"),
        Claim("student", 1, "campus", "ana"),
        Claim("loner", 1, "home", "ben"),
    ]
    assert giving_way(liveliest_first, 0) == []
    assert giving_way(liveliest_first, 2) == ["oldest", "older"]
    assert "loner" not in giving_way(liveliest_first, 3)


async def test_idle_connections_lock_nobody_out_of_a_server_with_1024_files(
    start_replica, connect, keep, monkeypatch
):
    monkeypatch.setattr(replicas, "CHARKONI", ["prlimit", "--nofile=1024:1024", *replicas.CHARKONI])
    hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard_limit, hard_limit))
    with socket.create_server(("127.0.0.1", 0)) as free:
        health_port = free.getsockname()[1]
    replica = start_replica(health_port=health_port)
    ana = connect(replica.address).caller()
    game = await ana.new_game()
    watches = [
        ana.updates(game.game_id),
        web_caller(replica, "proto", ana.token).stream("WatchGame", game_id=game.game_id),
    ]
    for watch in watches:
        await anext(watch)
    ports = {"grpc": replica.address, "web": replica.web_url, "metrics": replica.metrics_url}
    for port in (*map(port_of, ports.values()), health_port):
        for _ in range(1100):
            keep(dial(port))

    for address in (replica.address, f"127.0.0.1:{health_port}"):
        probe = HealthStub(connect(address).channel)
        answer = await probe.Check(HealthCheckRequest(), wait_for_ready=True, timeout=20)
        assert answer.status == HealthCheckResponse.SERVING
    assert (await web_caller(replica, "json").unary("CreateGuest")).token
    against_bots = await ana.new_game(
        "hard", "hard", rules={"max_throws": "30"}, options={"pace": seconds(0)}
    )
    await ana.finished(against_bots.game_id)  # their worker needs files to start
    await ana.step(game)
    assert (await anext(watches[0])).version == (await anext(watches[1])).update.version == 2
    for port in (*ports, "health"):
        assert replica.metric("charkoni_dropped_total", port=port, cause="connections") > 0
    assert len(replica.log.splitlines()) == 1
    await watches[1].aclose()


@pytest.mark.parametrize("port", ["grpc", "web"])
async def test_the_heaviest_address_loses_connections_though_anothers_is_idler(start_server, keep, port):
    server, dropped = await start_server(web=True, max_connections=16), drops(port, "connections")
    number = port_of(server.address if port == "grpc" else server.web_url)
    loner = keep(dial(number))
    crowd = [keep(dial(number, ELSEWHERE)) for _ in range(40)]
    await until(lambda: sum(map(is_open, crowd)) == 40 - dropped() < 16)
    assert is_open(loner)


async def test_connections_that_never_greet_count_on_a_port_with_tls(start_server, keep, tmp_path):
    (pem := tmp_path / "both.pem").write_bytes(CERT + key_text(KEY))
    server = await start_server(web=True, max_connections=8, tls_cert=pem, tls_key=pem)
    crowd = [keep(dial(port_of(server.web_url))) for _ in range(30)]
    await until(lambda: sum(map(is_open, crowd)) <= 8)
    trust = ssl.create_default_context(cadata=CERT.decode())
    trust.verify_flags = ssl.VERIFY_DEFAULT
    reader, writer = await asyncio.open_connection("127.0.0.1", port_of(server.web_url), ssl=trust)
    for _ in range(2):
        writer.write(b"GET / HTTP/1.1\r\nhost: x\r\n\r\n")
        assert b"200 OK" in await reader.readuntil(b"--web-root")
    writer.close()


async def test_services_keep_their_connections_and_streams(start_server, connect):
    server = await start_server(max_connections=2, max_replica_streams=2)
    game = await (platform := server.caller("service")).new_game()
    watches = [platform.via(connect(server.address)).updates(game.game_id) for _ in range(6)]
    for watch in watches:
        await anext(watch)
    await asyncio.sleep(0.1)  # some sweeps
    await platform.step(game)
    assert [(await anext(watch)).version for watch in watches] == [2] * 6


def test_local_use_is_limited_by_its_files_alone():
    local = quotas.Quotas(Settings(), lambda _: None)
    pools = (local.memory, local.streams, local.tokenless_streams)
    assert {local.connections, *(pool.capacity for pool in pools)} == {float("inf")}


async def test_past_the_replicas_streams_the_caller_with_most_loses_its_oldest(start_server):
    server, dropped = await start_server(max_replica_streams=16), drops("grpc", "streams")
    ana, hog = server.caller(), server.caller()
    game = await ana.new_game()
    watches = [caller.updates(game.game_id) for caller in [ana] + [hog] * 16]
    for watch in watches:
        await anext(watch)
    with refused("SERVER_BUSY"):
        await anext(watches[1])
    await ana.step(game)
    assert (await anext(watches[0])).version == 2
    assert dropped() == 2


async def test_web_streams_count_among_the_replicas(start_server):
    server, dropped = await start_server(web=True, max_replica_streams=2), drops("web", "streams")
    game = await (ana := server.caller()).new_game()
    web = web_caller(server, "proto", ana.token)
    watches = [web.stream("WatchGame", game_id=game.game_id) for _ in range(3)]
    for watch in watches:
        await anext(watch)
    assert dropped() == 2
    for watch in watches:
        await watch.aclose()


@pytest.mark.parametrize("path", [HEALTH_WATCH, REFLECTION])
async def test_streams_that_need_no_token_are_limited(start_server, raw, monkeypatch, path):
    monkeypatch.setattr(quotas, "TOKENLESS_STREAMS", 16)
    server, dropped = await start_server(), drops("grpc", "streams")
    client = await raw(server, window=65535)
    for _ in range(40):
        client.begin_message(path, 0, 0)
    await until(lambda: dropped() >= 24)
    await asyncio.to_thread(client.read_until, b"cannot keep this call open")


async def test_a_health_watcher_that_never_reads_keeps_no_news_from_another(server, raw):
    (await raw(server)).call(HEALTH_WATCH)
    watch = HealthStub(server.channel).Watch(HealthCheckRequest())
    assert (await watch.read()).status == HealthCheckResponse.SERVING
    server.gate.drain()
    assert (await watch.read()).status == HealthCheckResponse.NOT_SERVING
    watch.cancel()


async def test_unfinished_web_requests_take_bounded_memory(start_server, keep, monkeypatch):
    monkeypatch.setattr(quotas, "HELD_BYTES", MIB)
    server, dropped = await start_server(web=True), drops("web", "memory")
    slow, *crowd = [keep(dial(port_of(server.web_url))) for _ in range(31)]
    slow.sendall(unfinished_post(100))
    for client in crowd:
        with suppress(ConnectionError):
            await asyncio.to_thread(client.sendall, unfinished_post(200_000))
    await until(lambda: sum(map(is_open, crowd)) == 30 - dropped() <= 5)
    assert is_open(slow)


async def test_a_request_of_countless_small_headers_is_refused(start_server):
    server = await start_server(web=True)
    for count, status in [(190, 200), (210, 400)]:
        assert (await fetch(server, "/", None, {f"h{n}": "" for n in range(count)})).status == status


async def test_unfinished_calls_are_refused_past_the_memory_and_their_connection_goes_on(
    start_server, raw, monkeypatch
):
    monkeypatch.setattr(quotas, "HELD_BYTES", 4 * MIB)
    server, dropped = await start_server(), drops("grpc", "memory")
    client = await raw(server, window=65535)
    for _ in range(40):
        client.begin_message(path_of("GetGame"), 200_000, 10)
    await until(lambda: dropped() >= 24)
    client.call(path_of("ListGameTypes"))
    await asyncio.to_thread(client.read_until, b"parchis")


async def test_unfinished_frames_of_streams_count_as_memory(start_server, raw, monkeypatch):
    monkeypatch.setattr(quotas, "HELD_BYTES", MIB)
    server, dropped = await start_server(), drops("grpc", "memory")
    client = await raw(server, window=65535)
    with suppress(ConnectionError):
        for _ in range(30):
            await asyncio.to_thread(client.begin_message, path_of("Play"), 200_000, 60_000, token_for("hog"))
    await until(lambda: not is_open(client.socket))
    assert dropped() == 1


async def test_requests_that_are_whole_leave_nothing_held(start_server, monkeypatch):
    monkeypatch.setattr(quotas, "HELD_BYTES", MIB)
    server, dropped = await start_server(), drops("grpc", "memory")
    ana = server.caller()
    for _ in range(40):
        with refused("LIMIT_EXCEEDED"):
            await ana.new_game(external_ref="x" * 100_000)
    assert dropped() == 0


async def test_unread_answers_cost_their_connection(start_server, raw, monkeypatch):
    monkeypatch.setattr(quotas, "HELD_BYTES", 4 * MIB)
    server = await start_server()
    client = await raw(server, source=ELSEWHERE)
    with suppress(ConnectionError):
        for _ in range(200):
            client.call(path_of("ListGameTypes"))
            assert (await server.ListBots()).bots
    await until(lambda: not is_open(client.socket))


async def test_a_slow_call_is_ended(start_server, raw, monkeypatch):
    server, dropped = await start_server(), drops("grpc", "slow")
    monkeypatch.setattr(holds, "PATIENCE_SECONDS", 0.2)
    sender, reader = await raw(server, window=65535), await raw(server)
    sender.begin(path_of("GetGame"))
    reader.call(path_of("ListGameTypes"))
    await asyncio.to_thread(sender.read_until, b"cannot keep this call open")
    await until(lambda: not is_open(reader.socket))
    assert dropped() == 2


async def test_so_is_a_stream_whose_last_message_is_never_read(start_server, raw, monkeypatch):
    server, dropped = await start_server(), drops("grpc", "slow")
    monkeypatch.setattr(holds, "PATIENCE_SECONDS", 0.2)
    client = await raw(server, window=60)  # room for the heartbeat, and part of the refusal
    stream = client.begin(path_of("Play"), token_for("ana"))
    await asyncio.to_thread(client.read_until, b"application/grpc")
    await server.ListBots()  # the stream is idle after this
    request = PlayRequest(commands=[{"roll": {"game_id": "none"}}]).SerializeToString()
    client.send(stream, len(request).to_bytes(5) + request)
    await asyncio.to_thread(client.read_until, b"game")
    client.send(stream, b"", is_last=True)
    await until(lambda: not is_open(client.socket))
    assert dropped() == 1


async def test_a_call_with_no_request_is_refused(server):
    with refused("INVALID_FIELD"):
        await server.channel.stream_unary(path_of("ListGameTypes"))(iter(()))
    with pytest.raises(grpc.aio.AioRpcError) as unknown:
        await HealthStub(server.channel).Check(HealthCheckRequest(service="nothing"))
    assert unknown.value.code() == grpc.StatusCode.NOT_FOUND
