"""A gRPC port's connections. gRPC accepts them unseen, so they are counted and weighed in sweeps."""

import asyncio
import time
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from charkoni_server.base.settings import Settings
from charkoni_server.identity.caller import network_of
from charkoni_server.transport import holds
from charkoni_server.transport.grpc import sockets
from charkoni_server.transport.holds import Hold, Link, is_trusted
from charkoni_server.transport.proxies import Proxies
from charkoni_server.transport.quotas import Quotas
from charkoni_server.transport.router import MAX_REQUEST_BYTES

# The part of a port's files that connections may keep. The rest take those who arrive between two looks.
USABLE = {"grpc": 3 / 4, "health": 1 / 4}
CALL_BUFFER_BYTES = MAX_REQUEST_BYTES + 64 * 1024  # the most that gRPC keeps of what one call has sent
FILES_A_STEP = 250
CROWDED_SECONDS = 5  # after a connection is cut


class Pace(NamedTuple):
    """Pauses that grow with the cost of the work, so that it takes a small part of the loop's time."""

    least: float
    greatest: float
    times_cost: float

    def after(self, cost: float) -> float:
        return min(max(self.least, cost * self.times_cost), self.greatest)


# Each when calm, and when crowded. A glance visits only new files, and a sweep weighs every connection.
GLANCES = Pace(0.1, 2, 200), Pace(0.005, 0.5, 5)
SWEEPS = Pace(0.2, 2, 200), Pace(0.05, 0.5, 20)


@lru_cache(4096)
def _parsed(peer: str) -> sockets.Peer:
    """From `ipv4:10.0.0.7:4321` or `ipv6:%5B::1%5D:4321`."""
    host, _, port = unquote(peer).partition(":")[2].rpartition(":")
    return sockets.peer_at(host.strip("[]"), int(port or 0))


class GrpcLink(Link):
    def __init__(self, port: "GrpcPort", peer: sockets.Peer) -> None:
        super().__init__(port.name, network_of(peer[0]))
        self.peer = peer
        self.file: int | None = None
        self.seen_at = self.active_at
        self.calls = 0
        self.explained = 0  # of the bytes received since the last sweep, those that reached a call
        self._port = port
        self._received = 0
        self._backlog = Hold(port.quotas.memory, self, self.cut)

    def cut(self) -> None:
        self.is_cut = True
        self._port.hang_up(self)

    def weigh(self, received: int) -> None:
        """Bytes that have arrived and reached no call lie in gRPC's buffers, such as half a `Play` frame."""
        fresh, self._received = max(0, received - self._received), received
        backlog, self.explained = self._backlog.size + fresh - self.explained, 0
        if not fresh:  # gRPC has thrown away what was sent to calls that are over
            backlog = min(backlog, self.calls * CALL_BUFFER_BYTES)
        if backlog <= 0 or is_trusted(self._port.quotas.known(self.authorization)):
            self._backlog.release()
        else:
            self._backlog.authorization = self.authorization
            self._backlog.resize(backlog)

    def forget(self) -> None:
        self._backlog.untie()


class GrpcPort:
    def __init__(self, name: str, quotas: Quotas, settings: Settings) -> None:
        self.name = name
        self.quotas = quotas
        self.proxies = Proxies(settings.trusted_proxies)
        self._quota = quotas.of(name)
        self._max_age = settings.max_connection_age
        self._number = 0
        self._links: dict[sockets.Peer, GrpcLink] = {}
        self._by_file: dict[int, GrpcLink] = {}
        self._visited: set[int] = set()
        self._wants_sweep = False
        self._crowded_until = 0.0

    def options(self) -> list[tuple[str, int]]:
        age_ms = min(round(self._max_age * 1000), 10**9)
        return [
            ("grpc.so_reuseport", 0),  # or a second server would share the port without a word
            ("grpc.max_allowed_incoming_connections", self._quota.files),
            ("grpc.server_handshake_timeout_ms", round(holds.PATIENCE_SECONDS * 1000)),
            ("grpc.max_receive_message_length", MAX_REQUEST_BYTES),
            # Below these, a burst is cancelled before the server can answer or shed it.
            ("grpc.server.max_pending_requests", 20_000),
            ("grpc.server.max_pending_requests_hard_limit", 20_000),
            ("grpc.keepalive_time_ms", 60_000),
            ("grpc.keepalive_timeout_ms", 20_000),
            ("grpc.keepalive_permit_without_calls", 1),
            ("grpc.http2.min_ping_interval_without_data_ms", 5_000),
            ("grpc.max_connection_age_ms", age_ms),
            ("grpc.max_connection_age_grace_ms", age_ms + 60_000),  # by then the gate has ended its streams
            # Both serve large transfers and debugging, and cost CPU on every small message.
            ("grpc.http2.bdp_probe", 0),
            ("grpc.enable_channelz", 0),
        ]

    def link_of(self, peer: str) -> GrpcLink:
        return self._link_at(_parsed(peer))

    def _link_at(self, peer: sockets.Peer) -> GrpcLink:
        link = self._links.get(peer)
        if link is None:
            link = self._links[peer] = GrpcLink(self, peer)
        return link

    def hang_up(self, link: GrpcLink) -> None:
        self._crowded_until = time.monotonic() + CROWDED_SECONDS
        if link.file is not None and sockets.hang_up(self._number, link.file, link.peer):
            self._visited.discard(link.file)  # its number is about to be a newcomer's
        else:
            self._wants_sweep = True  # which finds its file, or that it has gone

    async def keep(self, number: int) -> None:
        """Look after the port with this number until cancelled."""
        self._number = number
        swept_at = sweep_cost = glance_cost = 0.0
        while True:
            now = time.monotonic()
            is_crowded = now < self._crowded_until
            with suppress(OSError):  # if no file is to be had, the next look tries again
                if self._wants_sweep or now - swept_at > SWEEPS[is_crowded].after(sweep_cost):
                    sweep_cost, swept_at = await self._sweep(), time.monotonic()
                glance_cost = self._glance()
            await asyncio.sleep(GLANCES[time.monotonic() < self._crowded_until].after(glance_cost))

    def _glance(self) -> float:
        """Gives the CPU time that it took."""
        before, now = time.thread_time(), time.monotonic()
        files = set(sockets.open_files())
        for file in files - self._visited:
            self._visit(file, now)
        self._visited = files
        links = [link for file, link in self._by_file.items() if file in files and not link.is_cut]
        self._quota.open.set(len(links))
        self._quota.thin_out(links, USABLE[self.name])
        return time.thread_time() - before

    async def _sweep(self) -> float:
        """Gives the CPU time that it took."""
        self._wants_sweep = False
        began, seconds, files = time.monotonic(), 0.0, sockets.open_files()
        for start in range(0, len(files), FILES_A_STEP):
            before = time.thread_time()
            for file in files[start : start + FILES_A_STEP]:
                self._visit(file, began)
            seconds += time.thread_time() - before
            await asyncio.sleep(0)
        for link in [link for link in self._links.values() if link.seen_at < began]:
            self._links.pop(link.peer).forget()
        self._visited = set(files)
        self._by_file = {file: link for file, link in self._by_file.items() if file in self._visited}
        return seconds

    def _visit(self, file: int, now: float) -> None:
        self._by_file.pop(file, None)
        if found := sockets.accepted_on(self._number, file):
            peer, received = found
            link = self._by_file[file] = self._link_at(peer)
            link.file, link.seen_at = file, now
            if link.is_cut:
                sockets.hang_up(self._number, file, peer)
            else:
                link.weigh(received)
