"""The Redis that the server runs for itself when it is given none."""

import asyncio
import fcntl
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from redis.asyncio import UnixDomainSocketConnection
from redis.exceptions import BusyLoadingError, RedisError
from redis.exceptions import ConnectionError as RedisConnectionError

from charkoni_server.base.errors import StartupError
from charkoni_server.base.logs import log
from charkoni_server.base.settings.store import StoreSettings
from charkoni_server.store import append_only_file

SILENT_SECONDS = 60  # how long a starting Redis may go without even saying that it is loading
WATCH_SECONDS = 0.1
LONGEST_PAUSE_SECONDS = 30  # between starts that fail
MEMORY_LIMIT_FILES = Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes")
OPTIONS = {
    "port": "0",
    "save": "",
    "appendonly": "yes",
    "appendfsync": "always",
    "aof-load-truncated": "no",  # or Redis would cut a torn tail itself, and keep no copy
    "maxmemory-policy": "noeviction",
}


class PrivateRedis:
    """One Redis process after another, on the same Unix socket and the same append-only file."""

    def __init__(self, program: str, folder: Path, socket: Path, max_bytes: int) -> None:
        self.url = f"unix://{quote(str(socket))}"
        # Whether it has died, and the latest attempt to start it again has failed.
        self.is_lost = False
        self._folder = folder
        self._socket = socket
        self._log_file = folder / "redis.log"
        self._log_file.write_bytes(b"")
        options = OPTIONS | {"unixsocket": str(socket), "dir": str(folder), "maxmemory": str(max_bytes)}
        self._command = [program, *(word for name, value in options.items() for word in (f"--{name}", value))]
        self._process: subprocess.Popen[bytes] | None = None

    async def start(self) -> None:
        try:
            if append_only_file.ends_in_zero(self._folder):
                await self._repair()
            if await self._launch() or (await self._repair() and await self._launch()):
                return
        except OSError as error:
            raise StartupError(f"cannot start the private Redis: {error}") from None
        raise StartupError(f"{self._command[0]} did not start: see {self._log_file}")

    async def keep_running(self) -> None:
        pause = WATCH_SECONDS
        while True:
            await asyncio.sleep(pause)
            if self._process is None or self._process.poll() is None:
                continue
            if not self.is_lost:
                facts = {"exit_code": self._process.returncode, "log": str(self._log_file)}
                log.error("the private Redis has died", extra=facts)
            try:
                await self.start()
            except StartupError as error:
                log.error("the private Redis cannot be started again", extra={"cause": str(error)})
                self.is_lost, pause = True, min(2 * pause, LONGEST_PAUSE_SECONDS)
            else:
                log.info("the private Redis runs again")
                self.is_lost, pause = False, WATCH_SECONDS

    def stop(self) -> None:
        if self._process is not None:
            self._process.terminate()
            self._process.wait()

    async def _repair(self) -> bool:
        return await asyncio.to_thread(append_only_file.repair_tail, self._folder)

    async def _launch(self) -> bool:
        """Whether Redis came up. If not, its process has ended."""
        with self._log_file.open("ab") as output:
            # In a session of its own, Ctrl-C does not stop it before the server has drained.
            process = self._process = subprocess.Popen(
                self._command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
            )
        heard_at = time.monotonic()
        while process.poll() is None and time.monotonic() < heard_at + SILENT_SECONDS:
            try:
                await _ask(self._socket, "PING")
            except BusyLoadingError:
                heard_at = time.monotonic()
            except RedisError:
                pass
            else:
                return True
            await asyncio.sleep(0.02)
        process.kill()
        process.wait()
        return False


@asynccontextmanager
async def private_redis(settings: StoreSettings) -> AsyncIterator[PrivateRedis]:
    """Run Redis with its append-only file in the data folder, and start it again whenever it dies."""
    program = shutil.which("redis-server") or shutil.which("valkey-server")
    if program is None:
        raise StartupError("found no redis-server or valkey-server on PATH: install one, or give --redis-url")
    folder = settings.data_dir.expanduser().resolve()
    with ExitStack() as stack:
        _lock(folder, stack)
        _refuse_lone_snapshot(folder)
        # A socket's path has room for only about 100 bytes, so the data folder just links to it.
        link = folder / "redis.sock"
        await _stop_orphan(link)
        socket = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="charkoni-"))) / "redis.sock"
        link.unlink(missing_ok=True)
        link.symlink_to(socket)
        stack.callback(link.unlink, missing_ok=True)
        redis = PrivateRedis(program, folder, socket, _max_bytes(settings))
        stack.callback(redis.stop)
        await redis.start()
        stack.callback(asyncio.create_task(redis.keep_running()).cancel)
        yield redis


def _max_bytes(settings: StoreSettings) -> int:
    if settings.private_redis_mib is not None:
        return settings.private_redis_mib * 2**20
    # Redis can need twice its limit while it rewrites its file, and the server needs room too.
    return min([os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"), *_container_limits()]) // 4


def _container_limits() -> Iterator[int]:
    for path in MEMORY_LIMIT_FILES:
        with suppress(OSError, ValueError):  # there is no such file, or it says "max"
            yield int(path.read_text())


def _lock(folder: Path, stack: ExitStack) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        fcntl.flock(stack.enter_context((folder / "lock").open("w")), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise StartupError(
            f"another server is using {folder}: give this one its own --data-dir, or both a --redis-url"
        ) from None
    except OSError as error:
        raise StartupError(f"cannot use the data folder {folder}: {error.strerror}") from None


def _refuse_lone_snapshot(folder: Path) -> None:
    """Redis would ignore it, and start with no games."""
    snapshot = folder / "dump.rdb"
    if snapshot.exists() and not any(folder.glob("appendonly*")):
        raise StartupError(
            f"to restore {snapshot}, rename it to appendonly.aof; to start empty, move it away"
        )


async def _ask(socket: Path, command: str) -> None:
    connection = UnixDomainSocketConnection(
        path=str(socket), socket_timeout=SILENT_SECONDS, protocol=2, driver_info=None
    )
    try:
        await connection.send_command(command)
        await connection.read_response()
    finally:
        await connection.disconnect()


async def _stop_orphan(link: Path) -> None:
    """A server that was killed leaves its Redis running, and two must not share one append-only file."""
    if not link.is_symlink():
        return
    try:
        await _ask(link.resolve(), "SHUTDOWN")
    except RedisConnectionError:
        pass  # none was left, or it has answered by closing the connection, with all on disk
    except RedisError as error:
        raise StartupError(f"an earlier Redis still uses {link.parent}, and did not stop: {error}") from None
