"""The `Play` stream: commands for any number of games in, and all that is ready out in one frame."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Sequence
from contextvars import copy_context
from typing import Any, cast

from charkoni.v1 import game_service_pb2 as pb
from charkoni.v1.errors_pb2 import ErrorReason
from charkoni.v1.game_pb2 import Game
from charkoni_server.base import checks
from charkoni_server.base.errors import ApiError
from charkoni_server.base.inlet import Inlet
from charkoni_server.base.outlet import NO_OUTLET, Outlet
from charkoni_server.base.refusals import as_refusal
from charkoni_server.base.settings import Settings
from charkoni_server.base.signal import Signal
from charkoni_server.fairness.jobs import COMMAND_SECONDS
from charkoni_server.fairness.shares import Shares
from charkoni_server.games.storage import ids
from charkoni_server.games.storage.repository import GameRepository
from charkoni_server.games.watching.hub import Hub
from charkoni_server.games.watching.watch import Watch
from charkoni_server.identity.caller import Caller
from charkoni_server.identity.limits import Limits
from charkoni_server.store.clock import Clock

MAX_COMMANDS_A_FRAME = 256
TRUSTED_COMMANDS_A_TURN = 32
MAX_RUNNING = 128
MAX_UNANSWERED = 1024  # past this the stream is not read until its client reads
FRAME_BYTES = 512 * 1024  # a frame stops growing here, well below clients' 4 MiB

AddEntropy = Callable[[pb.AddEntropyRequest, Caller], Awaitable[Game]]
Resign = Callable[[pb.ResignRequest, Caller], Awaitable[Game]]
RunCommand = Callable[[pb.Command, pb.CommandResult], Coroutine[Any, Any, None]]


class PlayStream:
    def __init__(
        self,
        settings: Settings,
        clock: Clock,
        games: GameRepository,
        hub: Hub,
        limits: Limits,
        shares: Shares,
        around_commands: Callable[[RunCommand], RunCommand],
        caller: Caller,
        add_entropy: AddEntropy,
        resign: Resign,
        outlet: Outlet,
    ) -> None:
        self._loop = asyncio.get_running_loop()
        self._clock = clock
        self._games = games
        self._hub = hub
        self._limits = limits
        self._shares = shares
        self._caller = caller
        self._add_entropy = add_entropy
        self._resign = resign
        self._run_command = around_commands(self._run)
        self._job = shares.stream_job(caller, is_urgent=True)
        self._is_trusted = self._job.account.network is None
        self._commands_a_turn = TRUSTED_COMMANDS_A_TURN if self._is_trusted else 1
        self._command_seconds = COMMAND_SECONDS
        self._outlet = outlet
        self._signal = Signal(settings.heartbeat_interval, None if outlet is NO_OUTLET else self._push)
        self._context = copy_context()
        self._reader: asyncio.Task[None] | None = None  # only while reading has something to wait for
        self._is_reading = True
        self._read_failure: Exception | None = None
        self._watches: dict[str, Watch] = {}
        self._ready: dict[Watch, None] = {}
        self._results: list[bytes] = []
        self._running: dict[asyncio.Task[None], None] = {}
        self._has_room: asyncio.Future[None] | None = None

    async def frames(self, requests: Inlet[pb.PlayRequest]) -> AsyncIterator[bytes]:
        self._requests = requests
        self._reader = self._spawn(self._read(()))
        try:
            with self._signal:
                yield self._heartbeat()
                while True:
                    wants_heartbeat = await self._signal.wait()
                    if frame := self._frame() + (self._heartbeat() if wants_heartbeat else b""):
                        yield frame
                    del frame  # or each idle stream would keep its last
                    if self._read_failure is not None:
                        raise self._read_failure
                    if not (self._is_reading or self._running or self._results or self._watches):
                        return
        finally:
            self._close()

    def _close(self) -> None:
        self._is_reading, self._read_failure = False, None
        for task in filter(None, (self._reader, *self._running)):
            task.cancel()
        for watch in self._watches.values():
            self._hub.close(watch)
        # All these refer back to the stream, which would then wait for the garbage collector.
        self._reader, self._running, self._watches, self._ready = None, {}, {}, {}
        del self._run_command

    def _push(self) -> bool:
        if not (self._is_reading and self._outlet.is_clear()):
            return False
        if frame := self._frame():
            self._outlet.send(frame)
        return True

    def _deliver(self, update: bytes) -> bool:
        """An update goes alone and at once where no result, and no other game's, could share its frame."""
        if self._running or len(self._watches) > 1 or not (self._signal.is_idle and self._outlet.is_clear()):
            return False
        self._outlet.send(update)
        return True

    def _spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        return self._loop.create_task(work, context=self._context.copy())

    def _on_request(self) -> None:
        """The usual request has one command and need not wait, so it takes no reader."""
        if not self._is_reading:
            return
        try:
            request = self._requests.take()
        except ApiError as error:
            return self._stop_reading(error)
        commands: Sequence[pb.Command] = () if request is None else request.commands
        if len(commands) == 1:
            self._job.charge(self._command_seconds)
            self._begin(commands[0])
            if not self._is_far_ahead() and self._requests.rest(self._on_request):
                return
            commands = ()
        self._reader = self._spawn(self._read(commands))

    async def _read(self, commands: Sequence[pb.Command]) -> None:
        """Start these commands, and those of each later request until there is none."""
        try:
            await self._wait_for_room()
            await self._start(commands)
            while not self._requests.rest(self._on_request):
                await self._start((await anext(self._requests)).commands)
        except StopAsyncIteration:
            self._stop_reading(None)
        except Exception as error:
            self._stop_reading(error)
        self._reader = None

    def _stop_reading(self, failure: Exception | None) -> None:
        self._is_reading, self._read_failure = False, failure
        self._signal.set()

    async def _start(self, sent: Sequence[pb.Command]) -> None:
        checks.at_most("commands", sent, MAX_COMMANDS_A_FRAME)
        for start in range(0, len(sent), self._commands_a_turn):
            commands = sent[start : start + self._commands_a_turn]
            if len(sent) == 1:  # its request has just had a turn
                self._job.charge(self._command_seconds)
            else:
                await self._job.turn(len(commands) * self._command_seconds, is_refusable=False)
            for command in commands:
                self._begin(command)
            await self._wait_for_room()

    def _begin(self, command: pb.Command) -> None:
        self._running[self._spawn(self._answer(command))] = None

    async def _wait_for_room(self) -> None:
        while self._is_far_ahead():
            self._has_room = self._loop.create_future()
            await self._has_room

    def _is_far_ahead(self) -> bool:
        """Reading more slowly costs nothing, while shed commands would only be sent again."""
        running = len(self._running)
        if running + len(self._results) >= MAX_UNANSWERED:
            return True
        return running >= MAX_RUNNING or (running > 0 and self._shares.admission.is_half_full)

    async def _answer(self, command: pb.Command) -> None:
        response = pb.PlayResponse()
        result = response.results.add(tag=command.tag)
        try:
            with self._shares.admitted(self._job):
                await self._limits.spend(self._caller)
                work = self._run_command(command, result)
                await (work if self._is_trusted else self._timed(work))
        except Exception as error:
            result.error.CopyFrom(as_refusal(error, "Play").in_stream())
        self._running.pop(cast("asyncio.Task[None]", asyncio.current_task(self._loop)), None)
        if not self._running:
            self._running.clear()  # which gives back its memory
        self._results.append(response.SerializeToString())
        self._signal.set()

    async def _timed(self, work: Coroutine[Any, Any, None]) -> None:
        """Commands run side by side, so the next ones wait for as much time as the last ones took."""
        job = self._shares.job(self._caller, is_urgent=True)
        try:
            await job.timed(work)
        finally:
            self._command_seconds += (job.seconds - self._command_seconds) / 4

    async def _run(self, command: pb.Command, result: pb.CommandResult) -> None:
        kind = command.WhichOneof("kind")
        if kind == "roll" or kind == "move":
            await self._act(getattr(command, kind), result)
        elif kind == "watch":
            await self._watch(command.watch)
        elif kind == "unwatch_game_id":
            self._drop(self._watches.get(ids.checked(command.unwatch_game_id)))
        elif kind == "add_entropy":
            result.version = (await self._add_entropy(command.add_entropy, self._caller)).version
        elif kind == "resign":
            result.version = (await self._resign(command.resign, self._caller)).version
        else:
            raise checks.invalid("command", "has no kind that this server knows")

    async def _act(self, request: pb.RollRequest | pb.MoveRequest, result: pb.CommandResult) -> None:
        watch = self._watches.get(ids.normalised(request.game_id))
        snapshot, update = await self._games.act(request, self._caller)
        result.version = snapshot.version
        # Redis's message of a game's last version can outrun its reply, and end the watch meanwhile.
        is_told = watch is not None and watch.version >= snapshot.version and not watch.pending
        if not (is_told or snapshot.game_id in self._watches):
            result.update.MergeFromString(update)

    async def _watch(self, request: pb.WatchGameRequest) -> None:
        game_id = ids.checked(request.game_id)
        self._drop(self._watches.get(game_id))
        limit = self._limits.max_watches(self._caller)
        if len(self._watches) >= limit:
            message = f"a stream may watch {limit} games"
            raise ApiError(ErrorReason.TOO_MANY_STREAMS, message, retry_after=5, limit=limit)
        watch = self._watches[game_id] = Watch(game_id, self._caller, self._wake, self._deliver)
        try:
            await self._hub.open(watch, request.cursor)
        except Exception:
            self._drop(watch)
            raise

    def _wake(self, watch: Watch) -> None:
        self._ready[watch] = None
        self._signal.set()

    def _drop(self, watch: Watch | None) -> None:
        if watch is not None and self._watches.get(watch.game_id) is watch:
            del self._watches[watch.game_id]
            self._hub.close(watch)

    def _frame(self) -> bytes:
        frame, ready = bytearray(), self._ready
        while ready and len(frame) < FRAME_BYTES:
            del ready[watch := next(iter(ready))]
            if self._watches.get(watch.game_id) is not watch:
                continue
            for update in self._hub.take(watch):
                frame += update
            if watch.has_ended:
                ending = pb.WatchEnd(
                    game_id=watch.game_id, error=watch.error.in_stream() if watch.error else None
                )
                frame += pb.PlayResponse(ended_watches=[ending]).SerializeToString()
                self._drop(watch)
        while self._results and len(frame) < 2 * FRAME_BYTES:
            frame += self._results.pop(0)
        if ready or self._results:
            self._signal.set()
        else:
            ready.clear()
        if self._has_room is not None and not self._has_room.done():
            self._has_room.set_result(None)
        return bytes(frame)

    def _heartbeat(self) -> bytes:
        response = pb.PlayResponse()
        response.server_time.FromMilliseconds(self._clock.now_ms())
        return response.SerializeToString()
