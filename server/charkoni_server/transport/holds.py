"""What a replica holds for its clients, and takes back when there is too much or it has waited too long."""

import math
import time
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable

from prometheus_client import Counter

from charkoni_server.identity.caller import Caller
from charkoni_server.transport.crowding import Claim, giving_way

# Longer than a load balancer's usual 60 s, so that it is the one to close an idle connection.
PATIENCE_SECONDS = 75.0
SPARE = 1 / 16  # of a full room is freed at once, so that choosing who goes is rare

DROPPED = Counter(
    "charkoni_dropped",
    "Connections and calls dropped: for want of room for connections, streams or memory, or as too slow.",
    ("port", "cause"),
)

KnownCaller = Callable[[str], Caller | None]  # by its `authorization` header


def is_trusted(caller: Caller | None) -> bool:
    return caller is not None and caller.is_trusted


class Link(ABC):
    """A client's connection."""

    def __init__(self, port: str, address: str) -> None:
        self.port = port
        self.address = address
        self.authorization = ""  # of its latest call
        self.active_at = time.monotonic()
        self.streams = 0
        self.is_cut = False

    @abstractmethod
    def cut(self) -> None:
        """Close it at once, with all its calls."""

    def liveliness(self) -> tuple[bool, float]:
        return self.streams > 0, self.active_at


class _GoneLink(Link):
    def cut(self) -> None:
        self.is_cut = True


_GONE = _GoneLink("", "")
_GONE.cut()


class Hold:
    """A share of a `HoldPool`. `drop` must lead to freeing what it stands for."""

    __slots__ = ("_pool", "authorization", "deadline", "drop", "link", "size")

    def __init__(self, pool: "HoldPool", link: Link, drop: Callable[[], object]) -> None:
        self._pool = pool
        self.link = link
        self.drop = drop
        self.authorization = link.authorization
        self.size = 0
        self.deadline = math.inf

    def resize(self, size: int) -> None:
        pool = self._pool
        pool.used += size - self.size
        self.size = size
        pool.holds[self] = None
        if pool.used > pool.capacity:
            pool.make_room()

    def start_waiting(self) -> None:
        """It is the client's turn, to send or to read."""
        self.deadline = time.monotonic() + PATIENCE_SECONDS
        self._pool.holds[self] = None

    def stop_waiting(self) -> None:
        self.deadline = math.inf

    def release(self, *_: object) -> None:
        self._pool.used -= self.size
        self.size, self.deadline = 0, math.inf
        self._pool.holds.pop(self, None)

    def untie(self) -> None:
        """For a link's own hold, once the link has gone. Or the two would wait for the garbage collector."""
        self.release()
        self.link, self.drop = _GONE, _GONE.cut


class HoldPool:
    """Room for bytes, or for streams. `cause` names it in the metrics."""

    def __init__(self, cause: str, capacity: float, known: KnownCaller) -> None:
        self.capacity = capacity
        self.used = 0
        self.holds: dict[Hold, None] = {}
        self._cause = cause
        self._known = known

    def make_room(self) -> None:
        claims = []
        on_link: defaultdict[Link, int] = defaultdict(int)
        for hold in list(reversed(self.holds)):  # newest first
            caller = self._known(hold.authorization)
            if hold.link.is_cut or is_trusted(caller):  # a service is known only after its first call
                hold.release()
            elif hold.size:
                claims.append(Claim(hold, hold.size, hold.link.address, caller.id if caller else ""))
                on_link[hold.link] += hold.size
        # The last give way first, and a call should go before its connection.
        claims.sort(key=lambda claim: claim.thing.drop != claim.thing.link.cut)
        claims.sort(key=lambda claim: (on_link[claim.thing.link], -claim.thing.link.active_at))
        for hold in giving_way(claims, self.used - self.capacity * (1 - SPARE)):
            _drop(hold, self._cause)

    def drop_overdue(self) -> None:
        now = time.monotonic()
        for hold in [hold for hold in self.holds if hold.deadline < now]:
            _drop(hold, "slow")


def _drop(hold: Hold, cause: str) -> None:
    hold.release()
    if not hold.link.is_cut:
        DROPPED.labels(hold.link.port, cause).inc()
        hold.drop()
