from functools import partial

import pytest

from charkoni.v1.player_pb2 import InboxItem, NextRound
from charkoni_client import AsyncClient
from charkoni_server.features.players import inboxes
from tests.matchmaking.queueing import DUEL
from tests.players.helpers import PENDING, challenge, news, next_item, told_of
from tests.support.api import ME, eventually, refused
from tests.support.results import end


def round_item(number):
    return InboxItem(item_id=f"round:{number}", next_round=NextRound(tournament_id="cup", round=number))


async def pass_turn(service, game):
    seat = game.state.seat
    return await service.step_until(game, lambda at: at.state.seat != seat)


@pytest.mark.cluster
async def test_a_stream_on_another_replica_says_when_it_is_the_players_turn(start_server, service, ana, ben):
    call = ben.via(await start_server()).WatchInbox()
    assert not (await call.read()).items
    game = await service.new_game(ana, ben, game_type="ludo", rules={"opening_throw": "false"})
    passed = await pass_turn(service, game)
    turn = (await next_item(call, "your_turn")).your_turn
    assert (turn.game_id, turn.game_type, turn.seat, turn.version) == (
        game.game_id,
        "ludo",
        1,
        passed.version,
    )


async def test_a_player_who_comes_back_gets_one_item_a_game_and_no_turn_that_is_over(service, ana, ben):
    at = await service.new_game(ana, ben, game_type="ludo", rules={"opening_throw": "false"})
    for waiting, other in [(ana, ben), (ben, ana), (ana, ben)]:
        [turn] = await eventually(partial(news, waiting, "your_turn"))
        assert turn.version == at.version and not await news(other, "your_turn")
        at = await pass_turn(service, at)


async def test_turns_that_are_played_in_time_write_nothing(start_server):
    server = await start_server(turn_notice_delay=60)
    ana = server.caller()
    await ana.play_out(await ana.new_game(ME, ME, rules={"max_throws": "10"}))
    assert (await ana.GetInbox()).cursor == "0"


async def test_a_match_and_a_rematch_reach_the_inbox_until_they_are_answered(server, ana, ben):
    call = ana.WatchInbox()
    ticket = await ana.CreateTicket(**DUEL)
    await ben.CreateTicket(**DUEL)
    found = (await next_item(call, "match_found")).match_found
    assert (found.ticket_id, found.game_type) == (ticket.ticket_id, "ludo")
    for player in (ana, ben):
        await player.AddEntropy(game_id=found.game_id, entropy=b"here")
    await end(server, found.game_id)
    room = await ben.Rematch(game_id=found.game_id)
    offer = (await next_item(call, "rematch_offered")).rematch_offered
    assert (offer.game_id, offer.previous_game_id, offer.player_id) == (room.game_id, found.game_id, ben.id)
    assert not await news(ben, "rematch_offered")
    await ana.DeclineRematch(game_id=found.game_id)
    assert not (await ana.GetInbox()).items


async def test_a_cursor_resumes_after_its_item_and_a_repeated_post_is_one_item(server, ana):
    for number in (1, 2, 1, 3):
        await server.features.inboxes.post(ana.id, round_item(number))
    items = (await ana.GetInbox()).items
    assert [item.next_round.round for item in items] == [1, 2, 3]
    resumed = await ana.WatchInbox(cursor=f" {items[0].cursor}\n").read()
    assert resumed.items == items[1:] and not resumed.has_gap


async def test_a_cursor_outlasts_the_loss_of_its_inbox(server, ana):
    await server.features.inboxes.post(ana.id, round_item(1))
    cursor = (await ana.GetInbox()).cursor
    await server.features.inboxes.erase(ana.id)
    await server.features.inboxes.post(ana.id, round_item(2))
    assert [one.round for one in await news(ana, "next_round", cursor)] == [2]


async def test_a_flood_of_one_kind_pushes_out_only_its_own_and_the_gap_is_told(server, ana, ben):
    await challenge(ben, ana)
    await told_of(ana, PENDING)
    cursor = (await ana.GetInbox()).cursor
    for number in range(inboxes.MAX_ITEMS + 4):
        await server.features.inboxes.post(ana.id, round_item(number))
    whole = await ana.GetInbox()
    assert len(whole.items) == inboxes.MAX_ITEMS and not whole.has_gap
    assert whole.items[0].HasField("challenge") and whole.items[1].next_round.round == 5
    assert (await ana.GetInbox(cursor=cursor)).has_gap
    assert not (await ana.GetInbox(cursor=whole.items[1].cursor)).has_gap
    async with AsyncClient(server.address, token=ana.token) as client:
        watched = await anext(client.watch_inbox(cursor=cursor))
    assert watched.has_gap and watched.items == whole.items[1:]


async def test_items_that_have_lapsed_take_no_room(server, ana):
    post = server.features.inboxes.post
    await post(ana.id, round_item(1))
    await post(ana.id, round_item(2), -1)
    await post(ana.id, round_item(3))
    assert [one.round for one in await news(ana, "next_round")] == [1, 3]


@pytest.mark.parametrize("cursor", ["17.09f3a2c4", "-1", "٣", "9" * 18, "9" * 50])
async def test_a_cursor_from_elsewhere_is_refused(ana, cursor):
    with refused("INVALID_CURSOR"):
        await ana.GetInbox(cursor=cursor)
