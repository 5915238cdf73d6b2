"""A finished Swiss event, a knockout in its first round, and a tournament of teams that takes entries."""

from unittest.mock import patch

from charkoni_server.features.tournaments import creation
from tests.compatibility.scene import CENTURY_SECONDS, HOUR, SHORT, in_a_century, play_on
from tests.support.api import eventually, seconds
from tests.tournaments.events import KNOCKOUT, SWISS, Event

PATIENT = {"pace": seconds(10), "start_wait": seconds(600), "turn_timeout": seconds(HOUR)}


async def fill(scene):
    swiss, knockout, teams = await _swiss(scene), await _knockout(scene), await _teams(scene)
    scene.facts["tournaments"] = {"swiss": swiss.id, "knockout": knockout.id, "teams": teams.id}
    for event in (swiss, knockout, teams):
        for method in ("GetTournament", "ListEntrants"):
            scene.ask("platform", method, lapses=event is swiss, tournament_id=event.id)
    for event, rounds in ((swiss, [1, 2]), (knockout, [1])):
        about = {"lapses": event is swiss, "tournament_id": event.id}
        scene.ask("dee", "ListStandings", **about)
        scene.ask("dee", "GetEntrant", **about)
        for number in rounds:
            scene.ask("dee", "ListTables", round=number, **about)
    scene.ask("ana", "ListTournaments", lapses=True)
    scene.ask("dee", "ListTournaments", lapses=True, own=True)


async def _event(scene, entrants, **fields):
    platform = scene.people["platform"]
    usual = {"game_type": "ludo", "seat_count": 2, "round_break": seconds(0), "options": PATIENT}
    event = Event(platform, await platform.CreateTournament(**usual | fields))
    for name in entrants:
        await event.enter(scene.people[name])
    return event


async def _swiss(scene):
    """Of three, so each round has a bye."""
    event = await _event(scene, ["dee", "eli", "ivy"], display_name="Suízo", format=SWISS, round_count=2)
    await event.StartTournament()
    await event.play_out()
    assert (await event.ended()).winner_id
    return event


async def _knockout(scene):
    event = await _event(
        scene, ["dee", "eli", "fay", "gus"], display_name="Copa", format=KNOCKOUT, rules=SHORT
    )
    await event.StartTournament()
    decided, in_play = await event.round(1)
    await event.decide(decided)
    for seat in (await event.creator.GetGame(game_id=in_play.game_id)).seats:
        await scene.people[seat.player_id].AddEntropy(game_id=in_play.game_id, entropy=b"here")
    await play_on(scene.people, in_play.game_id, lambda update: update.version >= 10)

    async def is_counted():
        return (await event.tables(1))[0].finished

    await eventually(is_counted)
    return event


async def _teams(scene):
    """One team is whole, one lacks a partner, and one has withdrawn."""
    teams = {"format": KNOCKOUT, "seat_count": 4, "rules": {"teams": "true"}, "start_time": in_a_century()}
    with patch.object(creation, "MAX_WAIT_SECONDS", 2 * CENTURY_SECONDS):
        event = await _event(scene, [], display_name="Parejas", **teams)
    dee, eli, fay, cai = (scene.people[name] for name in ("dee", "eli", "fay", "cai"))
    await event.enter(eli, team_code=(await event.enter(dee)).team_code)
    scene.facts["team_code"] = (await event.enter(fay)).team_code
    await event.enter(cai)
    await event.WithdrawEntrant(cai)
    return event
