"""Real Redis and real servers. Each test gets a key prefix of its own.

`pytest --redis cluster` or `--redis sentinel` runs them all on that topology.
Otherwise those marked `cluster` run on a cluster as well.
"""

import os
import random
import secrets
import signal
from contextlib import AsyncExitStack, ExitStack
from functools import cache
from pathlib import Path

import grpc
import pytest

from charkoni_audit.dice import SEED_BYTES
from charkoni_server.app import serving
from charkoni_server.base.settings import Settings
from charkoni_server.games.model.luck import Luck
from tests.support.api import SIGNING_KEY, Api
from tests.support.redis_server import TOPOLOGIES, RedisServer
from tests.support.replica import FREE_PORTS, Replica

# Tests play far faster than people, so only those of the limits themselves should meet them.
BASE_SETTINGS = {"signing_key": SIGNING_KEY, "rate_limit": 0, "address_rate_limit": 0, "work_limit": 0}
_BOUND_TO_A_REDIS = {"shared_redis", "start_redis", "start_replica"}


def pytest_addoption(parser):
    parser.addoption("--redis", choices=TOPOLOGIES, default="standalone", help="what the servers store in")
    parser.addoption("--bad-input-seed", type=int, default=1, help="chooses the arbitrary messages")
    parser.addoption("--every-table", action="store_true", help="each seat count, and not only the largest")
    parser.addoption("--dice-seed", type=int, default=1, help="chooses the dice of in-process servers")


def pytest_configure():
    # A shell's background job ignores SIGINT, and so would the programs that tests interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # Where `make` puts Redis and the other programs, so that a bare `pytest` finds them too.
    os.environ["PATH"] += f"{os.pathsep}{Path(__file__).parents[1] / '.tools/bin'}"


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("cluster"):
        needs = set(metafunc.fixturenames)
        if "topology" not in needs or needs & _BOUND_TO_A_REDIS:
            pytest.fail(f"{metafunc.definition.name} chooses its own Redis, so it cannot be marked `cluster`")
        if metafunc.config.getoption("redis") == "standalone":
            metafunc.parametrize("topology", ["standalone", "cluster"])


def pytest_collection_modifyitems(items):
    """Workers take whole files. A long one that came last would leave the other workers idle."""
    long_files = {item.path for item in items if item.get_closest_marker("long")}
    items.sort(key=lambda item: item.path not in long_files)


@pytest.fixture
def luck(request):
    """Servers in this process give a test the same dice and bots each time, and its games may stay rated."""
    seed = f"{request.config.getoption('dice_seed')} {request.node.nodeid}"
    dice, bots = random.Random(seed), random.Random(f"{seed} bots")
    return Luck(dice_seed=lambda: dice.randbytes(SEED_BYTES), bot_seed=lambda: bots.getrandbits(62))


@pytest.fixture
def topology(pytestconfig):
    return pytestconfig.getoption("redis")


@pytest.fixture(scope="session")
def redis_of(tmp_path_factory):
    """`redis_of("cluster")` is started on first use and shared by all tests: do not stop it."""
    with ExitStack() as stack:

        @cache
        def redis_of(topology):
            started = TOPOLOGIES[topology](tmp_path_factory.mktemp(topology))
            stack.callback(started.kill)
            return started

        yield redis_of


@pytest.fixture(scope="session")
def shared_redis(redis_of, pytestconfig):
    return redis_of(pytestconfig.getoption("redis"))


@pytest.fixture
def start_redis(tmp_path):
    """`start_redis(*options, kind=RedisServer)` gives a Redis of the test's own, to stop or to fill."""
    with ExitStack() as stack:

        def start(*options, kind=RedisServer, **details):
            started = kind(tmp_path, *options, **details)
            stack.callback(started.kill)
            return started

        yield start


@pytest.fixture
def settings(redis_of, topology):
    """What all of one test's servers share."""
    return {**BASE_SETTINGS, "redis_url": redis_of(topology).url, "key_prefix": f"{secrets.token_hex(4)}:"}


@pytest.fixture
async def connect():
    """`connect(address)` gives an `Api` with no token, on a connection of its own."""
    channels = []

    def connect(address):
        channels.append(grpc.aio.insecure_channel(address, [("grpc.use_local_subchannel_pool", 1)]))
        return Api(channels[-1])

    yield connect
    for channel in channels:
        await channel.close()


@pytest.fixture
async def start_server(settings, connect, luck, caplog):
    """`await start_server(**settings)` runs a replica in this process, which takes milliseconds.

    It gives an `Api` with no token, which also has the server's `address` and `web_url`, and its insides:
    `parts`, `features`, `router` and `gate`.
    """
    async with AsyncExitStack() as stack:

        async def start(**changes):
            quick = {"metrics": False, "web": False, "shutdown_grace": 1}
            running = await stack.enter_async_context(
                serving(Settings(**FREE_PORTS | quick | settings | changes), luck)
            )
            address = f"127.0.0.1:{running.port}"
            api = connect(address)
            api.address, api.web_url = address, f"http://127.0.0.1:{running.web_port}"
            api.parts, api.features = running.parts, running.features
            api.router, api.gate = running.router, running.gate
            return api

        yield start
    faults = [
        record for record in caplog.get_records("call") if record.name == "charkoni" and record.exc_info
    ]
    assert not faults, "the server logged a fault"


@pytest.fixture
async def server(start_server):
    return await start_server()


@pytest.fixture
def ana(server):
    return server.caller(name="Ana")


@pytest.fixture
def ben(server):
    return server.caller(name="Ben")


@pytest.fixture
def start_replica(settings, tmp_path):
    """`start_replica(**settings)` runs `charkoni serve` as a process, which takes a second."""
    replicas = []

    def start(**changes):
        replicas.append(Replica(tmp_path / f"replica-{len(replicas)}.log", **settings | changes))
        return replicas[-1]

    yield start
    for replica in replicas:
        replica.kill()


@pytest.fixture(scope="session")
def replicas(shared_redis, tmp_path_factory):
    """Two processes on one Redis, shared by all tests: do not stop them."""
    folder = tmp_path_factory.mktemp("replicas")
    pair = [Replica(folder / f"{name}.log", **BASE_SETTINGS, redis_url=shared_redis.url) for name in "ab"]
    yield pair
    for replica in pair:
        replica.kill()
