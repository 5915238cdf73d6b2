"""A club's ladder, with a frozen season and a running one that has a game in play."""

from datetime import UTC, datetime

from tests.compatibility.scene import HOUR, in_a_century
from tests.support.api import eventually, seconds
from tests.support.results import ranked_game

CLUB = {"ladder_id": "club"}


async def fill(scene):
    admin, platform, dee, eli = (scene.people[name] for name in ("admin", "platform", "dee", "eli"))
    on_the_ladder = {"game_type": "mensch", "options": CLUB}
    ladder = {
        "display_name": "Stammtisch",
        "game_type": "mensch",
        "entry": {"members_only": True, "member_ids": ["dee", "eli"]},
        "counting": {"daily_meetings": 5},
        "schedule": _schedule(in_a_century()),
    }
    await admin.CreateLadder(ladder=CLUB | ladder, request_id="club")
    await ranked_game(scene.server, platform, dee, eli, **on_the_ladder)
    await _end_season(admin, scene.server.parts.clock)
    await ranked_game(scene.server, platform, eli, dee, **on_the_ladder)
    await admin.CorrectRating(**CLUB, player_id="dee", mu=20, request_id="correction")
    scene.facts["season_game_id"] = (await platform.new_game(dee, eli, **on_the_ladder)).game_id
    scene.ask("admin", "GetLadder", **CLUB)
    scene.ask("ana", "ListLadders", game_type="mensch")
    scene.ask("ana", "ListSeasons", **CLUB)
    for season in (1, 2):
        scene.ask("ana", "ListLeaderboard", season=season, **CLUB)


def _schedule(first_end_time):
    return {"months": 120, "first_end_time": first_end_time}


async def _end_season(admin, clock):
    async def ends_soon():
        """An end that had passed before the server heard of it is put off by a whole season."""
        soon = datetime.fromtimestamp(clock.now_ms() / 1000 + 1, UTC)
        ladder = await admin.UpdateLadder(ladder=CLUB | {"schedule": _schedule(soon)})
        return ladder.season.end_time.ToDatetime(UTC) < soon + seconds(HOUR)

    async def is_frozen():
        return (await admin.ListLeaderboard(season=1, **CLUB)).season.frozen

    await eventually(ends_soon)
    await eventually(is_frozen)
    await admin.UpdateLadder(ladder=CLUB | {"schedule": _schedule(in_a_century())})
