import asyncio
import secrets

import pytest

from charkoni_server.base.errors import ApiError, StartupError
from charkoni_server.store import clock
from charkoni_server.store.cluster import slot_of
from charkoni_server.store.failures import LinkChangedError, ReplyError
from tests.conftest import BASE_SETTINGS
from tests.support.api import refused
from tests.support.outages import MIDGAME, persistently, step_persistently, until
from tests.support.ports import free_port
from tests.support.redis_server import RedisCluster


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    started = RedisCluster(tmp_path_factory.mktemp("cluster"), "--cluster-require-full-coverage", "no")
    yield started
    started.kill()


@pytest.fixture
def settings(cluster):
    return {**BASE_SETTINGS, "redis_url": cluster.url, "key_prefix": f"{secrets.token_hex(4)}:"}


def move(cluster, key):
    slot = cluster.slot_of(key)
    source = cluster.owner(slot)
    return cluster.moving(slot, next(node for node in cluster.nodes if node is not source))


def refusals(cluster, code):
    counts = (node.client.info("errorstats").get(f"errorstat_{code}", {}) for node in cluster.nodes)
    return sum(one.get("count", 0) for one in counts)


def test_slots_are_those_that_redis_works_out(cluster):
    for key in ("plain", "a{p17}:b", "{}:{x}", "{open", "}{x}{y}", "ñ:{é}"):
        assert slot_of(key) == cluster.slot_of(key)


async def test_one_live_address_finds_every_node_and_no_command_goes_astray(cluster, open_store):
    store = await open_store(f"redis://127.0.0.1:{free_port()},{cluster.nodes[1].address}")
    keys, before = (
        {store.keys.partition(number, "spread") for number in range(64)},
        refusals(cluster, "MOVED"),
    )
    await asyncio.gather(*(store.call("SET", key, 1) for key in keys))
    assert refusals(cluster, "MOVED") == before
    assert all(node.client.keys("*spread") for node in cluster.nodes)
    assert {key async for page in store.scan("*spread") for key in page} == keys


async def test_a_command_runs_once_at_each_stage_of_a_slots_move(cluster, open_store):
    store = await open_store(cluster.url)
    count = await store.call("INCR", "{moving}:count")
    for _ in move(cluster, "{moving}"):
        assert await store.call("INCR", "{moving}:count") == (count := count + 1)
    assert await store.call("INCR", "{moving}:count") == 4
    assert refusals(cluster, "ASK")


async def test_a_node_that_announces_no_host_is_found_by_its_own_address(start_redis, open_store):
    cluster = start_redis("--bind", "127.0.0.1", "127.0.0.2", kind=RedisCluster)
    for node in cluster.nodes:
        node.call("CONFIG", "SET", "cluster-preferred-endpoint-type", "hostname")
    assert cluster.nodes[0].call("CLUSTER", "SLOTS")[0][2][0] == b"?"
    store = await open_store(f"redis://127.0.0.2:{cluster.nodes[0].port}")
    assert await store.call("INCR", "{moving}:count") == 1
    list(move(cluster, "{moving}"))
    assert await store.call("INCR", "{moving}:count") == 2
    assert refusals(cluster, "MOVED")
    await store.info("server")
    reached = {one["laddr"] for node in cluster.nodes[1:] for one in node.client.client_list()}
    assert reached == {node.address for node in cluster.nodes[1:]}


async def test_a_cluster_without_a_map_to_give_says_why(start_redis, open_store):
    node = start_redis("--cluster-enabled", "yes", "--cluster-port", free_port())
    with pytest.raises(StartupError, match="no slots assigned"):
        await open_store(node.url)
    node.call("ACL", "SETUSER", "default", "-cluster|slots")
    with pytest.raises(StartupError, match="NOPERM"):
        await open_store(node.url, redis_wait=600)


async def test_a_script_with_a_link_does_not_follow_its_slot(cluster, open_store):
    store = await open_store(cluster.url, redis_timeout=60)
    link, steps = store.link("{linked}"), move(cluster, "{linked}")
    next(steps)
    before = refusals(cluster, "ASK")
    run = asyncio.create_task(store.run(clock.TIME, ["{linked}"], link=link))
    await until(lambda: refusals(cluster, "ASK") > before + 1)
    list(steps)
    with pytest.raises(LinkChangedError):
        await run
    assert await store.run(clock.TIME, ["{linked}"], link=store.link("{linked}"))


async def test_a_roll_waits_while_its_games_keys_are_on_two_nodes(cluster, start_server):
    server = await start_server(redis_timeout=60)
    ana = server.caller()
    game = await ana.new_game()
    steps = move(cluster, server.parts.journal.keys(game.game_id)[0])
    next(steps), next(steps)
    for node in cluster.nodes:
        node.client.script_flush()
    before = refusals(cluster, "TRYAGAIN")
    roll = asyncio.create_task(ana.step(game))
    await until(lambda: refusals(cluster, "TRYAGAIN") > before + 3)
    assert not roll.done()
    list(steps)
    assert (await roll).version == 2 == len(await ana.log(game.game_id))


async def test_a_slot_that_stays_half_moved_is_unavailable(cluster, start_server):
    server = await start_server(redis_timeout=0.5)
    game = await server.caller().new_game()
    steps = move(cluster, server.parts.journal.keys(game.game_id)[0])
    next(steps)
    with refused("STORE_UNAVAILABLE"):
        await server.caller().GetGame(game_id=game.game_id)
    list(steps)


async def test_a_node_that_is_down_costs_only_its_own_keys(cluster, open_store):
    store = await open_store(cluster.url, redis_timeout=0.5)
    keys = [store.keys.partition(number, "anything") for number in range(64)]
    sleeper = cluster.nodes[1]
    expected = [cluster.owner(slot_of(key)) is sleeper for key in keys]
    sleeper.pause()
    try:
        outcomes = await asyncio.gather(*(store.call("GET", key) for key in keys), return_exceptions=True)
    finally:
        sleeper.resume()
    assert [isinstance(outcome, ApiError) for outcome in outcomes] == expected


async def test_a_silent_node_is_asked_last_for_the_map_though_others_refuse_since(cluster, open_store):
    store = await open_store(cluster.url, redis_timeout=1)
    sleeper = cluster.nodes[1]
    keys = [store.keys.partition(number, "anything") for number in range(64)]
    its_key = next(key for key in keys if cluster.owner(slot_of(key)) is sleeper)
    other = next(lane for lane in store.primaries() if lane.address.port != sleeper.port)
    sleeper.pause()
    try:
        with pytest.raises(ApiError):
            await store.call("GET", its_key)
        store._topology.redirected(other, ReplyError("CLUSTERDOWN The cluster is down"))
        assert store._topology._suspect == sleeper.address
    finally:
        sleeper.resume()


async def test_play_and_watching_go_on_when_a_replica_takes_a_dead_nodes_place(
    cluster, start_server, only_messages
):
    [heir] = cluster.add_replicas(doomed := cluster.nodes[2])
    server = await start_server()
    ana = server.caller()
    while True:
        game = await ana.new_game(steps=MIDGAME)
        if cluster.owner(slot_of(server.parts.journal.keys(game.game_id)[0])) is doomed:
            break
    there = ana.via(await start_server())
    updates = there.updates(game.game_id)
    await anext(updates)
    doomed.wait_for_replicas(1)
    doomed.kill()
    with refused("STORE_UNAVAILABLE"):
        await ana.GetGame(game_id=game.game_id)
    heir.call("CLUSTER", "FAILOVER", "TAKEOVER")
    await persistently(lambda: there.GetGame(game_id=game.game_id))
    rolled = await step_persistently(ana, game)
    assert await anext(updates) == rolled
