"""What becomes of a player's roll that meets a reseed."""

from charkoni.v1.errors_pb2 import ErrorReason
from charkoni.v1.game_pb2 import Game, Reseed
from charkoni.v1.game_service_pb2 import MoveRequest, RollRequest
from charkoni_server.base.errors import ApiError
from charkoni_server.games.model import seating
from charkoni_server.games.model.snapshot import Snapshot
from charkoni_server.games.storage.journal import Journal
from charkoni_server.identity.caller import Caller

MAX_WAITING_VERSIONS = 32


def _first_of_wait(game: Game, version: int) -> Reseed | None:
    """Of the reseeds up to the next version, the one that began the last wait. A wait can hold several."""
    begun = [reseed for reseed in game.reseeds if reseed.version - 1 <= version]
    return next((reseed for reseed in begun if reseed.first_throw == begun[-1].first_throw), None)


def carried_over(request: RollRequest, snapshot: Snapshot) -> RollRequest:
    """The roll as an answer to the latest version, if a reseed has only put off its throw."""
    if not snapshot.has_unused_reseed:
        return request
    reseed = _first_of_wait(snapshot.setup.game, request.version)
    if reseed is None or reseed.first_throw != snapshot.state.throws or request.version >= snapshot.version:
        return request
    return as_answer_to(snapshot, request)


def as_answer_to(snapshot: Snapshot, request: RollRequest) -> RollRequest:
    carried = RollRequest()
    carried.CopyFrom(request)
    carried.version = snapshot.version
    return carried


async def already_made(
    request: RollRequest, latest: Snapshot, caller: Caller, journal: Journal
) -> Snapshot | None:
    """The throw that ended a wait for entropy, if this roll answers one of the versions of that wait.

    A program that rolls at each update on its turn sends several. Only one of them leaves a receipt, so
    the repeats of the others are answered here too, however late they come.
    """
    if not latest.setup.is_reseeded or request.version >= latest.version:
        return None
    reseed = _first_of_wait(latest.setup.game, request.version)
    if reseed is None or reseed.first_throw == latest.state.throws:
        return None
    if request.version >= reseed.version + MAX_WAITING_VERSIONS:
        return None
    snapshots = await journal.replay(latest, max(request.version, reseed.version), MAX_WAITING_VERSIONS)
    if not (snapshots and snapshots[0].has_unused_reseed):
        return None
    return throw_among(snapshots, request, latest, caller)


def throw_among(
    since_wait: list[Snapshot], request: RollRequest, latest: Snapshot, caller: Caller
) -> Snapshot | None:
    """The throw that ended a wait, if the caller's roll is for the seat that was waiting."""
    seat = since_wait[0].state.seat
    if seating.named_seat(request) not in (None, seat) or not latest.setup.acts_for(caller, seat):
        return None
    return next((snapshot for snapshot in since_wait if snapshot.entry.faces), None)


def stop_if_asked(request: RollRequest | MoveRequest, snapshot: Snapshot, caller: Caller) -> None:
    """A caller that does one thing at a time could not add entropy while its roll was held."""
    setup = snapshot.setup
    own = [str(seat) for seat in setup.seats_awaited_by_reseed if setup.holders[seat] == caller.id]
    if own and isinstance(request, RollRequest) and request.stop_for_entropy:
        raise ApiError(
            ErrorReason.ENTROPY_WANTED,
            "the dice have a fresh seed; add entropy, and roll again",
            commitment=setup.game.reseeds[-1].commitment.hex(),
            seats=",".join(own),
        )
