"""The Redis that a server runs for itself loses nothing, and comes back by itself."""

import os
import re
import signal
import subprocess
from pathlib import Path

import pytest
import redis
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

from charkoni_server.base.errors import StartupError
from charkoni_server.base.settings import Settings
from charkoni_server.store.private_redis import private_redis
from tests.support.api import eventually
from tests.support.outages import persistently

SET = b"*3\r\n$3\r\nSET\r\n$4\r\nkept\r\n$4\r\ntorn\r\n"
MULTI = b"*1\r\n$5\r\nMULTI\r\n"


def client_of(folder):
    return redis.Redis(unix_socket_path=str((folder / "redis.sock").resolve()), protocol=2)


def pid_of(folder):
    with client_of(folder) as client:
        return client.info("server")["process_id"]


def appended_file(folder):
    [path] = (folder / "appendonlydir").glob("*.incr.aof")
    return path


async def written(folder):
    """The append-only file of a Redis that has rewritten it once, and has been stopped."""
    async with private_redis(Settings(data_dir=folder)):
        with client_of(folder) as client:
            client.bgrewriteaof()
            client.pipeline().set("kept", b"\0\r\nyes").set("other", 1).execute()
    return max((folder / "appendonlydir").glob("*.incr.aof"))


async def test_it_syncs_before_it_answers_and_has_a_limit_at_which_it_evicts_nothing(tmp_path):
    async with private_redis(Settings(data_dir=tmp_path, private_redis_mib=64)):
        with client_of(tmp_path) as client:
            options = client.config_get("appendonly", "appendfsync", "maxmemory", "maxmemory-policy")
    assert options == {
        "appendonly": "yes",
        "appendfsync": "always",
        "maxmemory": str(64 * 2**20),
        "maxmemory-policy": "noeviction",
    }


async def test_in_a_container_its_limit_is_a_quarter_of_the_containers(tmp_path, monkeypatch):
    limits = {tmp_path / "unlimited": "max\n", tmp_path / "limited": f"{256 * 2**20}\n"}
    for path, text in limits.items():
        path.write_text(text)
    monkeypatch.setattr(
        "charkoni_server.store.private_redis.MEMORY_LIMIT_FILES", [tmp_path / "none", *limits]
    )
    async with private_redis(Settings(data_dir=tmp_path)):
        with client_of(tmp_path) as client:
            assert client.config_get("maxmemory") == {"maxmemory": str(64 * 2**20)}


async def test_the_manuals_commands_back_it_up_and_restore_it(tmp_path):
    page = (Path(__file__).parents[2] / "docs/operators/operation.md").read_text("utf-8")
    back_up, restore = [block for block in re.findall(r"```sh\n(.*?)```", page, re.S) if "$data" in block]
    folder = tmp_path / ".local/share/charkoni"

    def run(script):
        variables = os.environ | {"HOME": str(tmp_path), "data": str(folder)}
        subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=variables, check=True)

    async with private_redis(Settings(data_dir=folder)):
        with client_of(folder) as client:
            client.set("before", 1)
            run(back_up)
            client.set("lost", 1)
    assert (tmp_path / "backup.rdb").stat().st_mode & 0o077 == 0
    run(restore)
    async with private_redis(Settings(data_dir=folder)):
        with client_of(folder) as client:
            client.set("after", 1)
    async with private_redis(Settings(data_dir=folder)):
        with client_of(folder) as client:
            assert set(client.keys()) == {b"before", b"after"}


async def test_when_it_is_killed_it_is_started_again_with_every_move(start_server, tmp_path):
    ana = (await start_server(redis_url=None, data_dir=tmp_path)).caller()
    at = await ana.new_game()
    for _ in range(2):
        at = await ana.step(at)
        os.kill(pid_of(tmp_path), signal.SIGKILL)
        assert (await persistently(lambda: ana.GetGame(game_id=at.game_id))).cursor == at.cursor  # noqa: B023


async def test_liveness_fails_for_as_long_as_it_cannot_be_started_again(start_server, tmp_path):
    server = await start_server(redis_url=None, data_dir=tmp_path)
    game = await server.caller().new_game()

    async def is_live():
        answer = await HealthStub(server.channel).Check(HealthCheckRequest(service="liveness"))
        return answer.status == HealthCheckResponse.SERVING

    async def is_dead():
        return not await is_live()

    path = appended_file(tmp_path)
    path.rename(tmp_path / "away")
    os.kill(pid_of(tmp_path), signal.SIGKILL)
    await eventually(is_dead)
    (tmp_path / "away").rename(path)
    await eventually(is_live)
    assert (await persistently(lambda: server.caller().GetGame(game_id=game.game_id))).cursor == game.cursor


@pytest.mark.parametrize(
    "tail",
    [
        bytes(4096),
        SET[:-5],
        SET[:-5] + bytes(5),
        MULTI + SET,
        MULTI + SET + SET[:9] + bytes(100),
        b"\xffleft over",
    ],
    ids=["zeros", "torn", "zeros in a value", "no EXEC", "torn and zeros", "rubbish"],
)
async def test_a_damaged_tail_is_copied_cut_and_logged(tmp_path, caplog, tail):
    path = await written(tmp_path)
    whole = path.read_bytes()
    path.write_bytes(whole + tail)
    async with private_redis(Settings(data_dir=tmp_path)):
        with client_of(tmp_path) as client:
            assert client.mget("kept", "other") == [b"\0\r\nyes", b"1"]
    [copy] = tmp_path.glob("damaged-*")
    assert (path.read_bytes(), copy.read_bytes()) == (whole, whole + tail)
    [told] = [record for record in caplog.records if hasattr(record, "cut_bytes")]
    assert (told.at_byte, told.cut_bytes, told.copy) == (len(whole), len(tail), str(copy))


async def test_damage_before_later_changes_stops_the_start_and_nothing_is_cut(tmp_path):
    path = await written(tmp_path)
    size = path.stat().st_size
    path.write_bytes(damaged := path.read_bytes() + bytes(512) + SET)
    with pytest.raises(StartupError, match=f"damaged at byte {size},"):
        async with private_redis(Settings(data_dir=tmp_path)):
            pass
    assert path.read_bytes() == damaged
