"""Starts today's server on what a release left, and reads what it exported."""

import json
from types import SimpleNamespace

from typer.testing import CliRunner

from charkoni_cli.main import build
from tests.compatibility import RELEASES, dump
from tests.compatibility.scene import cast

FOLDERS = sorted(path.parent for path in RELEASES.glob("*/names.txt"))


async def load(release, redis, start_server, **settings):
    """The release's facts, with a server on its dump. To that, all the time since has been one outage."""
    old = SimpleNamespace(**json.loads((release / "facts.json").read_bytes()))
    dump.load(redis.client, release / "redis.jsonl")
    old.server = await start_server(redis_url=redis.url, **old.settings | settings)
    old.people = cast(old.server)
    old.has_lapsed = old.server.parts.clock.now_ms() / 1000 > old.lapse_time
    return old


def verify(path):
    return CliRunner().invoke(build(["verify"]), ["verify", str(path)])
