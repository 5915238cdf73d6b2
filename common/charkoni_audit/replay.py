"""Plays an export again, and finds the first thing in it that the seed or the rules contradict."""

from google.protobuf.message import Message

from charkoni.v1.events_pb2 import Actor
from charkoni.v1.export_pb2 import GameExport, Step
from charkoni.v1.game_pb2 import EndReason, Game, Phase, Reseed, SeatKind
from charkoni.v1.state_pb2 import Action as ActionMessage
from charkoni.v1.state_pb2 import Expected, GameState
from charkoni_audit import departures, dice, messages, tally
from charkoni_audit.mismatch import MismatchError as MismatchError
from charkoni_audit.mismatch import require
from charkoni_audit.start import first_state
from charkoni_engine import Action, RulesError, State, game_type
from charkoni_engine.errors import UnknownGameError, UnknownOptionError

_CUT_SHORT = (
    EndReason.END_REASON_IDLE,
    EndReason.END_REASON_ABORTED,
    EndReason.END_REASON_ABANDONED,
    EndReason.END_REASON_RESIGNED,
    EndReason.END_REASON_FORFEITED,
)


class OtherReleaseError(Exception):
    """The export may be true, but this release lacks its format or its rules. The message says which."""


def check_format(version: int) -> None:
    if version > (known := messages.EXPORT_FORMAT_VERSION):
        raise OtherReleaseError(f"its format_version is {version}, and this release reads {known}")


def check(export: GameExport) -> None:
    """Raises `MismatchError` or `OtherReleaseError`.

    An unfinished game has no seed, so its throws are taken as they stand.
    """
    game = export.game
    check_format(export.format_version)
    require(export.format_version > 0, f"no release writes format_version {export.format_version}")
    state = _set_up(game)
    _check_reseeds(export)
    sources = dice.sources(game, [game.dice_seed, *(reseed.seed for reseed in game.reseeds)])
    before = Step(version=1, commit_time=game.start_time)
    recount = tally.Recount()
    tally.begin(recount, state.seats)
    for number, step in enumerate(export.steps, 1):
        try:
            _check_order(step, before, game)
            _check_actor(step, state, game)
            after = _after_step(step, state, game, sources)
            _check_events(step, after)
        except (MismatchError, RulesError) as error:
            raise MismatchError(f"step {number} (version {step.version}): {error}") from None
        tally.count(recount, step.actor, state, after)
        before, state = step, after
    _check_ending(export, state)
    _check_state(game, state, len(export.steps))
    departures.check(export, state, recount)
    true_format = messages.export_format(game)
    require(export.format_version == true_format, f"a game such as this has format_version {true_format}")


def _require_same(found: Message, true: Message, complaint: str) -> None:
    if found != true:
        names = [
            one.name for one in true.DESCRIPTOR.fields if getattr(found, one.name) != getattr(true, one.name)
        ]
        raise MismatchError(f"{complaint} (it differs in {', '.join(names) or 'which fields are set'})")


def _set_up(game: Game) -> State:
    require(game.rules_version > 0, f"no release has rules_version {game.rules_version}")
    try:
        edition = game_type(game.game_type).rules_version
        if game.rules_version != edition:  # first, as another edition may allow what this one refuses
            raise OtherReleaseError(
                f"it was played under rules_version {game.rules_version}, and this release has {edition}"
            )
        state = first_state(game)
    except UnknownGameError as error:
        raise OtherReleaseError(f"{error}; install the package or the later release that adds it") from None
    except UnknownOptionError as error:  # a later release may add it
        raise OtherReleaseError(str(error)) from None
    except RulesError as error:
        raise MismatchError(f"no game can be set up from it: {error}") from None
    _require_same(game.dice, messages.dice(state.all_dice), "its dice are not those of its rules")
    require(game.for_points == state.is_for_points, "its rules say otherwise of whether it is for points")
    for index, seat in enumerate(game.seats):
        require(
            (seat.index, seat.side) == (index, state.sides[index]),
            f"seat {index} has the wrong index or side",
        )
        require(
            len(seat.entropy) <= dice.MAX_ENTROPY_BYTES, f"seat {index} has more entropy than a seat can add"
        )
    if game.phase == Phase.PHASE_FINISHED or game.dice_seed:
        require(game.dice_seed, "the game is over, but its seed is missing")
        require(
            dice.commitment(game.dice_seed) == game.dice_commitment, "the seed does not match the commitment"
        )
        require(
            game.creator_seeded or len(game.dice_seed) == dice.SEED_BYTES,
            f"it says that the server chose the seed, but a server's seed has {dice.SEED_BYTES} bytes",
        )
    return state


def _check_reseeds(export: GameExport) -> None:
    game = export.game
    require(not (game.reseeds and game.creator_seeded), "a seed that the creator chose is never replaced")
    commitments, version = {game.dice_commitment}, 1
    for number, reseed in enumerate(game.reseeds, 1):
        try:
            require(
                version < reseed.version <= game.version, f"its version, {reseed.version}, is out of order"
            )
            require(reseed.commitment not in commitments, "its seed is not a fresh one")
            _check_reseed(reseed, export)
        except MismatchError as error:
            raise MismatchError(f"reseed {number}: {error}") from None
        commitments.add(reseed.commitment)
        version = reseed.version


def _check_reseed(reseed: Reseed, export: GameExport) -> None:
    game, steps = export.game, export.steps
    throws = sum(step.version < reseed.version for step in steps if step.faces)
    require(reseed.first_throw == throws, f"it starts at throw {reseed.first_throw}, but {throws} was next")
    require(all(step.version != reseed.version for step in steps), "a step has its version")
    require(len(reseed.entropies) == len(game.seats), "it does not have one entropy for each seat")
    require(
        all(len(entropy) <= dice.MAX_ENTROPY_BYTES for entropy in reseed.entropies),
        "it has more entropy than a seat can add",
    )
    if game.dice_seed:
        require(len(reseed.seed) == dice.SEED_BYTES, f"its seed does not have {dice.SEED_BYTES} bytes")
        require(dice.commitment(reseed.seed) == reseed.commitment, "its seed does not match its commitment")


def _check_order(step: Step, before: Step, game: Game) -> None:
    require(game.HasField("start_time"), "play had not begun")
    require(step.version > before.version, f"it is out of order, after version {before.version}")
    require(step.version <= game.version, f"it comes after the game's last version, {game.version}")
    time = _time(step)
    require(time >= _time(before), "its time is before that of what it follows")
    is_late = game.HasField("end_time") and time > (game.end_time.seconds, game.end_time.nanos)
    require(not is_late, "its time is after the game's end")


def _time(step: Step) -> tuple[int, int]:
    return step.commit_time.seconds, step.commit_time.nanos


def _check_actor(step: Step, state: State, game: Game) -> None:
    require(not state.is_over, "it comes after the game was decided")
    require(step.seat == state.seat, f"it is by seat {step.seat}, but seat {state.seat} was to act")
    seat = game.seats[step.seat]
    possible = [Actor.ACTOR_BOT] if seat.kind == SeatKind.SEAT_KIND_BOT or seat.takeover_reason else []
    if seat.kind != SeatKind.SEAT_KIND_BOT:
        possible += [Actor.ACTOR_PLAYER, Actor.ACTOR_AUTO, Actor.ACTOR_TIMEOUT]
        possible += [Actor.ACTOR_SHARE_USED] if state.seconds else []
    possible += [Actor.ACTOR_GAME_CLOCK] if state.seconds else []
    require(step.actor in possible, f"its actor cannot have played for seat {step.seat}")


def _check_events(step: Step, after: State) -> None:
    """An export has events only if they were asked for."""
    if step.events:
        require(step.events == messages.events_before(after), "its events are not those that the rules give")


def _after_step(step: Step, state: State, game: Game, sources: list[dice.Source]) -> State:
    if step.actor == Actor.ACTOR_GAME_CLOCK:
        return _after_time(step, state, game)
    return _after_roll(step, state, game, sources) if state.must_throw else _after_move(step, state)


def _after_time(step: Step, state: State, game: Game) -> State:
    """An outage may have put the end off, but nothing brings it forward."""
    require(not step.faces and not step.HasField("action"), "the game's clock neither throws nor moves")
    is_due = _time(step) >= (game.start_time.seconds + state.seconds, game.start_time.nanos)
    require(is_due, f"it ends the game before its {state.seconds} seconds have passed")
    return state.after_stop()


def _after_roll(step: Step, state: State, game: Game, sources: list[dice.Source]) -> State:
    require(not step.HasField("action"), "it is a move, but a throw was due")
    if game.dice_seed:
        faces = list(dice.throw_from(sources, state.throws, state.dice))
        require(
            step.faces == faces, f"throw {state.throws} shows {step.faces[:16]}, but the seed gives {faces}"
        )
    return state.after_throw(list(step.faces))


def _after_move(step: Step, state: State) -> State:
    require(not step.faces and step.HasField("action"), "it is a throw, but a move was due")
    action = state.action(step.action.id)
    _require_same(step.action, _as_told(action, step.action), "the move is not one that the rules allow")
    return state.after(action)


def _as_told(action: Action, found: ActionMessage) -> ActionMessage:
    """An export has the distance and the effects only if they were asked for."""
    is_told = found.distance or found.effects
    return messages.action(action if is_told else action._replace(distance=0, effects=()))


def _check_ending(export: GameExport, state: State) -> None:
    game, count = export.game, len(export.steps)
    is_finished = game.phase == Phase.PHASE_FINISHED
    if state.is_over:
        reason = EndReason.END_REASON_TRUNCATED if state.truncated else EndReason.END_REASON_COMPLETED
        if count and export.steps[-1].actor == Actor.ACTOR_GAME_CLOCK:
            reason = EndReason.END_REASON_TIME_UP
        require(
            is_finished and game.end_reason == reason,
            f"step {count} ends the game with {EndReason.Name(reason)}, but the file says otherwise",
        )
        is_last = not count or export.steps[-1].version == game.version
        require(is_last, f"step {count} ends the game, but is not its last version, {game.version}")
    elif is_finished:
        require(
            game.end_reason in _CUT_SHORT, f"step {count + 1} is missing: the game is not decided before it"
        )
    else:
        require(not game.end_reason, "it has an end reason, but is not finished")


def _check_state(game: Game, state: State, steps: int) -> None:
    true = GameState(
        pieces=map(messages.piece, state.pieces()),
        standings=map(messages.standing, state.standings()),
        throw_count=state.throws,
    )
    if game.phase == Phase.PHASE_PLAYING:
        true.seat = state.seat
        true.expected = Expected.EXPECTED_ROLL if state.must_throw else Expected.EXPECTED_MOVE
        true.pile.extend(map(messages.value, state.values))
        first = next(iter(game.state.actions), ActionMessage())
        true.actions.extend(_as_told(action, first) for action in state.actions())
    if (counts := messages.counts(state, game.phase == Phase.PHASE_PLAYING)) is not None:
        true.MergeFrom(counts)
    found = GameState()
    found.CopyFrom(game.state)
    found.ClearField("deadline_time")  # clocks are not replayed
    found.ClearField("timeouts")
    found.ClearField("time_left")
    found.ClearField("game_deadline_time")
    found.ClearField("share_left")
    _require_same(found, true, f"the final state is not the one after step {steps}")
