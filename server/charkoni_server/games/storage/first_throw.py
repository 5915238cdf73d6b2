"""What becomes of a player's roll that waited for others to add entropy before the game's first throw."""

from charkoni.v1.game_service_pb2 import RollRequest
from charkoni_server.games.model.snapshot import Snapshot
from charkoni_server.games.storage.journal import Journal
from charkoni_server.games.storage.reseeding import MAX_WAITING_VERSIONS, as_answer_to, throw_among
from charkoni_server.identity.caller import Caller


def carried_over(held: RollRequest, snapshot: Snapshot) -> RollRequest:
    """The entropy for which a roll was held must not make it stale."""
    return held if snapshot.state.throws else as_answer_to(snapshot, held)


async def already_made(
    request: RollRequest, latest: Snapshot, caller: Caller, journal: Journal
) -> Snapshot | None:
    """The first throw, for a program that also rolls at the updates that came while its roll was held."""
    may_be_of_wait = latest.setup.first_throw_ms and 1 < request.version <= latest.entry.setup_version
    if not (may_be_of_wait and latest.state.throws):
        return None
    before, *later = await journal.replay(latest, request.version - 1, MAX_WAITING_VERSIONS) or [latest]
    if not (later and before.entropy_deadline_ms) or later[0].state.throws:
        return None
    return throw_among(later, request, latest, caller)
