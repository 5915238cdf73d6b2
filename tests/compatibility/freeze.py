"""`make freeze`: take what this version promises into releases/VERSION."""

import asyncio
import json
import shutil
import sys
import tempfile
import time
import tomllib
from contextlib import ExitStack
from pathlib import Path

import grpc
from google.protobuf.json_format import MessageToDict

from charkoni_server.app import serving
from charkoni_server.base.settings import Settings
from tests.compatibility import RELEASES, dump
from tests.compatibility.acts import ACTS, webhooks
from tests.compatibility.names import current_names
from tests.compatibility.scene import LIFE_SECONDS, SETTINGS, Scene
from tests.conftest import BASE_SETTINGS
from tests.deploy.rendering import ROOT, run
from tests.support.api import Api
from tests.support.platform import serving_platform
from tests.support.redis_server import RedisServer
from tests.support.replica import FREE_PORTS


def write_json(path, value):
    path.write_text(json.dumps(value, ensure_ascii=False, separators=(",", ":")) + "\n", "utf-8")


async def take_data(redis, folder):
    lapse_time = time.time() + LIFE_SECONDS - 86400
    settings = FREE_PORTS | BASE_SETTINGS | SETTINGS | webhooks.PATIENT
    async with (
        serving_platform() as platform,
        serving(Settings(**settings | platform.settings, redis_url=redis.url, web=False)) as running,
        grpc.aio.insecure_channel(f"127.0.0.1:{running.port}") as channel,
    ):
        server = Api(channel)
        server.parts = running.parts
        scene = Scene(server, platform)
        await scene.fill()
        for act in ACTS:
            await act(scene)
        (folder / "exports").mkdir()
        for name, game_id in scene.games.items():
            export = await scene.people["ana"].ExportGame(game_id=game_id)
            write_json(folder / "exports" / f"{name}.json", MessageToDict(export))
        facts = {"settings": SETTINGS, "lapse_time": lapse_time, "answers": await scene.answers()}
        await scene.leave_a_result_in_the_outbox()
        await webhooks.leave_a_question_open(scene)
    write_json(folder / "facts.json", facts | scene.facts)
    dump.save(redis, folder / "redis.jsonl")


def check_unreleased(version):
    if run("git", "tag", "--list", version, f"v{version}", cwd=ROOT):
        sys.exit(f"{version} is tagged, so its promises stand. Raise the version in pyproject.toml first.")
    folder = (RELEASES / version).relative_to(ROOT)
    if (ROOT / folder).exists() and run("git", "ls-tree", "HEAD", folder, cwd=ROOT):
        sys.exit(
            f"{folder} is committed, so its promises stand. Raise the version in pyproject.toml first, "
            f"or remove that folder if {version} was never released."
        )


def main():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    check_unreleased(version)
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (taken := scratch / version).mkdir()
        run("buf", "build", "--exclude-source-info", "--output", taken / "contract.binpb", cwd=ROOT)
        (taken / "names.txt").write_text("".join(f"{name}\n" for name in sorted(current_names())))
        redis = RedisServer(scratch)
        stack.callback(redis.kill)
        asyncio.run(take_data(redis, taken))
        shutil.rmtree(RELEASES / version, ignore_errors=True)
        print(f"Wrote {shutil.copytree(taken, RELEASES / version).relative_to(ROOT)}")


if __name__ == "__main__":
    main()
