"""Tells whether Redis may have lost anything that a caller has seen.

Each partition counts its commits, and each replica, as a witness, remembers the highest count that it has
seen. Whenever the data may have been replaced, a new round begins, and nothing is committed until every
witness has found its count again. If one does not, or does not answer, the partition begins a new era.
A seed gives throws only in the era in which it was drawn. See docs/contributors/architecture.md.
"""

import asyncio
import secrets
import time
from contextlib import suppress
from typing import Literal

from charkoni.v1.errors_pb2 import ErrorReason
from charkoni_server.base.background import Background
from charkoni_server.base.errors import ApiError
from charkoni_server.base.logs import Throttle, log
from charkoni_server.games.storage import release_one
from charkoni_server.store.channels import Channels, Listener
from charkoni_server.store.keys import PARTITIONS
from charkoni_server.store.lane import Argument
from charkoni_server.store.script import Script
from charkoni_server.store.store import LinkChangedError, Store

ERA = Script(__file__, "era")
CHECK_SECONDS = 0.5
PATIENCE_MS = 3000  # for a witness to answer
LEASE_MS = 10_000  # a witness that has been silent for so long is struck off
RETRY_SECONDS = 0.05
LEAVING_SECONDS = 1
IN_DOUBT, SETTLED, JOINED = range(3)

# To inherit is to take the games that release 1 stored as sound, if the partition has had no era yet.
Purpose = Literal["check", "inherit", "leave"]


class Sighting:
    """What this replica has seen of one partition in one round."""

    __slots__ = ("count", "era", "round")

    def __init__(self, round_id: bytes = b"", era: int = -1, count: int = 0) -> None:
        self.round = round_id
        self.era = era
        self.count = count

    def note(self, count: int) -> None:
        if count > self.count:
            self.count = count


class Partition:
    def __init__(self, store: Store, number: int) -> None:
        self.keys = [store.keys.partition(number, name) for name in ("era", "seal")]
        self.seen = Sighting()
        self.link = -1  # the connection on which it was last checked
        self.is_in_doubt = False
        self.checking = asyncio.Lock()


class Eras:
    def __init__(self, store: Store, channels: Channels) -> None:
        self._store = store
        self._channels = channels
        self._joinings = store.keys.channel("witnesses")
        self._has_news = asyncio.Event()
        self._has_joined = False
        self._reports = Throttle(LEASE_MS / 1000)
        self._is_beside_release_1 = False
        self._keeping: asyncio.Task[None] | None = None
        self.name = f"w:{secrets.token_hex(5)}"
        self.partitions = [Partition(store, number) for number in range(PARTITIONS)]

    @property
    def holds_up_play(self) -> bool:
        return any(partition.is_in_doubt for partition in self.partitions)

    async def is_release_1_running(self) -> bool:
        return self._is_beside_release_1 and await release_one.is_running(self._store)

    async def join(self, background: Background) -> None:
        """Become a witness. It comes before anything of a game is shown."""
        with suppress(ApiError):  # with part of Redis away, the checks that follow do it
            self._is_beside_release_1 = await release_one.is_running(self._store)
            await self._check_all("inherit" if self._is_beside_release_1 else "check")
        self._channels.subscribe(self._joinings, Listener(self._on_joining, lambda: None))
        self._keeping = background.spawn(self._keep_checking())

    async def leave(self) -> None:
        """Spare the others the wait for this witness. A commit that comes later joins again."""
        if self._keeping is not None:
            self._keeping.cancel()
        with suppress(TimeoutError, ApiError):
            await asyncio.wait_for(self._check_all("leave"), LEAVING_SECONDS)

    async def settle(self, partition: Partition) -> None:
        """Return once the partition takes this replica's commits."""
        give_up = time.monotonic() + PATIENCE_MS / 1000 + 1
        seen, link = partition.seen, partition.link
        async with partition.checking:
            # Many commits may have queued here, and one check serves them all.
            if not partition.is_in_doubt and (partition.seen, partition.link) != (seen, link):
                return
            while not await self._check(partition, "check"):
                if time.monotonic() > give_up:
                    raise unsettled()
                await asyncio.sleep(RETRY_SECONDS if partition.is_in_doubt else 0)  # or the link changed

    def _on_joining(self, name: bytes) -> None:
        if name.decode(errors="replace") != self.name:
            self._has_news.set()

    async def _keep_checking(self) -> None:
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(CHECK_SECONDS):
                    await self._has_news.wait()
            self._has_news.clear()
            with suppress(ApiError):  # the store reports that Redis is away
                await self._check_all("check")
                self._is_beside_release_1 = await release_one.has_run_lately(self._store)

    async def _check_all(self, purpose: Purpose) -> None:
        checks = (self._check(partition, purpose) for partition in self.partitions)
        for outcome in await asyncio.gather(*checks, return_exceptions=True):
            if isinstance(outcome, BaseException):
                raise outcome
        if self._has_joined:  # the others then look at once, and so know whom to wait for
            self._has_joined = False
            await self._store.publish(self._joinings, self.name.encode())

    async def _check(self, partition: Partition, purpose: Purpose) -> bool:
        """False while the partition is in doubt."""
        seen, link = partition.seen, self._store.link(partition.keys[0])
        arguments: list[Argument] = [self.name, seen.round, seen.era, seen.count, PATIENCE_MS, LEASE_MS]
        arguments += [int(link != partition.link), int(not self._is_beside_release_1), purpose]
        try:
            reply = await self._store.run(ERA, partition.keys, *arguments, link=link)
        except LinkChangedError:
            partition.link = -1
            return False
        round_id, era, count, standing, cause = reply
        if cause:
            self._report(cause.decode())
        partition.link, partition.is_in_doubt = link, standing == IN_DOUBT
        self._has_joined |= standing == JOINED
        if round_id != partition.seen.round:
            partition.seen = Sighting(round_id, int(era))
        partition.seen.note(int(count))
        return not partition.is_in_doubt

    def _report(self, cause: str) -> None:
        """One event usually gives every partition the same cause."""
        if self._reports.allows(cause):
            log.info("a loss cannot be ruled out, so games in play get fresh seeds", extra={"cause": cause})


def unsettled() -> ApiError:
    message = "the replicas are checking that Redis has lost nothing"
    return ApiError(ErrorReason.STORE_UNAVAILABLE, message, retry_after=0.25)
