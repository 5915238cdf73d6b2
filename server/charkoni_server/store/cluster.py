"""Redis Cluster: redis-py's map from slots to nodes, kept right by redirections and by asking again."""

import asyncio
import random
from contextlib import suppress
from itertools import islice
from typing import Any

from redis.asyncio.cluster import ClusterNode, NodesManager
from redis.crc import REDIS_CLUSTER_HASH_SLOTS, key_slot
from redis.exceptions import RedisClusterException, ResponseError

from charkoni_server.store.dialer import Dialer
from charkoni_server.store.failures import RedisError, ReplyError
from charkoni_server.store.keys import Keys
from charkoni_server.store.lane import Lane
from charkoni_server.store.replicas import Replicas
from charkoni_server.store.topology import Topology, is_cancelled
from charkoni_server.store.url import Address

REFRESH_SECONDS = 5
LEAST_REFRESH_SECONDS = 0.2
UNKNOWN_HOST = "?"  # a node that should announce a host name and has none; it can be on any host


def slot_of(key: str) -> int:
    return key_slot(key.encode())


def _with_known_hosts(ranges: list[Any], **_: Any) -> list[Any]:
    """In a reply to CLUSTER SLOTS, a node whose host is unknown has its IP address among its details."""
    for node in (node for _, _, *nodes in ranges for node in nodes if node[0] == UNKNOWN_HOST.encode()):
        node[0] = dict(zip(node[3][::2], node[3][1::2], strict=True)).get(b"ip", node[0])
    return ranges


class Cluster(Topology):
    _map: NodesManager

    def __init__(self, dialer: Dialer, keys: Keys, replica_acks: int | None) -> None:
        super().__init__(dialer, keys, replica_acks)
        self._owners: list[Lane] = []
        self._seeds: list[tuple[str, int]] = []
        self._replicas: dict[Address, int] = {}  # how many of each primary's could take over
        self._suspect: str | None = None  # asked last, since it may hang
        self._is_stale = asyncio.Event()
        self._refreshing: asyncio.Task[None] | None = None

    async def open(self, addresses: tuple[Address, ...]) -> None:
        self._seeds = [(host, port) for host, port in addresses if port]
        options = self._dialer.client_options()
        options["response_callbacks"] = {"CLUSTER SLOTS": _with_known_hosts}
        self._map = NodesManager([ClusterNode(*seed, **options) for seed in self._seeds], False, options)
        await self._refresh()
        self._refreshing = asyncio.create_task(self._keep_fresh())

    def lane_for(self, key: str) -> Lane:
        return self._owners[slot_of(key)]

    async def close(self) -> None:
        if self._refreshing is not None:
            self._refreshing.cancel()
            await asyncio.wait([self._refreshing])
        await super().close()
        await asyncio.gather(self._map.aclose(), self._map.aclose("startup_nodes"), return_exceptions=True)

    def redirected(self, lane: Lane, error: RedisError) -> Lane | None:
        code = error.code if isinstance(error, ReplyError) else ""
        if code in ("", "MOVED", "CLUSTERDOWN", "READONLY"):
            self._is_stale.set()
        if not code:  # a node that refuses has answered, and may be telling of another's silence
            self._suspect = f"{lane.address.host}:{lane.address.port}"
        if code not in ("MOVED", "ASK"):
            return None
        _, slot, endpoint = str(error).split()
        host, _, port = endpoint.rpartition(":")
        if host == UNKNOWN_HOST:
            return lane  # until the map has the address
        target = self._lane_at(Address(host or lane.address.host, int(port)))
        if code == "MOVED":
            self._owners[int(slot)] = target
        return target

    def _barrier_key(self, primary: Address) -> str:
        """Drawn by lot, so that another try avoids a slot that is moving."""
        keys = (self._keys.tagged(f"b{number}", "barrier") for number in range(8 * REDIS_CLUSTER_HASH_SLOTS))
        own = (key for key in keys if self.lane_for(key).address == primary)
        choices = list(islice(own, 4)) if self.lanes.get(primary) in self._owners else []
        return random.choice(choices) if choices else super()._barrier_key(primary)

    def _is_vouched_for(self, primary: Address, replicas: Replicas) -> bool:
        """A replica leaves the map only once a majority of the primaries has given it up."""
        return replicas.accounted_for >= self._replicas.get(primary, 0)

    async def _keep_fresh(self) -> None:
        while not is_cancelled():
            with suppress(TimeoutError):
                async with asyncio.timeout(REFRESH_SECONDS):
                    await self._is_stale.wait()
            self._is_stale.clear()
            with suppress(RedisError):
                await self._refresh()
            await asyncio.sleep(LEAST_REFRESH_SECONDS)

    async def _refresh(self) -> None:
        """redis-py asks a node drawn by lot, so one that is cut off cannot mislead for long."""
        try:
            await self._map.initialize(self._seeds, self._suspect)
        except RedisClusterException as error:
            cause = error.__cause__ or error
            if isinstance(cause.__context__, ResponseError) and isinstance(cause, RedisClusterException):
                cause = ReplyError.of(cause.__context__)  # redis-py takes any refusal for "no cluster"
            raise RedisError(f"cannot read the cluster's slots: {cause}") from None
        except IndexError:  # it found no primary
            raise RedisError("the cluster has no slots assigned") from None
        shards = {id(nodes): nodes for nodes in self._map.slots_cache.values()}
        lanes = {
            key: self._lane_at(Address(nodes[0].host, int(nodes[0].port))) for key, nodes in shards.items()
        }
        self._replicas = {lanes[key].address: len(nodes) - 1 for key, nodes in shards.items()}
        self._owners = [
            next(iter(lanes.values()))
        ] * REDIS_CLUSTER_HASH_SLOTS  # any will say that a slot is lost
        for slot, nodes in self._map.slots_cache.items():
            self._owners[slot] = lanes[id(nodes)]
        for address in self.lanes.keys() - self._replicas.keys():
            self.lanes.pop(address).close()
