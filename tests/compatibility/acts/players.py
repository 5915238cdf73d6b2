"""A block, a linked guest, and an inbox with every kind of news.

Any new item clears an inbox of its old ones. So Ivy has no game in which a load could make it her turn.
"""

from unittest.mock import patch

from charkoni_server.features.players import challenges
from tests.compatibility.scene import CENTURY_SECONDS
from tests.matchmaking.queueing import game_of
from tests.players.helpers import challenge
from tests.support.api import ME, OPEN, Api, eventually, seconds
from tests.support.results import ranked_game

NEWS = {"your_turn", "match_found", "challenge", "rematch_offered", "next_round"}


async def fill(scene):
    await scene.people["ivy"].BlockPlayer(player_id="cai")
    scene.ask("ivy", "ListBlocks")
    await _link(scene)
    await _challenges(scene)
    await _inbox(scene)


async def _link(scene):
    made = await scene.server.CreateGuest(display_name="Joe")
    guest = Api(scene.server.channel, made.player_id, made.token)
    await ranked_game(scene.server, scene.people["platform"], guest, scene.people["dee"], game_type="pachar")
    await scene.settle()
    await scene.people["joe"].LinkGuest(guest_token=made.token)
    scene.facts["linked_guest"] = {"player_id": made.player_id, "renewal_token": made.renewal_token}
    scene.ask("joe", "GetRating", game_type="pachar")
    scene.ask("joe", "GetPlayerTotals")
    scene.ask("joe", "ListPlayerResults", lapses=True)


async def _challenges(scene):
    dee, eli, ivy = (scene.people[name] for name in ("dee", "eli", "ivy"))
    with patch.object(challenges, "MAX_WAIT_SECONDS", CENTURY_SECONDS):
        pending = await challenge(dee, eli, ivy, wait=seconds(CENTURY_SECONDS))
    await eli.AcceptChallenge(game_id=pending.game_id)
    declined = await challenge(dee, eli)
    await eli.DeclineChallenge(game_id=declined.game_id)
    scene.facts["challenge_id"] = pending.game_id
    scene.ask("ivy", "ListChallenges")
    scene.ask("dee", "GetChallenge", game_id=declined.game_id)


async def _inbox(scene):
    platform, gus, ivy = (scene.people[name] for name in ("platform", "gus", "ivy"))
    await platform.new_game(ivy, gus, game_type="ludo", rules={"first_seat": "0"})
    played = await gus.new_game(ME, OPEN, game_type="ludo")
    await ivy.JoinRoom(game_id=played.game_id)
    await ivy.SetReady(game_id=played.game_id)
    await gus.StartGame(game_id=played.game_id)
    await gus.Resign(game_id=played.game_id)
    for player in (gus, ivy):
        ticket = await player.CreateTicket(game_type="barjis", seat_count=2)
    match = await game_of(ivy, ticket)
    await gus.Rematch(game_id=played.game_id)  # last, because to queue is to take an offer back
    scene.facts |= {"rematched_game_id": played.game_id, "starting_game_id": match.game_id}

    async def has_all_news():
        return {item.WhichOneof("news") for item in (await ivy.GetInbox()).items} == NEWS

    await eventually(has_all_news)
    scene.ask("ivy", "GetInbox")
