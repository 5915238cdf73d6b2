"""Waiting for replicas with default settings."""

import asyncio
from contextlib import suppress

import pytest

from charkoni_server.base.errors import ApiError, StartupError
from charkoni_server.store import replicas
from tests.support.outages import until
from tests.support.redis_server import RedisCluster, SentinelSet, wait_until
from tests.support.relay import Relay

QUICK = {"redis_timeout": 1}


@pytest.fixture
def replicated(start_redis):
    def replicated(count, *options):
        primary = start_redis(*options)
        copies = [start_redis("--replicaof", "127.0.0.1", primary.port) for _ in range(count)]
        primary.wait_for_first_copies(count)
        return primary, *copies

    return replicated


async def is_acknowledged(store, key="count"):
    try:
        return bool(await store.call("INCR", key))
    except ApiError:
        return False


async def eventually(store, key="count"):
    async with asyncio.timeout(60):
        while not await is_acknowledged(store, key):
            await asyncio.sleep(0.02)


async def opened(open_store, url, key="count", **settings):
    store = await open_store(url, **QUICK | settings, redis_wait=60)
    await eventually(store, key)
    return store


async def test_a_primary_alone_is_not_made_to_wait_until_a_replica_joins(
    start_redis, open_store, monkeypatch
):
    monkeypatch.setattr(replicas, "PATIENCE_SECONDS", 600)
    primary = start_redis()
    store = await opened(open_store, primary.url)
    assert not store.waits_for_replicas and primary.client.keys() == [b"count"]
    assert "cmdstat_wait" not in primary.client.info("commandstats")
    replica = start_redis("--replicaof", "127.0.0.1", primary.port)
    primary.wait_for_replicas(1)
    await asyncio.sleep(0.1)
    await eventually(store)
    assert store.waits_for_replicas
    replica.pause()
    assert not await is_acknowledged(store)


async def test_every_replica_is_waited_for_until_one_has_hung_for_long(replicated, open_store, monkeypatch):
    primary, _, sleeper = replicated(2)
    store = await opened(open_store, primary.url)
    monkeypatch.setattr(replicas, "PATIENCE_SECONDS", 2)
    for _ in range(2):  # it is waited for again once it is back
        sleeper.pause()
        assert not await is_acknowledged(store)
        await eventually(store)
        sleeper.resume()
        primary.wait_for_replicas(2)
        await asyncio.sleep(0.1)
        await eventually(store)


async def test_a_server_starts_beside_a_replica_that_hangs(replicated, open_store, monkeypatch):
    monkeypatch.setattr(replicas, "PATIENCE_SECONDS", 1)
    primary, replica = replicated(1)
    replica.pause()
    assert await is_acknowledged(await open_store(primary.url, redis_timeout=0.5, redis_wait=20))


async def test_a_replica_that_dies_is_not_waited_for(replicated, open_store, monkeypatch):
    monkeypatch.setattr(replicas, "PATIENCE_SECONDS", 600)
    primary, replica = replicated(1)
    store = await opened(open_store, primary.url, redis_timeout=60)
    replica.kill()
    assert await is_acknowledged(store)
    assert not store.waits_for_replicas


async def test_a_replica_that_is_still_copying_is_not_waited_for(start_redis, open_store):
    primary = start_redis("--repl-diskless-sync-delay", 600)
    start_redis("--replicaof", "127.0.0.1", primary.port)
    await until(lambda: b"state=wait_bgsave" in primary.call("INFO", "replication"))
    assert await is_acknowledged(await open_store(primary.url))


@pytest.mark.parametrize("count", [1, 2])
async def test_a_primary_whose_replica_was_promoted_acknowledges_nothing(
    replicated, open_store, monkeypatch, count
):
    primary, heir, *_ = replicated(count)
    store = await opened(open_store, primary.url)
    # Only now: Redis counts lag in whole seconds, so a healthy replica could seem too late to be awaited.
    monkeypatch.setattr(replicas, "PATIENCE_SECONDS", 0.5)
    heir.call("REPLICAOF", "NO", "ONE")
    for _ in range(8):
        assert not await is_acknowledged(store)
        with pytest.raises(ApiError) as refusal:
            await store.call("GET", "count")
        await asyncio.sleep(0.1)
    assert f"{heir.address} has taken over" in str(refusal.value.__cause__)
    heir.call("REPLICAOF", "127.0.0.1", primary.port)
    await eventually(store)


async def test_a_name_is_followed_from_a_replaced_primary_that_still_runs(replicated, open_store):
    primary, heir = replicated(1)
    async with Relay(primary.port) as name:
        store = await opened(open_store, f"redis://{name.address}")
        heir.call("REPLICAOF", "NO", "ONE")
        name.target_port = heir.port
        await eventually(store)
        await store.call("SET", "later", 1)
        assert heir.client.exists("later") and not primary.client.exists("later")


@pytest.mark.parametrize("command", ["WAIT", "INFO"])
async def test_a_redis_that_refuses_a_command_is_used_with_a_warning(replicated, open_store, caplog, command):
    primary, _ = replicated(1)
    primary.call("ACL", "SETUSER", "default", f"-{command}")
    assert await is_acknowledged(await open_store(primary.url))
    assert sum("a failover can lose changes" in message for message in caplog.messages) == 1


async def test_a_number_of_replicas_is_insisted_on_where_redis_has_no_wait(replicated, open_store):
    primary, _ = replicated(1, "--rename-command", "WAIT", "")
    assert await is_acknowledged(await open_store(primary.url))
    with pytest.raises(StartupError, match="cannot wait for the replicas"):
        await open_store(primary.url, **QUICK, redis_replica_acks=1)


async def test_zero_waits_for_none(replicated, open_store):
    primary, replica = replicated(1)
    store = await open_store(primary.url, redis_replica_acks=0)
    replica.pause()
    assert await is_acknowledged(store) and not store.waits_for_replicas


async def kept_through(store, key, fail_over):
    """Whether a list written to throughout a failover ends up with all that was acknowledged."""
    acknowledged, numbers = set(), iter(range(10**9))

    async def write():
        for number in numbers:
            with suppress(ApiError):
                await store.call("RPUSH", key, number)
                acknowledged.add(b"%d" % number)
            await asyncio.sleep(0.001)

    writers = [asyncio.create_task(write()) for _ in range(4)]
    await until(lambda: len(acknowledged) > 50)
    await asyncio.to_thread(fail_over)
    before = len(acknowledged)
    await until(lambda: len(acknowledged) > before + 50)
    for writer in writers:
        writer.cancel()
    return acknowledged <= set(await store.call("LRANGE", key, 0, -1))


@pytest.mark.parametrize("fault", ["order", "kill"])
async def test_a_sentinel_failover_loses_nothing_and_play_goes_on_with_no_replica(
    start_redis, open_store, fault
):
    redis = start_redis(kind=SentinelSet, down_after_ms=500)
    store, old, new = await opened(open_store, redis.url), redis.primary, redis.replica

    def fail_over():
        old.kill() if fault == "kill" else redis.sentinels[0].call("SENTINEL", "FAILOVER", redis.NAME)
        wait_until(lambda: redis.primary is new)

    assert await kept_through(store, "list", fail_over)


async def test_a_primary_without_its_replica_needs_the_word_of_most_sentinels(start_redis, open_store):
    redis = start_redis(kind=SentinelSet)
    store, replica = await opened(open_store, redis.url), redis.replica
    for sentinel in redis.sentinels[1:]:
        sentinel.kill()
    await asyncio.sleep(0.3)
    assert await is_acknowledged(store)
    replica.kill()  # for all that the server can tell, it is on the far side of a split
    for _ in range(3):
        assert not await is_acknowledged(store)
    redis.sentinels[1].start()
    await eventually(store)


async def test_a_cluster_loses_nothing_to_a_moving_slot_or_a_takeover(start_redis, open_store):
    cluster = start_redis("--cluster-node-timeout", 3000, kind=RedisCluster)
    [heir] = cluster.add_replicas(old := cluster.nodes[0])
    key = next(key for number in range(99) if cluster.owner(cluster.slot_of(key := f"k{number}")) is old)
    store = await opened(open_store, cluster.url, f"{{{key}}}count")

    [barrier] = old.client.keys("*barrier")
    list(cluster.moving(cluster.slot_of(barrier), cluster.nodes[1]))
    assert await is_acknowledged(store, f"{{{key}}}count")

    def fail_over():
        heir.call("CLUSTER", "FAILOVER", "TAKEOVER")
        wait_until(lambda: not old.is_primary)

    assert await kept_through(store, key, fail_over)
