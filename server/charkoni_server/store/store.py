"""The features' one way to Redis."""

import asyncio
import random
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any

from prometheus_client import Counter

from charkoni.v1.errors_pb2 import ErrorReason
from charkoni_server.base.errors import ApiError, StartupError
from charkoni_server.base.logs import Throttle, log
from charkoni_server.base.settings.store import StoreSettings
from charkoni_server.store.cluster import Cluster
from charkoni_server.store.connection import Argument, Command, Connection
from charkoni_server.store.dialer import Dialer
from charkoni_server.store.failures import (
    LinkChangedError,
    RedisError,
    ReplyError,
    SetupError,
    WrongTypeError,
)
from charkoni_server.store.keys import Keys
from charkoni_server.store.lane import Lane
from charkoni_server.store.replicas import info_fields
from charkoni_server.store.script import Script
from charkoni_server.store.sentinel import Sentinels
from charkoni_server.store.topology import Standalone, Topology
from charkoni_server.store.url import parse_url

__all__ = ["LinkChangedError", "Store", "WrongTypeError"]

RETRY_SECONDS = 0.25
# Inside a script, Redis gives these the code of a fault in the script itself.
_DENIED = re.compile(r"\bNOPERM |ACL failure|user executing the script")
_MID_MIGRATION = re.compile("non local key|cluster is down|hash slot")

FAILURES = Counter(
    "charkoni_redis_failures", "Commands that failed because Redis was away, full or denied them.", ("cause",)
)
for _cause in ("away", "full", "denied"):
    FAILURES.labels(_cause)


class Store:
    """Replies are raw RESP2: bytes, ints, None and lists. While Redis is away or full, calls raise
    `STORE_UNAVAILABLE`, and a write may or may not have happened."""

    _topology: Topology

    def __init__(self, url: str, settings: StoreSettings) -> None:
        self._url = parse_url(url)
        self._settings = settings
        self._is_open = False
        self._start_by = time.monotonic() + settings.redis_wait
        self._reports = Throttle()
        self.keys = Keys(settings.key_prefix)
        self.is_cluster = False

    @property
    def waits_for_replicas(self) -> bool:
        """If so, a reply holds only what replicas have, but what a script publishes may yet be lost.

        It changes as replicas come and go.
        """
        return any(lane.acks.are_needed for lane in self._topology.lanes.values())

    async def open(self) -> None:
        """Raises `StartupError` unless Redis is fit for use within `redis_wait`."""
        await self.at_start(self._try_to_open)

    async def at_start(self, step: Callable[[], Awaitable[None]]) -> None:
        """Repeat a step of the start while Redis fails it. All steps share one `redis_wait`."""
        while True:
            try:
                return await step()
            except (RedisError, ApiError) as failure:
                error = failure if isinstance(failure, RedisError) else failure.__cause__ or failure
            if (
                isinstance(error, SetupError)
                or _DENIED.search(str(error))
                or time.monotonic() >= self._start_by
            ):
                raise StartupError(f"cannot use Redis: {error}")
            self._warn_now_and_then("waiting for Redis", error)
            await asyncio.sleep(RETRY_SECONDS)

    async def close(self) -> None:
        if self._is_open:
            self._is_open = False
            await self._topology.close()

    async def connect(self) -> Connection:
        """A connection of the caller's own, for subscriptions. It is closed when its node is replaced."""
        lanes = self.primaries()
        return await random.choice([lane for lane in lanes if lane.is_connected] or lanes).side_connection()

    async def call(self, command: str, key: str, *arguments: Argument) -> Any:
        """One command whose first argument is its only key."""
        lane, whole = self._topology.lane_for(key), (command, key, *arguments)
        try:
            return await lane.send(whole)
        except RedisError as error:
            return await self._recover(error, lane, key, whole)

    def link(self, key: str) -> int:
        """Names the connection to the key's primary. A reconnection, failover or slot move changes it."""
        return self._topology.lane_for(key).link

    async def run(
        self, script: Script, keys: Sequence[str], *arguments: Argument, link: int | None = None
    ) -> Any:
        """One script. It must be given every key that it touches, at least one, all with one tag.

        With a `link`, it runs on that connection or not at all, which raises `LinkChangedError`.
        """
        lane, whole = self._topology.lane_for(keys[0]), ("EVALSHA", script.sha, len(keys), *keys, *arguments)
        try:
            return await lane.send(whole, link)
        except RedisError as error:
            return await self._recover(error, lane, keys[0], whole, script, link)

    async def publish(self, channel: str, message: bytes) -> None:
        await self.call("PUBLISH", channel, message)

    async def scan(self, pattern: str) -> AsyncIterator[list[str]]:
        """Pages of the keys that match a glob, some perhaps twice. The key prefix holds no glob character.

        A key that moves to another node of a cluster meanwhile can be missed.
        """
        for lane in self.primaries():
            cursor = b""
            while cursor != b"0":
                try:
                    cursor, keys = await lane.send(("SCAN", cursor or 0, "MATCH", pattern, "COUNT", 500))
                except RedisError as error:
                    raise self._translated(error) from error
                if keys:
                    yield [key.decode() for key in keys]

    async def info(self, section: str) -> list[dict[str, str]]:
        """A section of INFO from each primary that gives it. One may be away, or its ACL may deny INFO."""
        asked = [lane.send(("INFO", section)) for lane in self.primaries()]
        replies = await asyncio.gather(*asked, return_exceptions=True)
        return [fields for reply in replies if (fields := info_fields(reply))]

    def report(self, error: RedisError) -> None:
        """Count a failure, and log those that the health check would not notice."""
        if _DENIED.search(str(error)):
            FAILURES.labels("denied").inc()
            self._warn_now_and_then("Redis's ACL denied a command", error)
        elif str(error).startswith("OOM"):
            FAILURES.labels("full").inc()
            self._warn_now_and_then("Redis is full", error)
        else:
            FAILURES.labels("away").inc()
            self._warn_now_and_then("a Redis command failed", error)

    def primaries(self) -> list[Lane]:
        return list(self._topology.lanes.values())

    async def _recover(
        self,
        error: RedisError,
        lane: Lane,
        key: str,
        command: Command,
        script: Script | None = None,
        link: int | None = None,
    ) -> Any:
        """Send a command again for as long as Redis says that it did not run, and where or when it will."""
        give_up, pause, is_asking = time.monotonic() + self._settings.redis_timeout, 0.0, False
        while True:
            code = error.code if isinstance(error, ReplyError) else ""
            target = self._topology.redirected(lane, error)
            if code == "NOSCRIPT" and script is not None:
                command = ("EVAL", script.source, *command[2:])
            elif (target is None and code != "TRYAGAIN") or time.monotonic() > give_up:
                raise self._translated(error)
            else:
                if pause:
                    await asyncio.sleep(pause)
                pause = min(2 * pause + 0.002, 0.05)
                is_asking = code == "ASK" and link is None  # a script with a link waits for the slot to move
                lane = target if target and is_asking else self._topology.lane_for(key)
            if is_asking:
                lane.send(("ASKING",)).cancel()  # it is still sent, and nobody waits for its reply
            try:
                return await lane.send(command, link)
            except RedisError as next_error:
                error = next_error

    def _translated(self, error: RedisError) -> Exception:
        if isinstance(error, ReplyError):
            text = str(error)
            if "WRONGTYPE" in text:
                return WrongTypeError(text)
            if error.code in ("ERR", "CROSSSLOT") and not (
                _DENIED.search(text) or _MID_MIGRATION.search(text)
            ):
                return error  # a fault in a command or script, which no retry will mend
        self.report(error)
        unavailable = ApiError(ErrorReason.STORE_UNAVAILABLE, "Redis is away or full", retry_after=0.25)
        unavailable.__cause__ = error
        return unavailable

    def _warn_now_and_then(self, message: str, error: BaseException) -> None:
        if self._reports.allows(message):
            log.warning(message, extra={"cause": str(error)})

    async def _try_to_open(self) -> None:
        try:
            await self._open_topology(Dialer(self._url, self._settings))
            await self._topology.lane_for(key := self.keys.tagged("server", "clock")).send(("GET", key))
            await self._warn_of_eviction()
        except RedisError:
            await self.close()
            raise

    async def _open_topology(self, dialer: Dialer) -> None:
        url, acks = self._url, self._settings.redis_replica_acks
        if url.sentinel_name:
            self._topology = Sentinels(dialer, self.keys, acks, url.sentinel_name)
        elif await self._mode(dialer) == "cluster":
            self._topology = Cluster(dialer, self.keys, acks)
            self.is_cluster = True
        elif len(url.addresses) == 1:
            self._topology = Standalone(dialer, self.keys, acks)
        else:
            raise SetupError("--redis-url has several hosts, but they are not a cluster")
        self._is_open = True
        await self._topology.open(url.addresses)

    async def _mode(self, dialer: Dialer) -> str:
        failures = []
        for address in self._url.addresses:
            try:
                connection = await dialer.primary(address)
            except RedisError as error:
                failures.append(error)
            else:
                connection.close()
                return connection.mode
        raise max(failures, key=lambda error: isinstance(error, SetupError))

    async def _warn_of_eviction(self) -> None:
        for lane in self.primaries():
            with suppress(RedisError):  # INFO may be denied, and one node of a cluster may be down
                found = re.search(rb"maxmemory_policy:(\S+)", await lane.send(("INFO", "memory")))
                if found and found[1] != b"noeviction":
                    facts = {"redis": str(lane.address), "policy": found[1].decode()}
                    log.warning("Redis may evict games: set maxmemory-policy to noeviction", extra=facts)
