import asyncio

import pytest

from charkoni_server.features.results.ladders import judge
from charkoni_server.features.skills import Table
from tests.ladders.playing import QUICK, RATED, given_up, in_a_room, matched, new_ladder, paired, verdict
from tests.matchmaking.queueing import game_of
from tests.support.api import ME, OPEN, Api, refused
from tests.support.outside_bot import playing
from tests.tournaments.events import new_event

FRIENDLY = {"allow_chosen_opponents": True}


async def test_a_room_says_from_the_first_that_it_does_not_count_and_a_gift_in_it_is_worthless(
    server, ana, ben
):
    public = {**RATED, "visibility": "VISIBILITY_PUBLIC"}
    assert verdict(await ana.new_game(ME, OPEN, options=public)) == "CHOSEN_OPPONENTS"
    assert verdict(await ana.new_game(ME, OPEN, options=public, rules={"max_throws": "1"})) == "NO_LADDER"
    game = await in_a_room(ana, ben)
    result = await given_up(game, ben)
    assert verdict(game) == verdict(result) == verdict(await ana.Rematch(game_id=game.game_id))
    assert result.contest
    assert not result.rating_changes
    assert not (await ana.ListLeaderboard(game_type="parchis")).ratings


async def test_a_default_ladder_takes_default_rules_with_or_without_teams_whoever_starts(server):
    service, four = server.caller("service"), [server.caller() for _ in range(4)]

    async def under(game_type, **rules):
        return verdict(await service.new_game(*four, game_type=game_type, rules=rules, options=RATED))

    assert (
        await under("ludo", teams="on") == await under("ludo", first_seat="2", opening_throw="on") == "ludo"
    )
    assert await under("pachisi") == await under("pachisi", teams="off") == "pachisi"
    assert await under("ludo", pieces="2") == "NO_LADDER"
    await new_ladder(server, "Pairs", "Ludo", rules={"Pieces": " 2", "teams": "yes"})
    assert await under("ludo", pieces="2", teams="on") == "pairs"
    assert await under("ludo", pieces="2") == "NO_LADDER"


async def test_what_no_ladder_can_relax_has_its_reason(server, ana, ben):
    service = server.caller("service")
    await new_ladder(server, "friendly", counting=FRIENDLY)
    assert verdict(await service.new_game(ana, ben, options=RATED, dice_seed=b"1")) == "CHOSEN_START"
    assert verdict(await service.new_game(ana, ana, options=RATED)) == "SHARED_SEATS"
    assert verdict(await ana.new_game(ME, "easy", options=RATED)) == "NO_OPPONENT"
    assert not (await ana.new_game(ME, "easy")).unrated_reason
    async with playing(server.caller("bot"), "hunter"):
        assert verdict(await ana.new_game(ME, "hunter", options=RATED)) == "CHOSEN_BOT"


async def test_a_service_counts_without_limit_where_it_seats_everybody(server, ana, ben):
    service = server.caller("service")
    for _ in range(4):
        game = await service.new_game(ana, ben, options=RATED)
        assert verdict(game) == "parchis"
    await given_up(game, ben)
    assert verdict(await service.Rematch(game_id=game.game_id)) == "parchis"
    assert verdict(await service.new_game(ana, OPEN, options=RATED)) == "CHOSEN_OPPONENTS"


async def test_only_the_open_queue_and_an_operators_pools_count(start_server):
    server = await start_server(**QUICK, pools="eu")
    await new_ladder(server, "masters", entry={"pools": [" Masters"]})
    for pool, expected in {
        "": "parchis",
        "EU": "parchis",
        "ours": "CHOSEN_OPPONENTS",
        "masters": "masters",
    }.items():
        assert verdict(await matched(server.caller(), server.caller(), pool=pool)) == expected


async def test_a_ticket_that_names_its_opponent_as_the_filling_bot_does_not_count(start_server):
    server = await start_server(**QUICK)
    async with playing(server.caller("bot"), "patsy"):
        game = await matched(server.caller(), seat_count=2, bot="patsy", bot_fill_wait={})
    assert verdict(game) == "CHOSEN_OPPONENTS"


async def test_a_party_counts_as_partners_and_as_opponents_only_where_a_ladder_allows_it(start_server):
    server = await start_server(**QUICK)

    async def party_game(**fields):
        leader, friend, *others = (server.caller() for _ in range(4))
        fields = {"game_type": "ludo", "seat_count": 4, **fields}
        ticket = await leader.CreateTicket(party_size=2, **fields)
        await friend.JoinParty(party_code=ticket.party_code)
        await asyncio.gather(*(other.CreateTicket(**fields) for other in others))
        return verdict(await game_of(leader, ticket))

    assert await party_game(rules={"teams": "on"}) == "ludo"
    assert await party_game() == "PARTY_OPPONENTS"
    await new_ladder(server, "family", "ludo", counting={"allow_party_opponents": True})
    assert await party_game() == "family"


@pytest.mark.cluster
async def test_two_opponents_count_three_times_a_day_whoever_else_sits_down(start_server, monkeypatch):
    server = await start_server(**QUICK)
    ana, ben = server.caller(), server.caller()
    verdicts = []
    for others in ([], [server.caller()], [server.caller()], [], [server.caller()]):
        game = await matched(ana, ben, *others)
        verdicts.append(verdict(game))
        assert verdict(await given_up(game, ben, *others)) == verdict(game)
    assert verdicts == ["parchis"] * 3 + ["MET_TOO_OFTEN"] * 2
    assert (await ana.GetRating(game_type="parchis")).win_count == 3
    assert verdict(await paired(server, 0, ana, ben)) == "MET_TOO_OFTEN"
    assert verdict(await paired(server, 1, ana, server.caller())) == "parchis"
    monkeypatch.setattr(judge, "DAY_MS", 1)
    assert verdict(await paired(server, 2, ana, ben)) == "parchis"


@pytest.mark.cluster
@pytest.mark.parametrize(
    ("address", "counted"), [("8.8.4.4", 3), ("2a00:1:2:{}::1", 3), ("8.8.4.{}", 4), ("10.0.0.7", 4)]
)
async def test_new_guests_from_one_public_address_are_one_opponent(start_server, address, counted):
    server = await start_server(**QUICK, trusted_proxies="127.0.0.0/8")
    ana, verdicts = server.caller(), []
    for number in range(4):
        token = (await server.CreateGuest()).token
        guest = Api(server.channel, token=token, forwarded_for=address.format(number))
        await guest.CreateTicket(game_type="parchis", seat_count=2)
        ticket = await ana.CreateTicket(game_type="parchis", seat_count=2)
        game = await game_of(ana, ticket)
        await ana.AddEntropy(game_id=game.game_id, entropy=b"here")  # or her next ticket is held back
        verdicts.append(verdict(game))
    assert verdicts == ["parchis"] * counted + ["MET_TOO_OFTEN"] * (4 - counted)


async def test_a_tournament_is_seeded_by_its_ladder_and_keeps_the_daily_limit(server, ana, ben):
    await new_ladder(server, "cup", rules={"max_throws": "500"}, counting={"daily_meetings": 1})
    await server.caller("admin").CorrectRating(ladder_id="cup", player_id=ben.id, mu=40)
    verdicts = []
    for _ in range(2):
        event = await new_event(server, rules={"max_throws": "500"}, options=RATED)
        for player in (ana, ben):
            await event.enter(player)
        await event.StartTournament()
        [[table]] = await event.play_out()
        verdicts.append(verdict(await ana.GetResult(game_id=table.game_id)))
        seeded = sorted(await event.standings(), key=lambda one: one.standing.seed)
        assert [one.players[0].player_id for one in seeded] == [ben.id, ana.id]
    assert verdicts == ["cup", "MET_TOO_OFTEN"]


@pytest.mark.cluster
async def test_of_games_that_start_at_once_on_two_replicas_three_count(server, start_server, ana, ben):
    replicas = server, await start_server()
    starts = (paired(replica, number, ana, ben) for number in range(6) for replica in replicas)
    games = {game.game_id: verdict(game) for game in await asyncio.gather(*starts)}
    assert sorted(games.values()) == ["MET_TOO_OFTEN"] * 3 + ["parchis"] * 3


async def test_a_ladder_can_count_rooms_and_change_or_lift_the_daily_limit(server, ana, ben):
    await new_ladder(server, "friendly", counting={**FRIENDLY, "daily_meetings": 1})
    assert verdict(await given_up(await in_a_room(ana, ben), ben)) == "friendly"
    room = await ana.new_game(ME, OPEN, options=RATED)
    assert verdict(room) == "friendly"
    assert verdict(await ben.JoinRoom(game_id=room.game_id)) == "MET_TOO_OFTEN"
    assert verdict(await ben.LeaveRoom(game_id=room.game_id)) == "friendly"
    await server.caller("admin").UpdateLadder(
        ladder={"ladder_id": "friendly", "counting": {"unlimited_meetings": True}},
        update_mask={"paths": ["counting.unlimited_meetings"]},
    )
    assert verdict(await in_a_room(ana, ben)) == "friendly"
    assert (await ana.GetRating(game_type="parchis")).game_count == 0


async def test_a_game_goes_to_the_narrowest_ladder_that_admits_it_or_to_the_one_named(server, ana, ben):
    service, stranger = server.caller("service"), server.caller()
    await new_ladder(server, "club", entry={"members_only": True, "member_ids": [ana.id, ben.id]})
    await new_ladder(server, "signed-in", entry={"no_guests": True}, seat_counts=[2])
    await server.caller("admin").CorrectRating(ladder_id="club", player_id=ana.id, mu=40)

    async def on(ladder_id, *seats):
        return verdict(await service.new_game(*seats, options={**RATED, "ladder_id": ladder_id}))

    async def skill_beside(other):
        table = Table("parchis", 2, {}, [ana.id, other.id])
        return (await server.features.results.ratings.skills_for(table))[0].mu

    assert (await on("", ana, ben), await skill_beside(ben)) == ("club", 40)
    assert (await on("", ana, stranger), await skill_beside(stranger)) == ("signed-in", 25)
    assert await on("", ana, {"player_id": "guest:1"}) == await on("", ana, ben, stranger) == "parchis"
    assert await on("Parchís", ana, ben) == "parchis"
    assert await on("club", ana, stranger) == "NOT_ADMITTED"
    with refused("LADDER_NOT_FOUND"):
        await on("clubs", ana, ben)


async def test_a_game_in_play_still_counts_after_its_ladder_closes_or_its_opponent_is_erased(
    server, ana, ben
):
    admin, service = server.caller("admin"), server.caller("service")
    game, aborted = [await service.new_game(ana, ben, options=RATED) for _ in range(2)]
    await admin.UpdateLadder(ladder={"ladder_id": "parchis", "closed": True})
    assert verdict(await service.new_game(ana, server.caller(), options=RATED)) == "NO_LADDER"
    await admin.AbortGame(game_id=aborted.game_id)
    assert verdict(await ana.GetResult(game_id=aborted.game_id)) == "NOT_PLAYED_OUT"
    await admin.ErasePlayer(player_id=ben.id)
    assert verdict(await ana.GetResult(game_id=game.game_id)) == "parchis"
    assert [row.player_id for row in (await ana.ListLeaderboard(game_type="parchis")).ratings] == [ana.id]
