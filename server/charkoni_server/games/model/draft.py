"""The next version of a game, being put together. Nothing here does I/O."""

import random
from collections.abc import Mapping

from charkoni.v1.errors_pb2 import ErrorReason
from charkoni.v1.events_pb2 import ACTOR_GAME_CLOCK, ACTOR_PLAYER, Actor, SeatChange
from charkoni.v1.game_pb2 import EndReason, Game, Phase, Seat
from charkoni_audit import dice, places, tally
from charkoni_engine import Action
from charkoni_engine.views import TurnStarted
from charkoni_server.base.errors import ApiError
from charkoni_server.base.settings import Settings
from charkoni_server.games.model import budgets, shares, stored_pb2
from charkoni_server.games.model.phases import FINISHED, PLAYING, STARTING, WAITING
from charkoni_server.games.model.setup import Setup, seats_without_entropy
from charkoni_server.games.model.snapshot import Snapshot, automatic_actor

CHECKPOINT_EVERY = 32  # stored logs depend on this
MAX_SEAT_CHANGES = 100
MAX_ROOM_VERSIONS = 500
ENTROPY_WAIT_MS = 4000  # after a reseed; under the 5 s that clients commonly give a call
_NO_SITES: Mapping[str, str] = {}


class Draft:
    """Check against `before`, then edit `game` or call the methods. A draft that raises is dropped."""

    __slots__ = (
        "_settings",
        "_stored",
        "before",
        "entry",
        "guest_sites",
        "is_counted",
        "now_ms",
        "seeds",
        "state",
    )

    def __init__(
        self, before: Snapshot, now_ms: int, settings: Settings, excused_ms: budgets.Excused
    ) -> None:
        self.before = before
        self.state = before.state
        self.seeds = before.setup.seeds
        last = before.entry
        self.now_ms = now_ms = max(now_ms, last.time_ms)
        self.entry = stored_pb2.Entry(
            version=before.version + 1,
            token=random.getrandbits(32),
            time_ms=now_ms,
            setup_version=last.setup_version,
            last_dice_count=last.last_dice_count,
        )
        if last.timeouts:
            self.entry.timeouts.extend(last.timeouts)
            self.entry.covering = last.covering
        if last.time_left_ms:
            budgets.charge(self.entry, before, excused_ms)
        if last.share_left_ms and before.setup.phase == PLAYING:
            shares.charge(self.entry, before, excused_ms)
        if before.setup.is_contest and before.setup.phase == PLAYING:
            self.entry.tally.CopyFrom(last.tally)
        self.is_counted = False  # whether it holds a change that may be refused as one too many
        self.guest_sites = _NO_SITES  # of a match, by ticket: where guests queued from. It is not stored
        self._settings = settings
        self._stored: stored_pb2.Setup | None = None

    @property
    def stored(self) -> stored_pb2.Setup:
        """This draft's own copy of the setup."""
        if self._stored is None:
            self._stored = stored_pb2.Setup()
            self._stored.CopyFrom(self.before.setup.stored)
        return self._stored

    @property
    def game(self) -> Game:
        return self.stored.game

    @property
    def changes_setup(self) -> bool:
        return self._stored is not None and (
            self.before.version == 0 or self._stored != self.before.setup.stored
        )

    def announce(self, seat: int, change: SeatChange.ValueType) -> Seat:
        """Tell watchers of a change to a seat, and give that seat to edit."""
        notice = self.entry.notices.add().seat_changed
        notice.seat, notice.change = seat, change
        return self.game.seats[seat]

    def count_change(self, seat: int) -> None:
        """Each change that somebody asks for stores the setup again, so their number is limited."""
        self.is_counted = True
        if self.before.setup.phase == WAITING:
            count, limit, what = self.entry.version, MAX_ROOM_VERSIONS, "room"
        else:
            self.stored.seat_changes[seat] += 1
            count, limit, what = self.stored.seat_changes[seat], MAX_SEAT_CHANGES, "seat"
        if count > limit:
            raise ApiError(
                ErrorReason.TOO_MANY_CHANGES, f"a {what} can be changed {limit} times", limit=limit
            )

    def start(self) -> None:
        """Close the room, whose seats must all be taken. Play begins now, or after `start_wait`."""
        if self.game.options.start_wait.ToMilliseconds() and seats_without_entropy(self.game):
            self.enter(STARTING)
        else:
            self.begin_play()

    def begin_if_all_present(self) -> None:
        if self.game.phase == STARTING and not seats_without_entropy(self.game):
            self.begin_play()

    def begin_play(self) -> None:
        game, entry = self.game, self.entry
        game.start_time.FromMilliseconds(self.now_ms)
        if game.contest:
            tally.begin(entry.tally, len(game.seats))
        if budget_ms := game.options.time_budget.ToMilliseconds():
            entry.time_left_ms.extend([budget_ms] * len(game.seats))
        if self.state.seconds:
            shares.begin(entry, self.state)
        self.enter(PLAYING)
        entry.notices.add().turn_started.seat = self.state.seat

    def forgive_timeouts(self, seat: int) -> None:
        entry = self.entry
        if entry.timeouts:
            entry.timeouts[seat] = 0
            entry.covering = entry.covering and seat != self.state.seat
            if not any(entry.timeouts):
                del entry.timeouts[:]

    def reset_clock(self, clock_ms: int) -> None:
        self.entry.clock_ms = clock_ms
        self.entry.notices.add().clock_reset.SetInParent()

    def reseed(self, seed: bytes) -> None:
        """Commit to a fresh seed for the next throw. The seat's clock starts again after the wait."""
        game = self.game
        self.seeds = (*self.seeds[: len(game.reseeds) + 1], seed)
        reseed = game.reseeds.add(
            first_throw=self.state.throws,
            commitment=dice.commitment(seed),
            entropies=[b""] * len(game.seats),
            version=self.entry.version,
        )
        reseed.entropy_deadline_time.FromMilliseconds(self.now_ms + ENTROPY_WAIT_MS)
        notice = self.entry.notices.add().dice_reseeded
        notice.first_throw, notice.commitment = reseed.first_throw, reseed.commitment
        if clock_ms := self._full_clock_ms(self.before.setup):
            self.entry.clock_ms = ENTROPY_WAIT_MS + clock_ms

    def step(self, actor: Actor.ValueType, action: Action | None) -> None:
        """Take a legal action or, given none, throw."""
        before, setup, entry = self.state, self.before.setup, self.entry
        if shares.is_time_up(entry):
            raise ApiError(ErrorReason.CONTENTION, "the game's time is up, and it is about to end")
        entry.actor = actor
        if actor == ACTOR_PLAYER:
            self.forgive_timeouts(before.seat)
        if action is None:
            faces = dice.throw_from(setup.dice_sources, before.throws, before.dice)
            entry.faces = bytes(faces)
            entry.last_dice_count = len(faces) if len(faces) < before.all_dice.number else 0
            self.state = state = before.after_throw(faces)
        else:
            entry.action_id = action.id
            self.state = state = before.after(action)
        if setup.is_contest:
            tally.count(entry.tally, actor, before, state)
        if setup.time_budget_ms:
            budgets.credit_step(entry, self.before, actor)
        if entry.covering and (state.seat != before.seat or TurnStarted in map(type, state.events)):
            entry.covering = False
        if state.is_over:
            self.finish(EndReason.END_REASON_TRUNCATED if state.truncated else EndReason.END_REASON_COMPLETED)
        elif entry.share_left_ms:
            shares.follow_step(entry, state)

    def end_on_time(self) -> None:
        """The step that ends a game whose `seconds` have run out."""
        self.entry.actor = ACTOR_GAME_CLOCK
        self.state = self.state.after_stop()
        self.finish(EndReason.END_REASON_TIME_UP)

    def finish(self, reason: EndReason.ValueType) -> None:
        game = self.game
        game.end_reason = reason
        game.ClearField("forfeit_time")
        for seat, forfeit in zip(game.seats, places.forfeits(game, self.entry.tally), strict=True):
            seat.forfeit = forfeit
        for seat, place in zip(
            game.seats, places.places(game, self.state.places(), self.entry.tally), strict=True
        ):
            seat.place = place
        game.dice_seed = self.seeds[0]
        for reseed, seed in zip(game.reseeds, self.seeds[1:], strict=False):
            reseed.seed = seed
        game.end_time.FromMilliseconds(self.now_ms)
        game.expire_time.FromMilliseconds(self.now_ms + round(self._settings.finished_ttl * 1000))
        self.enter(FINISHED)

    def enter(self, phase: Phase.ValueType) -> None:
        self.game.phase = phase
        self.entry.notices.add().phase_changed.phase = phase

    def snapshot(self) -> Snapshot:
        entry, setup = self.entry, self.before.setup
        if self.changes_setup:
            entry.setup.CopyFrom(self.stored)
            entry.setup_version = entry.version
            setup = Setup(self.stored, self.seeds)
        if entry.version % CHECKPOINT_EVERY == 0:
            entry.checkpoint = self.state.encode()
        snapshot = Snapshot(setup, entry, self.state)
        if not entry.clock_ms:
            self._set_clock(setup)
            if entry.clock_ms and setup.phase != self.before.setup.phase:  # a held roll must not time out
                entry.clock_ms += max(0, snapshot.entropy_deadline_ms - self.now_ms)
        return snapshot

    def _set_clock(self, setup: Setup) -> None:
        """Only a step or a new phase restarts a clock, or changing a seat would buy time."""
        before, span = self.before, self._full_clock_ms(setup)
        deadline_ms = 0
        if self.state is before.state and setup.phase == before.setup.phase:
            deadline_ms = before.deadline_ms or before.entry.hidden_deadline_ms
        if span:
            self.entry.clock_ms = max(1, deadline_ms - self.now_ms) if deadline_ms else span
        elif deadline_ms and not self.entry.covering:
            self.entry.hidden_deadline_ms = deadline_ms

    def _full_clock_ms(self, setup: Setup) -> int:
        if setup.phase == STARTING:
            return setup.game.options.start_wait.ToMilliseconds()
        if setup.phase != PLAYING or automatic_actor(setup, self.state, self.entry.covering):
            return 0
        clock_ms, seat = setup.turn_timeout_ms, self.state.seat
        if setup.is_outside_bot[seat] and not clock_ms:
            clock_ms = round(self._settings.outside_bot_timeout * 1000)
        return shares.shortened(budgets.shortened(clock_ms, self.entry, seat), self.entry, seat)
