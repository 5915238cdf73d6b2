"""Today's code, given what each release left behind."""

import asyncio
import json
import re

import pytest
from google.protobuf.json_format import MessageToDict

from charkoni.v1.game_pb2 import EndReason, Phase
from charkoni_cli.verify.command import UNFINISHED
from tests.compatibility import RELEASES
from tests.compatibility.breaks import BREAKS, NEVER_SHOWN
from tests.compatibility.loading import FOLDERS, verify
from tests.compatibility.names import current_names
from tests.compatibility.scene import as_json, play_on, step
from tests.support.api import eventually, refused
from tests.support.outside_bot import dial_in

pytestmark = pytest.mark.long
BROKEN_NAMES = {name for names in BREAKS.values() for name in names}


@pytest.fixture(params=FOLDERS, ids=lambda folder: folder.name)
def release(request):
    return request.param


def as_known(now, then):
    """Cut an answer down to the fields that it had then, since a later release may add more."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {
            name: then[name] if name == "server_time" else as_known(now.get(name), then[name])
            for name in then
        }
    if isinstance(now, list) and len(now) == len(then):
        return list(map(as_known, now, then))
    return now


def test_the_first_release_left_games_of_all_five_kinds():
    exported = {path.stem for path in RELEASES.glob("1.0.0/exports/*.json")}
    assert exported >= {
        f"{name}-{stage}"
        for name in ("parchis", "pachisi", "pachar", "ludo", "mensch")
        for stage in ("playing", "finished")
    }


def names_of(release):
    return set((release / "names.txt").read_text().splitlines())


def test_no_public_name_has_gone(release):
    promised = names_of(release) - NEVER_SHOWN
    assert promised - current_names() == promised & BROKEN_NAMES


def test_a_break_lists_only_names_that_a_release_had():
    assert not BROKEN_NAMES.difference(*map(names_of, FOLDERS))


def test_each_break_has_its_upgrade_step_and_each_step_its_break():
    changelog = (RELEASES.parents[2] / "CHANGELOG.md").read_text()
    assert sorted(re.findall(r"^\| \*\*(.+?)\*\*.*\| \S.* \|$", changelog, re.MULTILINE)) == sorted(BREAKS)


def test_old_exports_still_verify(release):
    for path in (release / "exports").iterdir():
        outcome = verify(path)
        assert outcome.exit_code == (0 if path.stem.endswith("finished") else UNFINISHED), outcome.output


async def test_stored_data_reads_as_it_did(old):
    for one in old.answers:
        if not (one["lapses"] and old.has_lapsed):
            now = as_json(await getattr(old.people[one["who"]], one["method"])(**one["request"]))
            assert as_known(now, one["answer"]) == one["answer"], one["method"]


async def test_every_game_plays_on_to_an_export_that_verifies(old, release, tmp_path):
    ana, endings = old.people["ana"], getattr(old, "endings", {})

    async def clock_runs_again():
        game = await ana.GetGame(game_id=old.games["clock-playing"])
        return (
            game.state.deadline_time.seconds > game.server_time.seconds + 10
        )  # an outage leaves 5 s at least

    await eventually(clock_runs_again)
    await asyncio.gather(*(play_on(old.people, game_id) for game_id in old.games.values()))
    for name, game_id in old.games.items():
        export = await ana.ExportGame(game_id=game_id)
        assert EndReason.Name(export.game.end_reason) == endings.get(name, "END_REASON_COMPLETED"), name
        now, then = MessageToDict(export), json.loads((release / "exports" / f"{name}.json").read_bytes())
        steps = then.get("steps", [])
        assert as_known(now.get("steps", [])[: len(steps)], steps) == steps
        (tmp_path / "game.json").write_text(json.dumps(now))
        assert verify(tmp_path / "game.json").exit_code == 0


async def test_a_repeated_request_still_finds_its_first_answer(old):
    ana, ben, game_id = old.people["ana"], old.people["ben"], old.games["ludo-playing"]
    before = await ana.GetGame(game_id=game_id)
    again = await old.people["platform"].new_game(ana, ben, game_type="ludo", request_id="ludo-playing")
    assert again.game_id == game_id
    [asked, answered, *_] = [one for one in await ana.log(game_id) if one.state.expected]
    assert await step((ana, ben)[asked.state.seat], asked) == answered
    assert (await ana.GetGame(game_id=game_id)).cursor == before.cursor


async def test_the_room_can_be_joined_and_started(old):
    await old.people["ben"].JoinRoom(invite_code=old.room["invite_code"])
    await old.people["ben"].SetReady(game_id=old.room["game_id"])
    game = await old.people["ana"].StartGame(game_id=old.room["game_id"])
    assert game.phase in (Phase.PHASE_STARTING, Phase.PHASE_PLAYING)


async def test_tickets_guests_and_bot_names_still_hold(old):
    if old.has_lapsed:
        pytest.skip("these last ten years at most")
    party = await old.server.caller().JoinParty(party_code=old.party_code)
    assert party.players[0].player_id == "ben"
    await old.server.caller().CreateTicket(game_type="ludo", seat_count=2)
    updates = [one.ticket async for one in old.people["cai"].WatchTicket(ticket_id=old.queued_ticket_id)]
    assert (await old.people["cai"].GetGame(game_id=updates[-1].game_id)).game_type == "ludo"
    guest = await old.server.RenewGuest(renewal_token=old.guest["renewal_token"])
    assert guest.player_id == old.guest["player_id"]
    with refused("BOT_NAME_TAKEN"):
        await dial_in(old.server.caller("bot"), "steady")
    assert (await dial_in(old.people["robot"], "steady")).bot.player_id == old.bot_player_id
