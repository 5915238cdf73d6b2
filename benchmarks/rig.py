"""A server and its Redis as processes, and what they use. It reads /proc, so it needs Linux."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from ipaddress import IPv4Address
from pathlib import Path
from typing import Any

from charkoni_cli.load.modes import WEB_MODES
from tests.support.api import SIGNING_KEY, token_for
from tests.support.redis_server import RedisServer
from tests.support.replica import CHARKONI, Replica


def cpu_seconds(pid: int) -> float:
    """User and system time of a process, its threads, and the children it has waited for."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def memory_kib(pid: int, field: str = "VmRSS") -> int:
    return int(Path(f"/proc/{pid}/status").read_text().partition(f"{field}:")[2].split()[0])


def player_address(number: int) -> str:
    """For a forwarding header, since many players from one address would be paced."""
    return str(IPv4Address("198.18.0.0") + number)  # of the range set aside for benchmarks


class Rig:
    def __init__(self, redis: RedisServer, server: Replica) -> None:
        self.redis = redis
        self.server = server
        self.token = token_for("benchmark", "service")

    def cpu(self) -> tuple[float, float]:
        return cpu_seconds(self.server.process.pid), cpu_seconds(self.redis.process.pid)

    def load(self, mode: str, seconds: float, *flags: object) -> dict[str, Any]:
        """The report of `charkoni load`, with the CPU that each move cost, set-up included."""
        address = self.server.web_url.removeprefix("http://") if mode in WEB_MODES else self.server.address
        command = [*CHARKONI, "load", "--json", "--server", address, "--token", self.token]
        command += ["--mode", mode, "--seconds", str(seconds), *map(str, flags)]
        before = self.cpu()
        report: dict[str, Any] = json.loads(
            subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
        )
        server, redis = (
            1e6 * (now - then) / report["moves"] for now, then in zip(self.cpu(), before, strict=True)
        )
        return report | {"server_us": server, "redis_us": redis, "cpu_us": server + redis}


@contextmanager
def rig(**settings: object) -> Iterator[Rig]:
    """Redis writes its append-only file, as in production. The caller is a service, under its limits."""
    with tempfile.TemporaryDirectory() as folder:
        redis = RedisServer(Path(folder), "--appendonly", "yes")
        server = Replica(
            Path(folder, "log"), redis_url=redis.url, signing_key=SIGNING_KEY, web=True, **settings
        )
        try:
            yield Rig(redis, server)
        finally:
            server.stop()
            redis.kill()
