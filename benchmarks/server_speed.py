"""The server's cost and latency, beside boardgame.io and Colyseus. Run it on an idle machine.

python -m benchmarks.server_speed [cpu] [latency] [watchers] [sockets] [storage] [growth] [search]
"""

import asyncio
import resource
import sys
import time
from statistics import median, quantiles

import aiohttp
import grpc
import uvloop

from benchmarks import peers
from benchmarks.rig import Rig, memory_kib, player_address, rig
from charkoni.v1.game_service_pb2 import PlayRequest, PlayResponse
from tests.support.api import ME, Api, seconds, token_for

MODES = ("websocket", "http", "stream", "shared", "unary")
CPU_ROUNDS = 7  # a shared machine's speed drifts from minute to minute
LATENCY_ROUNDS = 5
FOUR = [ME] * 4


def connect(on: Rig) -> Api:
    options = [("grpc.use_local_subchannel_pool", 1)]
    return Api(grpc.aio.insecure_channel(on.server.address, options), "benchmark", on.token)


def cpu() -> None:
    """Each round runs everything once, so that a slow minute of the machine falls on all alike."""
    theirs: dict[str, list[int]] = {peer: [] for peer in peers.PEERS}
    ours: dict[str, list[dict[str, float]]] = {mode: [] for mode in MODES}
    with rig() as on:
        on.load("shared", 5)
        for _ in range(CPU_ROUNDS):
            for peer in peers.PEERS:
                theirs[peer].append(peers.cpu_us_a_move(peer))
            for mode in MODES:
                ours[mode].append(on.load(mode, 10))
    for peer, costs in theirs.items():
        print(f"{peer}: {median(costs)} µs of CPU a move (rounds: {costs})")
    for mode, runs in ours.items():
        run = sorted(runs, key=lambda run: run["cpu_us"])[CPU_ROUNDS // 2]
        ratios = [one["cpu_us"] / peer for one, peer in zip(runs, theirs["boardgame.io"], strict=True)]
        print(
            f"{mode}: {run['cpu_us']:.0f} µs of CPU a move, {run['redis_us']:.0f} of it in Redis "
            f"(rounds: {[round(run['cpu_us']) for run in runs]}), "
            f"{run['cpu_us'] / median(theirs['boardgame.io']):.2f} × boardgame.io "
            f"({min(ratios):.2f} to {max(ratios):.2f} by round), "
            f"{run['cpu_us'] / median(theirs['Colyseus']):.2f} × Colyseus, "
            f"{run['moves_per_second']:.0f} moves a second, {sum(run['errors'] for run in runs)} errors"
        )


def latency() -> None:
    rounds: dict[str, list[dict[str, float]]] = {mode: [] for mode in MODES}
    with rig() as on:
        on.load("shared", 3)
        for _ in range(LATENCY_ROUNDS):
            for mode in MODES:
                run = on.load(mode, 10, "--rate", on.load(mode, 5)["moves_per_second"] / 2)
                rounds[mode].append({"rate": run["moves_per_second"], **run["latency_ms"]})
    for mode, runs in rounds.items():
        rate, p50, p99 = (median(run[name] for run in runs) for name in ("rate", "p50", "p99"))
        print(
            f"{mode} at half its saturating rate: {rate:.0f}/s, p50 {p50} ms, p99 {p99} ms "
            f"(rounds: {[run['p99'] for run in runs]})"
        )


async def watchers(count: int = 10_000) -> None:
    """Four watchers a game, a hundred to a connection."""
    with rig(max_replica_streams=0) as on:
        apis = [connect(on) for _ in range(count // 100)]
        games = [await apis[0].new_game(*FOUR) for _ in range(count // 4)]
        await anext(apis[0].updates(games[0].game_id))
        memory, connections = memory_kib(on.server.process.pid), len(on.redis.client.client_list())
        calls = []
        for number in range(count):
            calls.append(apis[number // 100].caller().WatchGame(game_id=games[number // 4].game_id))
            await calls[-1].read()
        await asyncio.sleep(5)
        before = on.cpu()
        await asyncio.sleep(15)
        each = (memory_kib(on.server.process.pid) - memory) / count
        print(
            f"{count} idle watchers: {each:.1f} KiB each, {(sum(on.cpu()) - sum(before)) / 15:.0%} CPU; "
            f"Redis connections {connections - 1} before, {len(on.redis.client.client_list()) - 1} after"
        )
        await asyncio.gather(*(api.channel.close() for api in apis))


async def sockets(count: int = 15_000) -> None:
    """Each is a guest's `Play` stream that watches a game, four to a game."""
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    count = min(count, most_files // 250 * 200)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with rig(max_replica_streams=0, max_connections=0, web_file_share=0.9, trusted_proxies="127.0.0.1") as on:
        api = connect(on)
        games = [await api.new_game(*FOUR) for _ in range(count // 4)]
        url = f"{on.server.web_url}/charkoni.v1.GameService/Play"
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:

            async def opened(number: int) -> aiohttp.ClientWebSocketResponse:
                offered = "charkoni.v1", f"bearer.{token_for(f'player-{number}')}"
                forwarded = {"x-forwarded-for": player_address(number)}
                socket = await session.ws_connect(url, protocols=offered, headers=forwarded)
                request = PlayRequest(commands=[{"watch": {"game_id": games[number // 4].game_id}}])
                await socket.send_bytes(request.SerializeToString())
                while not PlayResponse.FromString(await socket.receive_bytes()).updates:
                    pass
                return socket

            held = [await opened(0)]
            memory = memory_kib(on.server.process.pid)
            for start in range(0, count, 50):
                held += await asyncio.gather(*map(opened, range(start, start + 50)))
            before = on.cpu()
            await asyncio.sleep(15)
            each = (memory_kib(on.server.process.pid) - memory) / count
            print(
                f"{count} idle WebSockets: {each:.1f} KiB each, {(sum(on.cpu()) - sum(before)) / 15:.0%} CPU"
            )


async def storage(count: int = 50) -> None:
    with rig() as on:
        on.load("shared", 10, "--games", count)
        api, sizes, token = connect(on), [], None
        while token != "":
            page = await api.ListGames(page_size=200, page_token=token)
            token = page.next_page_token
            for game in (game for game in page.games if game.end_reason):
                keys = on.redis.client.keys(f"*{game.game_id}*")
                sizes.append(sum(on.redis.client.memory_usage(key, samples=0) for key in keys) / 1024)
    print(f"{len(sizes)} finished games: median {median(sizes):.1f} KiB in Redis, largest {max(sizes):.1f}")


async def growth() -> None:
    with rig() as on:
        api, stored = connect(on), 0
        on.load("shared", 5)
        for wanted in (2_000, 20_000):
            for _ in range((wanted - stored) // 100):
                await asyncio.gather(*(api.new_game(*FOUR) for _ in range(100)))
            stored = wanted
            costs = [on.load("shared", 4)["cpu_us"] for _ in range(3)]
            print(f"with {stored} more games stored: {median(costs):.0f} µs of CPU a move")
        # Sixteen pieces a seat make games long enough to compare a first stretch with a far later one.
        games = [await api.new_game(*FOUR, game_type="pachisi", rules={"pieces": "16"}) for _ in range(16)]
        for first in range(0, 1500, 300):
            before = sum(on.cpu())
            played = await asyncio.gather(
                *(
                    api.step_until(at, lambda at, end=first + 300: at.version >= end or not at.state.expected)
                    for at in games
                )
            )
            moves = sum(after.version - at.version for at, after in zip(games, played, strict=True))
            games, cost = played, 1e6 * (sum(on.cpu()) - before) / moves
            print(f"versions {first} to {first + 300}: {cost:.0f} µs a unary move")


async def search() -> None:
    """One person's moves, before and while 50 games of hard bots run with no pauses."""
    with rig() as on:
        api = connect(on)
        for bot_games in (0, 50):
            for _ in range(bot_games):
                await api.new_game(*["hard"] * 4, options={"pace": seconds(0)})
            await asyncio.sleep(3)
            at, waits = await api.new_game(*FOUR), []
            for _ in range(500):
                sent = time.perf_counter()
                at = await api.step(at) if at.state.expected else await api.new_game(*FOUR)
                waits.append(1000 * (time.perf_counter() - sent))
                await asyncio.sleep(0.02)
            moves = on.server.metric("charkoni_actions_total", actor="bot", kind="move")
            print(
                f"beside {bot_games} games of hard bots ({moves:.0f} bot moves): "
                f"p50 {median(waits):.1f} ms, p99 {quantiles(waits, n=100)[98]:.1f} ms"
            )


PARTS = {part.__name__: part for part in (cpu, latency, watchers, sockets, storage, growth, search)}

if __name__ == "__main__":
    for name in sys.argv[1:] or PARTS:
        if name not in PARTS:
            sys.exit(f"unknown part {name!r}; choose from {', '.join(PARTS)}")
        if (pending := PARTS[name]()) is not None:
            uvloop.run(pending)
