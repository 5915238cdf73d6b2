"""How long a burst of tickets takes to be matched, from the first request to the last game.

    python -m benchmarks.matchmaking [--watch] [--one-address] [COUNT ...]

Each ticket is a player of its own, for four-seat Ludo, in a call of its own to one replica. With --watch,
every player also follows its ticket on a stream. With --one-address they all share an address, which the
server paces. The default counts are 1,000 and 10,000.
"""

import argparse
import asyncio
import time
from collections import Counter

import grpc
import uvloop

from benchmarks.rig import Rig, player_address, rig
from charkoni.v1.matchmaking_service_pb2 import Ticket
from tests.support.api import Api

SEATS = 4
PREFIX = "benchmark:"
CONNECTIONS = 20
IN_FLIGHT = 1000  # below the server's max_in_flight, past which it would shed calls
POLL_SECONDS = 0.02


async def burst(on: Rig, count: int, watches: bool, shares_address: bool) -> tuple[float, float]:
    """Gives the seconds that passed, and the CPU seconds of the server and Redis."""
    options = [("grpc.use_local_subchannel_pool", 1)]
    apis = [Api(grpc.aio.insecure_channel(on.server.address, options)) for _ in range(CONNECTIONS)]
    await asyncio.gather(*(api.channel.channel_ready() for api in apis))
    addresses = [player_address(0 if shares_address else number) for number in range(count)]
    players = [apis[number % CONNECTIONS].caller(forwarded_for=addresses[number]) for number in range(count)]
    gate = asyncio.Semaphore(IN_FLIGHT)

    async def queue(player: Api) -> Ticket:
        async with gate:
            ticket: Ticket = await player.CreateTicket(game_type="ludo", seat_count=SEATS, request_id="1")
            if not watches:
                return ticket
            call = player.WatchTicket(ticket_id=ticket.ticket_id)
            response = await call.read()
        while not response.ticket.game_id:
            response = await call.read()
        return ticket

    async def game_of(player: Api, ticket: Ticket) -> str:
        async with gate:
            return str((await player.GetTicket(ticket_id=ticket.ticket_id)).game_id)

    started, cpu_before = time.monotonic(), on.cpu()
    tickets = await asyncio.gather(*map(queue, players))
    queued = time.monotonic() - started
    while on.redis.client.exists(f"{PREFIX}{{queues}}:holders"):  # a player is still waiting
        await asyncio.sleep(POLL_SECONDS)
    passed = time.monotonic() - started
    server, redis = (now - then for now, then in zip(on.cpu(), cpu_before, strict=True))

    tables = Counter(await asyncio.gather(*map(game_of, players, tickets)))
    assert "" not in tables and set(tables.values()) == {SEATS}, "not every ticket is in a full game"
    await asyncio.gather(*(api.channel.close() for api in apis))
    answered = "" if watches else f" (the last was queued at {queued:.2f} s)"
    print(
        f"{count:,} tickets in {len(tables):,} games after {passed:.2f} s{answered}; "
        f"CPU {server:.2f} s in the server and {redis:.2f} s in Redis"
    )
    return passed, server + redis


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("counts", nargs="*", type=int, default=[1000, 10_000], metavar="COUNT")
    parser.add_argument("--watch", action="store_true")
    parser.add_argument("--one-address", action="store_true")
    arguments = parser.parse_intermixed_args()
    counts = [count // SEATS * SEATS for count in arguments.counts]
    figures = []
    for count in counts:
        # Nobody turns up, so the long start_wait keeps stand-ins from playing during the measurement.
        with rig(key_prefix=PREFIX, match_start_wait=600, trusted_proxies="127.0.0.1") as on:
            figures.append(await burst(on, count, arguments.watch, arguments.one_address))
    if len(counts) > 1:
        time_ratio, cpu_ratio = (last / first for first, last in zip(figures[0], figures[-1], strict=True))
        print(
            f"{counts[-1] / counts[0]:.0f} times the tickets: {time_ratio:.1f} times as long, "
            f"{cpu_ratio:.1f} times the CPU"
        )


if __name__ == "__main__":
    uvloop.run(main())
