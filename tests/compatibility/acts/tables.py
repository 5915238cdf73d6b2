"""Games of the shapes that release 1 lacked. They are short, to keep the fixtures small."""

from tests.compatibility.scene import HOUR, SHORT, to_the_end
from tests.matchmaking.queueing import game_of
from tests.support.api import seconds
from tests.support.results import expire


async def fill(scene):
    await _in_play(scene)
    await _ended_early(scene)
    await _matched(scene)
    await _reseeded(scene)
    await _outlived_by_its_replay(scene)
    scene.ask("ana", "GetPlayerTotals")


async def _in_play(scene):
    ana, dee = scene.people["ana"], scene.people["dee"]
    short = {"game_type": "ludo", "rules": SHORT, "ending": "TRUNCATED"}
    await scene.game("six-seats-playing", ana, "easy", dee, "random", "medium", "easy", **short)
    await scene.game("expert-playing", ana, "expert", **short)
    await scene.game("budget-playing", ana, dee, options={"time_budget": seconds(HOUR)}, **short)
    await scene.game(
        "timed-playing", ana, dee, preset="timed", **short | {"rules": SHORT | {"seconds": str(HOUR)}}
    )
    leaver = scene.server.caller()
    game = await scene.people["platform"].new_game(ana, dee, leaver, game_type="ludo", rules=SHORT)
    await leaver.Resign(game_id=game.game_id)
    await scene.keep("resigned-playing", game.game_id, "TRUNCATED")
    for name in ("six-seats", "expert", "resigned"):  # a load may set the others' clocks afresh
        scene.ask("ana", "GetGame", game_id=scene.games[f"{name}-playing"])


async def _ended_early(scene):
    ana, dee, platform = (scene.people[name] for name in ("ana", "dee", "platform"))
    resigned = await platform.new_game(ana, dee, game_type="ludo")
    await dee.Resign(game_id=resigned.game_id)
    timed = await platform.new_game(ana, dee, game_type="ludo", preset="timed", rules={"seconds": "1"})
    for name, game, ending in (("resigned", resigned, "RESIGNED"), ("timed", timed, "TIME_UP")):
        await ana.finished(game.game_id)
        await scene.keep(f"{name}-finished", game.game_id, ending)
        scene.ask("ana", "GetGame", game_id=game.game_id)
        scene.ask("ana", "GetResult", lapses=True, game_id=game.game_id)


async def _matched(scene):
    pair = scene.people["fay"], scene.people["gus"]
    for player in pair:
        ticket = await player.CreateTicket(game_type="parcheesi", seat_count=2)
    game = await game_of(pair[1], ticket)
    for player in pair:
        await player.AddEntropy(game_id=game.game_id, entropy=player.id.encode())
    await pair[1].Resign(game_id=game.game_id)
    await scene.keep("matched-finished", game.game_id, "RESIGNED")
    scene.ask("gus", "GetResult", lapses=True, game_id=game.game_id)
    scene.ask("gus", "GetTicket", lapses=True, ticket_id=ticket.ticket_id)


async def _reseeded(scene):
    ana, parts = scene.people["ana"], scene.server.parts
    game_id = await scene.game(
        "reseeded-finished", ana, scene.people["dee"], game_type="ludo", rules=SHORT, ending="TRUNCATED"
    )
    await parts.store.call("HSET", parts.journal.keys(game_id)[0], "era", 1)  # as after a restore
    parts.games._recent.pop(game_id)
    await scene.keep("reseeded-finished", game_id, "TRUNCATED", to_the_end)
    assert (await ana.GetGame(game_id=game_id)).reseeds


async def _outlived_by_its_replay(scene):
    ana = scene.people["ana"]
    game = await ana.play_out(await ana.new_game(game_type="ludo", rules={"max_throws": "12"}))
    result_id = scene.facts["replay_result_id"] = (await ana.GetResult(game_id=game.game_id)).result_id
    await scene.settle()
    await expire(scene.server, game.game_id)
    scene.ask("ana", "ExportGame", lapses=True, result_id=result_id)
