"""A replica of release 1 beside one of today's, on one Redis."""

import asyncio
import json
from itertools import cycle

import grpc
import pytest
from google.protobuf.json_format import MessageToJson

from charkoni.v1.game_pb2 import EndReason, Phase
from charkoni_server.features.results.relay import Relay
from charkoni_server.games.model import formats, vocabulary
from tests.compatibility.loading import verify
from tests.compatibility.release_one import ReleaseOne
from tests.compatibility.scene import step
from tests.support.api import ME, OPEN, eventually, refused, seconds
from tests.support.outages import MIDGAME, until
from tests.support.results import feed_of, whole_feed

pytestmark = pytest.mark.long
SHORT = {"max_throws": "16"}
RATED = {"rated": True}
HALF_WAY = 10  # versions
GONE = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED)
VOCABULARY = """
import json
from charkoni_engine import game_types
from charkoni_engine.bots import BUILT_IN_BOTS

def values(option):
    if isinstance(option.default, bool):
        return None
    return option.choices or (option.minimum, option.maximum)

games = {kind.name: {option.name: values(option) for option in kind.options} for kind in game_types()}
print(json.dumps([games, sorted(BUILT_IN_BOTS)]))
"""


@pytest.fixture(scope="module")
def release_1(tmp_path_factory):
    return ReleaseOne(tmp_path_factory.mktemp("release-1"))


@pytest.fixture
def settings(settings, redis):
    return settings | {"redis_url": redis.url, "match_pace": 0}


@pytest.fixture
async def old(release_1, start_replica, connect, redis):
    """Serving, and beating the pulse by which a new replica knows of it."""
    replica = start_replica(variables=release_1.variables)
    api = connect(replica.address)
    api.replica = replica
    await until(lambda: redis.client.keys("*:pulse"))
    return api


class Table:
    """One game and its people, whose calls go to each of the replicas in turn."""

    def __init__(self, game_id, people=()):
        self.game_id = game_id
        self.people = {person.id: person for person in people}

    async def play(self, replicas, until_version=10**9):
        for replica in cycle(replicas):
            try:
                game = await replica.caller().GetGame(game_id=self.game_id)
                if game.phase == Phase.PHASE_FINISHED or game.version >= until_version:
                    return
                if person := self.people.get(game.seats[game.state.seat].player_id):
                    await step(person.via(replica), game)
                else:
                    await asyncio.sleep(0.02)
            except grpc.aio.AioRpcError as error:
                if not (replica.is_stopping and error.code() in GONE):
                    raise


async def begin_games(replica):
    """Rated games of each kind, and games that the server plays by itself: with bots, and by timeouts."""
    platform, tables = replica.caller("service", player_id="platform"), []
    for game_type in vocabulary.OPTIONS:
        people = replica.caller(), replica.caller()
        game = await platform.new_game(*people, game_type=game_type, rules=SHORT, options=RATED)
        tables.append(Table(game.game_id, people))
    host = replica.caller()
    game = await host.new_game(ME, "easy", rules=SHORT)
    tables.append(Table(game.game_id, [host]))
    game = await host.new_game("easy", "medium", rules=SHORT, options={"pace": seconds(0.08)})
    tables.append(Table(game.game_id))
    clock = {"turn_timeout": seconds(0.1), "max_timeouts": 100}
    game = await host.new_game(rules=SHORT, options=clock)
    return [*tables, Table(game.game_id)]


async def begin_meetings(replica):
    """A room, a ticket and a party. Gives a function that completes them through another replica."""
    host, waiter, leader = (replica.caller() for _ in range(3))
    room = await host.new_game(ME, OPEN, rules=SHORT, options=RATED)
    duel = {"game_type": "parchis", "seat_count": 2, "rules": SHORT, "pool": waiter.id}
    await waiter.CreateTicket(**duel)
    party = await leader.CreateTicket(game_type="ludo", seat_count=2, party_size=2, rules=SHORT)

    async def matched(other, *people, ticket):
        updates = [one.ticket async for one in people[1].WatchTicket(ticket_id=ticket.ticket_id)]
        for person in people:
            await person.via(other).AddEntropy(game_id=updates[-1].game_id, entropy=person.id.encode())
        return Table(updates[-1].game_id, people)

    async def complete(other):
        guest, rival, friend = (other.caller() for _ in range(3))
        await guest.JoinRoom(invite_code=room.invite_code)
        await guest.SetReady(game_id=room.game_id)
        await host.via(other).StartGame(game_id=room.game_id)
        return [
            Table(room.game_id, [host, guest]),
            await matched(other, waiter, rival, ticket=await rival.CreateTicket(**duel)),
            await matched(other, leader, friend, ticket=await friend.JoinParty(party_code=party.party_code)),
        ]

    return complete


async def play_all(tables, *replicas, **limits):
    await asyncio.gather(*(table.play(replicas, **limits) for table in tables))


def stored_format(redis, game_id):
    [key] = redis.client.keys(f"*:g:{game_id}")
    return int(redis.client.hget(key, "format"))


def complaints(log):
    lines = [json.loads(line) for line in log.splitlines() if line.startswith("{")]
    assert any(line["level"].lower() == "info" for line in lines)
    return [line for line in lines if line["level"].lower() == "error"]


async def test_all_that_was_begun_on_either_release_finishes_with_one_result(
    old, start_server, redis, release_1, tmp_path
):
    old.is_stopping = False
    early, complete_on_new = await begin_games(old), await begin_meetings(old)
    complete_afterwards = await begin_meetings(old)
    await play_all(early, old, until_version=3)

    new = await start_server()
    new.is_stopping = False
    early += await begin_games(new) + await complete_on_new(new) + await (await begin_meetings(new))(old)
    await play_all(early, old, new)
    late = await begin_games(old) + await begin_games(new)
    await play_all(late, new, old, until_version=HALF_WAY)

    old.is_stopping = True
    _, exit_code = await asyncio.gather(play_all(late, old, new), asyncio.to_thread(old.replica.stop))
    last = await complete_afterwards(new)
    await play_all(last, new)

    tables, admin = early + late + last, new.caller("admin", "player")
    await feed_of(admin, len(tables))
    await until(lambda: not redis.client.keys("*{p*}:out*") and not redis.client.keys("*{p*}:due"))
    results = await whole_feed(admin)
    assert sorted(result.game_id for result in results) == sorted(table.game_id for table in tables)
    assert {result.end_reason for result in results} == {EndReason.END_REASON_TRUNCATED}
    assert (exit_code, complaints(old.replica.log), redis.client.keys("*damaged")) == (0, [], [])
    rated_count = 0
    for table in tables:
        export = await admin.ExportGame(game_id=table.game_id)
        # A match made once release 1 has gone is a contest, whose budget and ties need later formats.
        assert (stored_format(redis, table.game_id), export.format_version) == (1, 1) or table in last
        (tmp_path / "game.json").write_text(MessageToJson(export))
        assert verify(tmp_path / "game.json").exit_code == 0
        [result] = [result for result in results if result.game_id == table.game_id]
        assert len(result.rating_changes) == (2 if export.game.options.rated else 0)
        for change in result.rating_changes:
            player_id = result.seats[change.seat].player_id
            rating = await admin.GetRating(game_type=result.game_type, player_id=player_id)
            assert (rating.game_count, rating.skill) == (1, change.after)
        rated_count += export.game.options.rated
    assert rated_count >= 2 * len(vocabulary.OPTIONS)  # only release 1 rates games this short
    (tmp_path / "game.json").write_text(MessageToJson(await admin.ExportGame(game_id=late[-1].game_id)))
    release_1.python("-m", "charkoni_cli", "verify", tmp_path / "game.json")


async def test_release_1_gets_no_hold_on_a_game_that_turns_to_a_later_format(
    old, start_server, redis, monkeypatch
):
    monkeypatch.setattr(Relay, "note_commit", lambda *_: None)
    monkeypatch.setattr(Relay, "sweep", lambda _: asyncio.sleep(0))
    new = await start_server()
    ana = new.caller()
    game = await ana.new_game(rules=SHORT, steps=MIDGAME)
    watch = ana.via(old).updates(game.game_id)
    await anext(watch)
    [key] = redis.client.keys(f"*:g:{game.game_id}")
    redis.client.hset(key, "era", 1)  # as after a restore

    rolling = asyncio.ensure_future(ana.step(game))
    with refused("STORED_BY_NEWER_RELEASE"):
        await anext(watch)
    for seat in range(2):
        at = await ana.AddEntropy(game_id=game.game_id, seat=seat, entropy=b"fresh")
    at = await rolling
    with refused("STORED_BY_NEWER_RELEASE"):
        await ana.via(old).step(at)  # from its memory of the game, it would throw with the lost seed
    [due] = redis.client.keys("*{p*}:due")
    a_century_on_ms = (game.create_time.seconds + 100 * 365 * 86400) * 1000
    assert redis.client.zscore(due, game.game_id) > a_century_on_ms  # so its sweep never takes the lease

    await ana.play_out(at)
    plain = await ana.play_out(await ana.new_game(rules=SHORT))
    admin = old.caller("admin")
    await feed_of(admin, 1)
    assert [result.game_id for result in await whole_feed(admin)] == [plain.game_id]
    assert (await ana.GetResult(game_id=game.game_id)).reseed_count == 1
    assert redis.client.keys("*damaged") == []


async def test_release_1_leaves_a_game_with_an_expert_alone(old, start_server, redis):
    new = await start_server()
    ana = new.caller()
    game = await ana.new_game(ME, "expert", rules=SHORT, steps=MIDGAME)
    assert stored_format(redis, game.game_id) == 2
    with refused("STORED_BY_NEWER_RELEASE"):
        await ana.via(old).GetGame(game_id=game.game_id)
    await Table(game.game_id, [ana]).play([new])
    assert redis.client.keys("*damaged") == []


async def test_an_option_that_release_1_lacks_keeps_from_it_only_the_games_that_use_it(
    old, start_server, redis, release_1, tmp_path, later_option
):
    new = await start_server()
    ana, ben = new.caller(), old.caller()
    game = await ana.new_game(rules=SHORT)
    assert game.rules[later_option] == "false"
    await ana.via(old).play_out(game)
    assert (await ana.GetGame(game_id=game.game_id)).rules == game.rules
    assert (await ana.GetResult(game_id=game.game_id)).rules == game.rules
    (tmp_path / "game.json").write_text(MessageToJson(await ana.ExportGame(game_id=game.game_id)))
    release_1.python("-m", "charkoni_cli", "verify", tmp_path / "game.json")

    async def game_id_of(player, ticket):
        return (await player.GetTicket(ticket_id=ticket.ticket_id)).game_id

    duel = {"game_type": "parchis", "seat_count": 2}
    ticket = await ana.CreateTicket(**duel)
    assert ticket.rules[later_option] == (await ana.GetTicket()).rules[later_option] == "false"
    await ben.CreateTicket(**duel)
    assert await ben.GetGame(game_id=await eventually(lambda: game_id_of(ana, ticket)))

    using = {later_option: "true"}
    game = await ana.new_game(rules=using)
    assert stored_format(redis, game.game_id) == formats.LATEST
    with refused("STORED_BY_NEWER_RELEASE"):
        await ana.via(old).GetGame(game_id=game.game_id)
    ticket, _ = [await player.via(new).CreateTicket(**duel, rules=using) for player in (ana, ben)]
    matched = await ana.GetGame(game_id=await eventually(lambda: game_id_of(ana, ticket)))
    assert matched.rules[later_option] == "true"


def test_the_list_of_what_release_1_knows_is_its_own(release_1):
    def ends(values):
        if values is vocabulary.SWITCH:
            return None
        return [values[0], values[-1]] if isinstance(values, range) else list(values)

    listed = {
        game: {name: ends(values) for name, values in options.items()}
        for game, options in vocabulary.OPTIONS.items()
    }
    assert json.loads(release_1.python("-c", VOCABULARY)) == [listed, sorted(vocabulary.BOTS)]


async def test_release_1s_terminal_plays_and_verifies_its_five_games(release_1, start_server, tmp_path):
    server = await start_server()

    def play(game, way):
        flags = f"{way} --seats me,random --auto-roll --rule max_throws=30 --server {server.address}"
        arguments = "-m", "charkoni_cli", "play", game, *flags.split()
        return release_1.python(*arguments, typed="1\n" * 200, CHARKONI_HOME=str(tmp_path / game))

    ways = cycle(["--pace 0", "--match --bots-after 0"])
    plays = [asyncio.to_thread(play, game, next(ways)) for game in vocabulary.OPTIONS]
    for printed in await asyncio.gather(*plays, return_exceptions=True):
        # A match that is cut short can end level, which is a placing that needs the later format.
        is_level_match = "Looking for a table" in str(printed) and "format_version is 3" in str(printed)
        assert is_level_match or (isinstance(printed, str) and "gives 30 throws" in printed), printed
