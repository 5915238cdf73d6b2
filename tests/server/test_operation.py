import json
import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc

from charkoni.v1.errors_pb2 import ErrorReason
from charkoni_server.base.errors import STATUS_CODES
from tests.support.api import METHODS, Api
from tests.support.ports import free_port
from tests.support.replica import CHARKONI, FREE_PORTS, Replica, environment


def failure(*flags, **settings):
    """The one line that a server prints when it cannot start."""
    done = subprocess.run(
        [*CHARKONI, "serve", *map(str, flags)],
        env=environment(**FREE_PORTS | settings),
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert done.returncode == 1
    [line] = done.stderr.splitlines()
    return line


@pytest.mark.parametrize("flag", ["--port", "--web-port", "--metrics-port"])
def test_a_taken_port_is_one_line(flag, tmp_path):
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as taken:
        port = taken.getsockname()[1]
        line = failure(flag, port, data_dir=tmp_path)
    assert f"127.0.0.1:{port}" in line and flag in line


def test_a_snapshot_that_redis_would_ignore_stops_the_start(tmp_path):
    (tmp_path / "dump.rdb").write_bytes(b"REDIS0011")
    assert "rename it to appendonly.aof" in failure(data_dir=tmp_path)
    assert not list(tmp_path.glob("appendonly*"))


def test_an_unreachable_redis_is_one_line_without_its_password():
    port = free_port()
    line = failure("--redis-url", f"redis://:hunter2@127.0.0.1:{port}")
    assert "Redis" in line and str(port) in line and "hunter2" not in line


def test_listening_wider_with_no_signing_key_needs_a_flag():
    assert "--allow-generated-key" in failure("--host", "0.0.0.0")


def test_a_bad_setting_is_named_and_not_shown():
    line = failure(signing_key="hunter2")
    assert "CHARKONI_SIGNING_KEY" in line and "hunter2" not in line


@pytest.mark.long
async def test_with_no_settings_games_and_guests_survive_a_kill_and_a_restart(tmp_path, connect):
    def start():
        return Replica(tmp_path / "log", data_dir=tmp_path / "a folder with a long name" / ("x" * 100))

    replica = start()
    try:
        api = connect(replica.address)
        guest = await api.CreateGuest(display_name="Ana")
        at = await Api(api.channel, token=guest.token).new_game(dice_seed=b"never replaced")
        assert "another server" in failure(**replica.settings)
        for end in (Replica.kill, Replica.stop):
            end(replica)
            replica = start()
            at = await Api(connect(replica.address).channel, token=guest.token).step(at)
        own_redis = (replica.settings["data_dir"] / "redis.sock").resolve()
        assert at.version == 3 and own_redis.exists()
    finally:
        assert replica.stop() == 0
    assert not own_redis.exists()


async def test_health_and_reflection_cover_every_service(server):
    assert set(server.router.endpoints) == {
        f"/{method.containing_service.full_name}/{method.name}" for method in METHODS.values()
    }
    reflect = reflection_pb2_grpc.ServerReflectionStub(server.channel).ServerReflectionInfo
    [listed] = [
        one async for one in reflect(iter([reflection_pb2.ServerReflectionRequest(list_services="")]))
    ]
    names = {service.name for service in listed.list_services_response.service}
    assert names > {"grpc.health.v1.Health", *server.router.service_names()}
    for name in ("", "liveness", "readiness", *server.router.service_names()):
        reply = await health_pb2_grpc.HealthStub(server.channel).Check(
            health_pb2.HealthCheckRequest(service=name)
        )
        assert reply.status == health_pb2.HealthCheckResponse.SERVING


async def test_metrics_count_play_and_neither_they_nor_the_log_hold_secrets(start_replica, connect):
    replica = start_replica(log_level="DEBUG")
    ana = connect(replica.address).caller()
    game = await ana.new_game(rules={"max_throws": "5"})
    watch = ana.WatchGame(game_id=game.game_id)
    await watch.read()
    assert replica.metric("charkoni_open_streams", grpc_method="WatchGame") == 1
    over = await ana.play_out(game)
    with pytest.raises(grpc.aio.AioRpcError):
        await ana.step(game)
    assert replica.metric("charkoni_games_started_total", game_type="parchis") == 1
    assert replica.metric("charkoni_games_ended_total", reason="truncated") == 1
    assert replica.metric("charkoni_actions_total", actor="player") == over.version - 1
    assert replica.metric("grpc_server_handled_total", grpc_method="Roll", grpc_code="OK") == 5
    assert replica.metric("grpc_server_handled_total", grpc_code="FailedPrecondition") == 1
    assert replica.metric("charkoni_redis_latency_seconds_count") > 5
    assert not re.search(f"{game.game_id}|{ana.id}", str(replica.samples()))
    assert replica.stop() == 0
    lines = [json.loads(line) for line in replica.log.splitlines()]
    assert lines[-1]["message"] == "stopping"
    assert not any(
        secret in replica.log for secret in (ana.token, over.dice_seed.hex(), repr(over.dice_seed))
    )


def test_every_error_reason_has_the_status_that_its_comment_promises():
    proto = (Path(__file__).parents[2] / "protos/charkoni/v1/errors.proto").read_text()
    promised = {name: code for code, name in re.findall(r"// ([A-Z_]+): .*\n(?:\s*//.*\n)*\s+(\w+) =", proto)}
    assert promised == {ErrorReason.Name(reason): code.name for reason, code in STATUS_CODES.items()}
    assert len(promised) == len(ErrorReason.keys()) - 1


@pytest.mark.skipif(sys.platform != "linux", reason="scheduling policies are Linux's")
def test_grpcs_threads_never_preempt_but_the_event_loop_may(start_replica):
    replica = start_replica()
    assert replica.address  # it is serving
    pid = replica.process.pid
    threads = [task for task in Path(f"/proc/{pid}/task").iterdir() if "event" in (task / "comm").read_text()]
    assert {os.sched_getscheduler(int(task.name)) for task in threads} == {os.SCHED_BATCH}
    assert os.sched_getscheduler(pid) == os.SCHED_OTHER
