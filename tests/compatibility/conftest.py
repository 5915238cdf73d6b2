import pytest

from charkoni_engine import Option, game_type
from charkoni_server.features.matchmaking import requests
from charkoni_server.games.model import formats
from tests.compatibility.loading import load


@pytest.fixture
def later_option():
    """The name of a switch that Parchís has gained, for servers in this process alone."""
    parchis = game_type("parchis")

    def set_options(options):
        object.__setattr__(parchis, "options", options)
        requests._queue_for.cache_clear()
        formats._can_set_up.cache_clear()

    real_options = parchis.options
    set_options((*real_options, Option("later", "An option of a later release.", False)))
    yield "later"
    set_options(real_options)


@pytest.fixture
def redis(start_redis):
    return start_redis()


@pytest.fixture
async def old(release, redis, start_server):
    return await load(release, redis, start_server)
