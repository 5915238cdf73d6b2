"""Fills a server with every kind of stored data, and notes what it then answers. `acts` has more kinds.

A dump is loaded years later. Its keys' lives then start again, and games' clocks do not count the time
between, but dates stay. So each date is as far off as a setting allows, and `lapses` marks the answers
that depend on one. Where a constant bounds a date, an act lifts it and takes a century.
"""

from datetime import UTC, datetime

import grpc
from google.protobuf.json_format import MessageToDict

from charkoni_engine import game_types
from tests.support.api import ME, OPEN, eventually, refusal, seconds
from tests.support.outside_bot import dial_in

# The longest that the settings allow. What the server itself drops by date is checked until then.
LIFE_SECONDS = 10 * 365 * 86400
CENTURY_SECONDS = 10 * LIFE_SECONDS
HOUR = 3600
LIVES = (
    "finished_ttl",
    "result_ttl",
    "ticket_timeout",
    "ticket_ttl",
    "outside_bot_name_ttl",
    "guest_renewal_ttl",
)
SETTINGS = {"key_prefix": "charkoni:", **dict.fromkeys(LIVES, LIFE_SECONDS)}
# So that no clock runs out on a busy machine.
SETTINGS |= {"match_turn_timeout": HOUR, "match_start_wait": 600, "rematch_timeout": HOUR}
SCOPES = dict.fromkeys(("ana", "ben", "cai", "dee", "eli", "fay", "gus", "ivy", "joe"), "player")
SCOPES |= {"platform": "service", "arcade": "service", "robot": "bot", "admin": "admin"}
SHORT = {"max_throws": "60"}  # which outlasts MID_GAME
MID_GAME = 45  # versions: past the first log entry that keeps a state


def cast(server):
    return {name: server.caller(scope, name=name.title(), player_id=name) for name, scope in SCOPES.items()}


def in_a_century():
    return datetime.now(UTC) + seconds(CENTURY_SECONDS)


def as_json(message):
    return MessageToDict(message, preserving_proto_field_name=True)


def step(player, at):
    """Roll, or move as far as possible: always taking the first action can circle for ever."""
    request = {"game_id": at.game_id, "version": at.version}
    if at.version < MID_GAME:  # a receipt for every step would swell the dump
        request["request_id"] = f"step-{at.version}"
    if not at.state.actions:
        return player.Roll(**request)
    return player.Move(action_id=max(at.state.actions, key=lambda action: action.to_step).id, **request)


def to_mid_game(update):
    return update.version >= MID_GAME


def to_the_end(update):
    return False


async def play_on(people, game_id, is_reached=to_the_end):
    """Play the people's seats until the test passes on one of their turns, or the game ends."""
    seats = (await people["ana"].GetGame(game_id=game_id)).seats
    async for update in people["ana"].updates(game_id):
        if update.state.expected and (player := people.get(seats[update.state.seat].player_id)):
            if is_reached(update):
                return
            try:
                await step(player, update)
            except grpc.aio.AioRpcError as error:
                if refusal(error).reason != "STALE_VERSION":  # as when a clock is set afresh after a load
                    raise


class Scene:
    def __init__(self, server, platform):
        self.server = server
        self.platform = platform  # serves the hook, and takes the webhooks
        self.people = cast(server)
        self.games = {}  # name to id
        self.endings = {}  # name to the reason for which the game has ended, or will
        self.facts = {"games": self.games, "endings": self.endings}
        self._questions = []

    def ask(self, who, method, lapses=False, **request):
        self._questions.append({"who": who, "method": method, "request": request, "lapses": lapses})

    async def answers(self):
        await self.settle()
        for one in self._questions:
            one["answer"] = as_json(await getattr(self.people[one["who"]], one["method"])(**one["request"]))
            assert one["answer"], f"any later answer would pass for an empty one: {one}"
        return self._questions

    async def settle(self):
        """Wait until every game that has ended has its result recorded."""

        async def is_relayed():
            return not await self._outboxes()

        await eventually(is_relayed)

    async def _outboxes(self):
        return await self.server.parts.store.call("KEYS", "*{p*}:out*")

    async def fill(self):
        for game_type in game_types():
            await self._games_of(game_type)
        await self._company()
        await self._waiting()
        self.ask("platform", "ListResults", lapses=True, page_size=4)
        self.ask("ana", "ListPlayerResults", lapses=True, player_id="ana")
        self.ask("ben", "ListGames", lapses=True, page_size=100)

    async def game(self, name, *seats, ending="COMPLETED", is_reached=to_mid_game, **fields):
        game = await self.people["platform"].new_game(*seats, request_id=name, **fields)
        await self.keep(name, game.game_id, ending, is_reached)
        return game.game_id

    async def keep(self, name, game_id, ending, is_reached=to_mid_game):
        """Play a game so far, and have it exported. Later releases play it to its end."""
        self.games[name], self.endings[name] = game_id, f"END_REASON_{ending}"
        await play_on(self.people, game_id, is_reached)

    async def _games_of(self, game_type):
        ana, ben, kind = self.people["ana"], self.people["ben"], game_type.name
        playing = await self.game(f"{kind}-playing", ana, ben, game_type=kind, metadata={"table": "número 7"})
        finished = await self.game(
            f"{kind}-finished", ana, ben, game_type=kind, options={"rated": True}, is_reached=to_the_end
        )
        for game_id in (playing, finished):
            self.ask("ana", "GetGame", game_id=game_id)
            cursor = (await ana.log(game_id))[30].cursor
            self.ask("ana", "ListEvents", game_id=game_id, page_size=4, page_token=cursor)
        self.ask("ana", "GetResult", lapses=True, game_id=finished)
        self.ask("ana", "GetRating", game_type=kind, player_id="ben")
        self.ask("ana", "ListLeaderboard", game_type=kind)

    async def _company(self):
        ana, ben = self.people["ana"], self.people["ben"]
        await self.game(
            "clock-playing", ana, "easy", options={"turn_timeout": seconds(3600)}, rules={"barriers": "false"}
        )
        game_id = self.games["ludo-playing"]
        await ana.SendMessage(game_id=game_id, text="¡Suerte! 🎲")
        await ben.SendMessage(game_id=game_id, text="Mensch ärgere dich nicht")
        await ben.MutePlayer(game_id=game_id, player_id="ana")
        for who in ("ana", "ben"):
            self.ask(who, "ListMessages", game_id=game_id)
        robot = await dial_in(self.people["robot"], "steady")
        await robot.leave()
        self.facts["bot_player_id"] = robot.bot.player_id
        self.facts["guest"] = as_json(await self.server.CreateGuest(display_name="Zoë"))

    async def _waiting(self):
        ana, ben, cai = (self.people[name] for name in ("ana", "ben", "cai"))
        room = await ana.new_game(ME, OPEN, options={"visibility": "VISIBILITY_PUBLIC"})
        self.facts["room"] = {"game_id": room.game_id, "invite_code": room.invite_code}
        self.ask("ben", "LookUpRoom", invite_code=room.invite_code)
        self.ask("ben", "ListRooms")
        queued = await cai.CreateTicket(game_type="ludo", seat_count=2)
        party = await ben.CreateTicket(game_type="parchis", seat_count=4, party_size=2)
        self.facts |= {"queued_ticket_id": queued.ticket_id, "party_code": party.party_code}

    async def leave_a_result_in_the_outbox(self):
        """Stops the server's background work, so this comes last."""
        await self.server.parts.background.close()
        self.server.parts.background.spawn = lambda work: work.close()  # or the last commit starts a relay
        people = self.server.caller(), self.server.caller()  # whose result changes none of the answers
        game = await self.people["arcade"].new_game(*people, game_type="ludo")
        self.facts["unrelayed_game_id"] = game.game_id
        while game.state.expected:
            game = await step(people[game.state.seat], game)
        assert await self._outboxes()
