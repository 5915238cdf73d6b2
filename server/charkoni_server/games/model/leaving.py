"""Stand-ins taking seats and giving them back, and the endings that this brings."""

from collections.abc import Sequence

from charkoni.v1.events_pb2 import SeatChange
from charkoni.v1.game_pb2 import EndReason, Game, Seat, SeatKind, TakeoverReason
from charkoni_audit import endings, places
from charkoni_server.games.model.draft import Draft
from charkoni_server.games.model.phases import FINISHED, STARTING
from charkoni_server.games.model.setup import seats_without_entropy

GRACE_TIMEOUTS = 2


def grace_ms(game: Game) -> int:
    return GRACE_TIMEOUTS * game.options.turn_timeout.ToMilliseconds()


def hand_over(draft: Draft, seats: Sequence[int], reason: TakeoverReason.ValueType, bot: str = "") -> None:
    """A stand-in takes these seats. That can end the game, if their holders cannot come back."""
    game = draft.game
    for seat in seats:
        edited = draft.announce(seat, SeatChange.SEAT_CHANGE_BOT_SEATED)
        edited.stand_in = bot or game.options.stand_in_bot
        edited.takeover_reason = reason
        if game.contest and not edited.leave_version:
            edited.leave_version = draft.entry.version
    _review(draft)
    if game.phase != FINISHED and reason != TakeoverReason.TAKEOVER_REASON_REQUESTED:
        _replace_host_if_away(draft)


def take_back(draft: Draft, seat: int) -> None:
    edited = draft.announce(seat, SeatChange.SEAT_CHANGE_BOT_UNSEATED)
    edited.stand_in, edited.leave_version = "", 0
    draft.forgive_timeouts(seat)
    if draft.game.contest:
        _review(draft)


def time_out(draft: Draft) -> None:
    """The server plays out the turn, and after too many such turns a stand-in takes the seat."""
    seat, entry = draft.state.seat, draft.entry
    entry.timeouts.extend([0] * (draft.state.seats - len(entry.timeouts)))
    entry.timeouts[seat] += 1
    entry.covering = True
    notice = entry.notices.add().timed_out
    notice.seat, notice.count = seat, entry.timeouts[seat]
    if notice.count >= draft.before.setup.game.options.max_timeouts:
        hand_over(draft, [seat], TakeoverReason.TAKEOVER_REASON_TIMEOUTS)


def begin_without_the_absent(draft: Draft) -> None:
    if draft.game.options.replace_absent_players:
        hand_over(draft, seats_without_entropy(draft.game), TakeoverReason.TAKEOVER_REASON_ABSENT)
    if draft.game.phase == STARTING:
        draft.begin_play()


def end_grace(draft: Draft) -> None:
    if places.has_nobody_come(draft.game, draft.entry.tally):
        draft.finish(EndReason.END_REASON_ABANDONED)
    else:
        draft.finish(EndReason.END_REASON_FORFEITED)


def set_grace(draft: Draft, length_ms: int) -> None:
    draft.game.forfeit_time.FromMilliseconds(draft.now_ms + length_ms)
    draft.stored.grace_set_ms = draft.now_ms


def present_players(game: Game) -> list[Seat]:
    return [seat for seat in game.seats if seat.kind == SeatKind.SEAT_KIND_PLAYER and not seat.stand_in]


def make_host(draft: Draft, seat: Seat) -> None:
    draft.game.host_id = seat.player_id
    draft.entry.notices.add().host_changed.seat = seat.index


def _replace_host_if_away(draft: Draft) -> None:
    game, present = draft.game, present_players(draft.game)
    hosts = [seat for seat in game.seats if game.host_id and seat.player_id == game.host_id]
    if hosts and present and all(map(endings.is_away, hosts)):
        make_host(draft, present[0])


def _review(draft: Draft) -> None:
    """End the game, or begin or call off a contest's grace, now that somebody has left or come back."""
    game = draft.game
    has_left_for_good = endings.is_out if game.contest else endings.has_resigned
    if endings.is_decided(game, has_left_for_good) and not _would_cut_a_grace_short(game):
        if game.phase == STARTING:
            draft.begin_play()  # or resigning early would avoid the loss
        is_resigned = endings.is_decided(game, endings.has_resigned)
        draft.finish(EndReason.END_REASON_RESIGNED if is_resigned else EndReason.END_REASON_FORFEITED)
    elif not (game.contest and endings.is_decided(game, endings.is_away)):
        _clear_grace(draft)
    elif not game.HasField("forfeit_time") or _sides_there(game) - _sides_there(draft.before.setup.game):
        set_grace(draft, grace_ms(game))  # afresh if a side came back, since now it is the others' turn to


def _would_cut_a_grace_short(game: Game) -> bool:
    """The last to leave is placed first, so resigning must not keep the others from coming back."""
    held = endings.held_seats(game)
    if not (game.contest and all(map(endings.is_away, held))):
        return False
    last_out = max(seat.leave_version for seat in held if endings.is_out(seat))
    return any(seat.leave_version < last_out for seat in held if not endings.is_out(seat))


def _sides_there(game: Game) -> set[int]:
    return {seat.side for seat in endings.held_seats(game) if not endings.is_away(seat)}


def _clear_grace(draft: Draft) -> None:
    draft.game.ClearField("forfeit_time")
    draft.stored.grace_set_ms = 0
