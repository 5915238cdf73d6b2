"""What release 2 was the first to store carries on working. test_promises.py checks how it reads."""

import json

import pytest
from google.protobuf.json_format import MessageToJson

from charkoni.v1.game_pb2 import Phase
from charkoni.v1.player_pb2 import ReportState
from tests.compatibility import RELEASES
from tests.compatibility.acts.ladders import CLUB
from tests.compatibility.loading import FOLDERS, load, verify
from tests.compatibility.scene import play_on
from tests.players.helpers import ACCEPTED, challenge, told_of
from tests.support.api import Api, eventually, refused
from tests.support.outages import until
from tests.support.platform import serving_platform
from tests.support.results import whole_feed
from tests.tournaments.events import Event, entrant_ids

GAMES = "parchis pachisi pachar ludo mensch parcheesi parques chevaux chaupar barjis"


@pytest.fixture(params=[one for one in FOLDERS if one.name != "1.0.0"], ids=lambda folder: folder.name)
def release(request):
    return request.param


async def event_named(old, name):
    platform = old.people["platform"]
    event = Event(platform, await platform.GetTournament(tournament_id=old.tournaments[name]))
    event.players = old.people
    return event


def test_the_second_release_left_ten_games_a_tournament_a_season_and_a_ban():
    folder = RELEASES / "2.0.0"
    exported = {path.stem for path in folder.glob("exports/*.json")}
    assert exported >= {f"{name}-{stage}" for name in GAMES.split() for stage in ("playing", "finished")}
    answers = {
        one["method"]: one["answer"] for one in json.loads((folder / "facts.json").read_bytes())["answers"]
    }
    assert {one["state"] for one in answers["ListTournaments"]["tournaments"]} == {
        f"TOURNAMENT_STATE_{state}" for state in ("REGISTERING", "RUNNING", "FINISHED")
    }
    assert [season.get("frozen") for season in answers["ListSeasons"]["seasons"]] == [None, True]
    assert [one["player_id"] for one in answers["ListBans"]["restrictions"]] == ["hothead", "cheat"]


async def test_the_knockout_plays_on_to_a_winner(old):
    event = await event_named(old, "knockout")
    _, in_play = await event.tables(1)
    await play_on(old.people, in_play.game_id)
    [[final]] = await event.play_out(first_round=2)
    winners = [side.entrant_id for table in await event.tables(1) for side in table.sides if side.place == 1]
    assert set(entrant_ids(final)) <= set(winners)  # a table that ends level has two
    assert (await event.ended()).winner_id == entrant_ids(final)[0]
    assert [entrant.standing.rounds_survived for entrant in await event.standings()] == [2, 1, 0, 0]


async def test_the_open_tournament_takes_a_partner_and_is_played(old):
    event = await event_named(old, "teams")
    team = await event.enter(old.people["gus"], team_code=old.team_code)
    assert [player.player_id for player in team.players] == ["fay", "gus"]
    await event.StartTournament()
    [[final]] = await event.play_out()
    assert (entrant_ids(final), (await event.ended()).winner_id) == ([1, 2], 1)


async def test_the_running_season_counts_its_game_and_the_frozen_one_stays(old):
    admin, dee = old.people["admin"], old.people["dee"]
    frozen, before = await dee.ListLeaderboard(season=1, **CLUB), await dee.GetRating(**CLUB)
    await old.people["eli"].Resign(game_id=old.season_game_id)
    result = await dee.GetResult(game_id=old.season_game_id)
    assert (result.ladder_id, result.season, result.rating_changes[0].before.mu) == ("club", 2, 20)
    after = await dee.GetRating(**CLUB)
    assert (after.game_count, after.win_count) == (before.game_count + 1, before.win_count + 1)
    with refused("SEASON_FROZEN"):
        await admin.CorrectRating(**CLUB, season=1, player_id="dee", mu=1)
    assert await dee.ListLeaderboard(season=1, **CLUB) == frozen


async def test_moderation_holds_and_the_admins_log_goes_on(old):
    admin, cheat = old.people["admin"], old.server.caller(player_id="cheat")
    [latest] = (await admin.ListAdminActions(page_size=1)).actions
    with refused("BANNED"):
        await cheat.GetCaller()
    with refused("TOKEN_REVOKED"):
        await Api(old.server.channel, token=old.revoked_token).GetCaller()
    assert (await old.server.caller(player_id="robbed").GetCaller()).player_id == "robbed"
    with refused("SILENCED"):
        await old.people["eli"].SendMessage(game_id=old.reported_game_id, text="Again")

    await admin.LiftBan(player_id="cheat")
    assert (await cheat.GetCaller()).player_id == "cheat"
    assert (await admin.CloseReport(report_id=old.open_report_id)).state == ReportState.REPORT_STATE_CLOSED
    assert not (await admin.ListReports(state="REPORT_STATE_OPEN")).reports
    logged = [(one.number - latest.number, one.method) for one in (await admin.ListAdminActions()).actions]
    assert logged[:3] == [(2, "CloseReport"), (1, "LiftBan"), (0, latest.method)]


async def test_the_block_holds_and_what_the_inbox_offers_can_be_taken_up(old):
    cai, dee, gus, ivy = (old.people[name] for name in ("cai", "dee", "gus", "ivy"))
    with refused("BLOCKED"):
        await challenge(cai, ivy)
    assert (await ivy.AcceptChallenge(game_id=old.challenge_id)).state == ACCEPTED
    assert (await told_of(dee, ACCEPTED)).game_id == old.challenge_id
    rematch = await ivy.Rematch(game_id=old.rematched_game_id)
    assert {seat.player_id for seat in rematch.seats} == {"gus", "ivy"}
    for player in (gus, ivy):
        match = await player.AddEntropy(game_id=old.starting_game_id, entropy=player.id.encode())
    assert (await ivy.GetGame(game_id=match.game_id)).phase == Phase.PHASE_PLAYING


async def test_the_guest_stays_linked_and_the_replay_verifies(old, tmp_path):
    if old.has_lapsed:
        pytest.skip("a guest's token and a result last ten years at most")
    token = old.linked_guest["renewal_token"]
    with refused("TOKEN_REVOKED"):
        await old.server.RenewGuest(renewal_token=token)
    with refused("ALREADY_LINKED"):
        await old.people["cai"].LinkGuest(guest_token=token)
    assert (await old.people["joe"].LinkGuest(guest_token=token)).guest_id == old.linked_guest["player_id"]
    export = await old.people["ana"].ExportGame(result_id=old.replay_result_id)
    (tmp_path / "game.json").write_text(MessageToJson(export))
    assert verify(tmp_path / "game.json").exit_code == 0


async def test_a_result_left_in_the_outbox_reaches_the_feed(old):
    async def is_there():
        return old.unrelayed_game_id in [one.game_id for one in await whole_feed(old.people["arcade"])]

    assert await eventually(is_there)


async def test_the_platform_hears_what_it_missed(release, redis, start_server):
    async with serving_platform() as platform:
        old = await load(release, redis, start_server, **platform.webhook_settings)
        await old.people["admin"].ResendWebhooks(all=True)  # unless its next attempt has come already

        def heard(webhook_type):
            return {one.id: one for one in platform.heard if one.type == webhook_type}

        await until(lambda: old.failed_webhook["id"] in heard("game.finished"))
        assert heard("game.finished")[old.failed_webhook["id"]].body.decode() == old.failed_webhook["body"]
        await until(
            lambda: old.open_question_id in [one["questionId"] for one in platform.data_of("request.lapsed")]
        )
