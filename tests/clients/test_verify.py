import copy
import json
import subprocess
import sys
from pathlib import Path

import pytest
from google.protobuf import json_format
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from charkoni.v1.export_pb2 import GameExport
from charkoni.v1.game_pb2 import TAKEOVER_REASON_RESIGNED, Reseed
from charkoni_audit import replay
from charkoni_cli.verify import files
from charkoni_engine import game_types
from charkoni_server.games.model import draft
from tests.clients.helpers import charkoni
from tests.support.api import ME, refused, seconds
from tests.support.outages import MIDGAME
from tests.support.snapshots import forget_era

_played = {}


@pytest.fixture
def verify(tmp_path):
    def verify(content):
        if isinstance(content, GameExport):
            content = json_format.MessageToDict(content)
        file = tmp_path / "game.json"
        file.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return charkoni("verify", file)

    return verify


@pytest.fixture
async def export(ana):
    """A short game in which the first seat added entropy, and was the first to resign."""
    if not _played:
        rules = {"max_throws": "8"}
        game = await ana.new_game(*[ME] * 4, rules=rules, steps=MIDGAME * 2, dice_seed=b"fixed")
        game = await ana.AddEntropy(game_id=game.game_id, seat=0, entropy=b"Ana's")
        await ana.step_until(game, lambda at: at.state.throw_count == 8)
        for seat in (0, 1):
            game = await ana.Resign(game_id=game.game_id, seat=seat)
        await ana.play_out(game)
        _played["export"] = await ana.ExportGame(game_id=game.game_id, with_effects=True)
    return copy.deepcopy(_played["export"])


@pytest.mark.parametrize("kind", game_types(), ids=lambda kind: kind.name)
async def test_a_game_of_each_kind_verifies(ana, verify, kind):
    game = await ana.new_game(
        *["random"] * kind.default_seats,
        game_type=kind.name,
        rules={"max_throws": "30", "opening_throw": "on"},
    )
    await ana.finished(game.game_id)
    result = verify(await ana.ExportGame(game_id=game.game_id))
    assert result.exit_code == 0, result.output
    assert "gives 30 throws" in result.output
    assert "No seat added entropy" in result.output
    assert "The server chose the seed." in result.output


@pytest.fixture
async def reseeded(server, ana, shared_redis, monkeypatch):
    """A game with a fresh seed from its fourth throw, to which the first seat added entropy."""
    monkeypatch.setattr(draft, "ENTROPY_WAIT_MS", 600_000)
    at = await ana.new_game(ME, ME, rules={"max_throws": "20"})
    at = await ana.step_until(at, lambda at: at.state.throw_count == 3 and not at.state.actions)
    forget_era(server, shared_redis, at.game_id)
    with refused("ENTROPY_WANTED"):
        await ana.step(at, stop_for_entropy=True)
    for seat in (0, 1):
        await ana.AddEntropy(game_id=at.game_id, seat=seat, entropy=b"again")
    await ana.play_out(at)
    return await ana.ExportGame(game_id=at.game_id)


async def test_a_fresh_seed_is_followed_and_reported_and_cannot_be_altered(reseeded, verify):
    result = verify(reseeded)
    assert result.exit_code == 0, result.output
    assert "After 3 throws, the server said that the game may have been rewound" in result.output
    assert "Entropy for that seed came from Ana (seat 0) and Ana (seat 1)." in result.output
    [true] = reseeded.game.reseeds
    changes = [
        {"first_throw": 2},
        {"first_throw": -1},
        {"version": 2},
        {"version": true.version + 3},
        {"seed": bytes(32)},
        {"commitment": bytes(32)},
        {"entropies": [b"again"]},
        {"entropies": [b"again", b"other"]},
        {"entropies": [b"again", bytes(300)]},
        {"seed": reseeded.game.dice_seed, "commitment": reseeded.game.dice_commitment},
    ]
    for change in changes:
        [reseed] = (altered := copy.deepcopy(reseeded)).game.reseeds
        for name in change:
            reseed.ClearField(name)
        reseed.MergeFrom(Reseed(**change))
        assert "fails verification" in verify(altered).output, change
    reseeded.format_version = 1
    assert "has format_version 2" in verify(reseeded).output
    del reseeded.game.reseeds[:]
    assert "but the seed gives" in verify(reseeded).output


async def test_the_manuals_checker_follows_a_fresh_seed(reseeded, tmp_path):
    manual = (Path(__file__).parents[2] / "docs/players/dice.md").read_text()
    files.write(reseeded, tmp_path / "game.json")
    program = manual.partition("```python")[2].partition("```")[0]
    printed = subprocess.check_output([sys.executable, "-c", program, tmp_path / "game.json"], text=True)
    assert printed == "all 20 throws follow from the seed\n"


async def test_the_report_says_who_could_sway_the_dice(export, verify):
    output = verify(export).output
    assert "Entropy came from Ana (seat 0)." in output
    assert "creator chose the seed" in output
    assert "  3. Ana (seat 1)\n  4. Ana (seat 0)\n" in output
    assert "The places rest on the resignation of Ana (seat 0), which the file alone asserts." in output


def alterations(message):
    """A copy for each field, at any depth, with that field changed."""
    for field in message.DESCRIPTOR.fields:
        value = getattr(message, field.name)
        if field.name == "commit_time":
            continue
        if field.message_type and not field.is_repeated:
            for part in alterations(value):
                getattr(altered := copy.deepcopy(message), field.name).CopyFrom(part)
                yield altered
            continue
        altered = copy.deepcopy(message)
        if not field.is_repeated:
            setattr(altered, field.name, value + 100)
        elif field.message_type:
            getattr(altered, field.name).add()
        else:
            getattr(altered, field.name)[:1] = [value[0] % 6 + 1 if value else 1]
        yield altered


async def test_any_altered_field_of_any_step_fails_and_names_the_step(export):
    for index, step in enumerate(copy.deepcopy(export).steps):
        for altered in alterations(step):
            export.steps[index].CopyFrom(altered)
            with pytest.raises(replay.MismatchError, match=rf"^step {index + 1} "):
                replay.check(export)
        export.steps[index].CopyFrom(step)
    replay.check(export)


async def test_any_missing_extra_or_swapped_step_fails(export):
    steps = list(copy.deepcopy(export).steps)
    for at, step in enumerate(steps):
        before, after = steps[:at], steps[at + 1 :]
        for wrong in (
            [*before, *after],
            [*before, step, step, *after],
            [*before, *after[:1], step, *after[1:]],
        ):
            if wrong != steps:
                with pytest.raises(replay.MismatchError, match=r"^step \d+ "):
                    replay.check(GameExport(format_version=1, game=export.game, steps=wrong))


@pytest.mark.parametrize(
    ("path", "value", "complaint"),
    [
        ("formatVersion", 0, "format_version 0"),
        ("game.creatorSeeded", False, "a server's seed has 32 bytes"),
        ("game.seats.0.standIn", "", "stand-in did not take it"),
        ("game.seats.0.standIn", "random", "stand-in did not take it"),
        ("game.seats.0.takeoverReason", "TAKEOVER_REASON_TIMEOUTS", "stand-in did not take it"),
        ("game.seats.1.resignOrder", 0, "has no resign_order"),
        ("game.diceSeed", "b3RoZXI=", "does not match the commitment"),
        ("game.diceSeed", "", "seed is missing"),
        ("game.seats.1.entropy", "AA==", "step 1 (version 3): throw 0 shows"),
        ("game.seats.1.entropy", "A" * 400, "more entropy than"),
        ("game.seats.1.place", 2, "the places are [4, 2, 1, 2]"),
        ("game.seats.1.side", 0, "wrong index or side"),
        ("game.seats.0.resignOrder", 2, "order of resignations"),
        ("game.dice.weights.5", 9, "differs in weights"),
        ("game.rules.max_throws", "many", "no game can be set up"),
        ("game.rules.max_throws", "9", "is missing"),
        ("game.rulesVersion", 0, "rules_version 0"),
        ("game.endReason", "END_REASON_IDLE", "ends the game with END_REASON_TRUNCATED"),
        ("game.phase", "PHASE_PLAYING", "ends the game with"),
        ("game.version", 999, "not its last version"),
        ("game.state.pieces.0.step", 1, "differs in pieces"),
        ("steps.2.commitTime", "2001-01-01T00:00:00Z", "step 3 "),
        ("steps.2.commitTime", "2999-01-01T00:00:00Z", "step 3 "),
    ],
)
async def test_an_altered_game_fails_for_its_cause(export, verify, path, value, complaint):
    holder = fields = json_format.MessageToDict(export)
    *way, last = (int(key) if key.isdigit() else key for key in path.split("."))
    for key in way:
        holder = holder[key]
    holder[last] = value
    result = verify(fields)
    assert result.exit_code == 1
    assert "fails verification" in result.stderr and complaint in result.stderr
    assert "Verified" not in result.output


async def test_what_another_release_wrote_is_not_called_false(export, verify):
    fields = json_format.MessageToDict(export)
    for content, cause in [
        (fields | {"formatVersion": 99}, "format_version is 99"),
        ({"format_version": 99, "games": []}, "format_version is 99"),
        *(
            (fields | {"game": fields["game"] | changed}, cause)
            for changed, cause in [
                ({"rulesVersion": 99}, "rules_version 99"),
                ({"rulesVersion": 99, "rules": {"max_throws": "many"}}, "rules_version 99"),
                ({"gameType": "chess"}, "chess"),
                ({"gameType": "chess"}, "install the package"),
                ({"rules": {"castling": "true"}}, "castling"),
            ]
        ),
    ]:
        result = verify(content)
        assert (result.exit_code, result.stdout) == (1, "")
        assert "cannot be checked by this release" in result.stderr and cause in result.stderr


async def test_a_resignation_must_fit_the_steps(ana, verify):
    for seats, complaint in [((ME, ME), "it played on"), (("random", "random"), "only a player")]:
        game = await ana.new_game(*seats, rules={"max_throws": "4"})
        if ME in seats:  # the entropy leaves a version with no step, but too early
            await ana.play_out(await ana.AddEntropy(game_id=game.game_id, seat=0, entropy=b"Ana's"))
        await ana.finished(game.game_id)
        true = await ana.ExportGame(game_id=game.game_id)
        assert "resignation" not in verify(true).output
        for index in {step.seat for step in true.steps}:
            forged = copy.deepcopy(true)
            seat, other = forged.game.seats[index], forged.game.seats[1 - index]
            seat.resign_order, seat.place, other.place = 1, 2, 1
            assert "is said to have resigned" in verify(forged).stderr
            seat.stand_in, seat.takeover_reason = true.game.options.stand_in_bot, TAKEOVER_REASON_RESIGNED
            assert complaint in verify(forged).stderr


async def test_an_unfinished_game_is_replayed_but_does_not_pass(ana, verify):
    game = await ana.new_game(steps=MIDGAME)
    await ana.step_until(game, lambda at: at.version == 3)
    export = await ana.ExportGame(game_id=game.game_id)
    result = verify(export)
    assert result.exit_code == 3
    assert "Replayed 1 move" in result.stdout
    assert "dice cannot be checked yet" in result.stderr
    export.steps[1].action.to_step += 1
    assert "step 2 " in verify(export).stderr


async def test_games_that_were_cut_short_verify(server, ana, verify):
    playing, room = await ana.new_game(ME, ME, ME), await ana.new_game(ME, {})
    await ana.step(playing)
    await ana.Resign(game_id=playing.game_id, seat=0)
    await server.caller("admin").AbortGame(game_id=playing.game_id)
    await ana.LeaveRoom(game_id=room.game_id)
    for game, ending in ((playing, "An admin stopped"), (room, "Everybody left")):
        result = verify(await ana.ExportGame(game_id=game.game_id))
        assert (result.exit_code, ending in result.output) == (0, True), result.output


async def test_a_game_with_timeouts_and_an_erased_player_verifies(server, ana, verify):
    options = {"turn_timeout": seconds(0.1), "max_timeouts": 1}
    game = await ana.new_game(ME, "random", rules={"max_throws": "8"}, options=options)
    await ana.finished(game.game_id)
    admin = server.caller("admin", "player")
    await admin.ErasePlayer(player_id=ana.id)
    result = verify(await admin.ExportGame(game_id=game.game_id))
    assert (result.exit_code, "Ana" in result.output) == (0, False), result.output


async def test_files_read_alike_however_they_were_saved(export, verify):
    clean = verify(export).output
    text = json_format.MessageToJson(export, preserving_proto_field_name=True).replace("\n", "\r\n")
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        assert verify(text.encode(encoding)).output == clean


async def test_names_in_a_file_cannot_steer_the_terminal(export, verify):
    export.game.seats[0].display_name = "[red]\x1b[2J\nx"
    assert "[red] [2J x (seat 0)" in verify(export).output


def test_what_is_no_export_gets_one_line_with_the_cause(verify, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_MIB", 1)
    for result, cause in [
        (verify(b""), "not JSON"),
        (verify(b"[" * 100_000), "not JSON"),
        (verify({"code": "not_found"}), "not an exported game"),
        (verify(b" " * (2**20 + 1)), "may have 1 MiB"),
        (charkoni("verify", tmp_path / "missing"), "No such file"),
        (charkoni("verify", tmp_path), "directory"),
    ]:
        assert (result.exit_code, result.output.count("\n"), cause in result.stderr) == (1, 1, True)


def places(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


LEAVES = st.none() | st.booleans() | st.integers() | st.integers(-3, 70) | st.floats() | st.text(max_size=8)
VALUES = LEAVES | st.lists(LEAVES, max_size=3) | st.dictionaries(st.text(max_size=3), LEAVES, max_size=2)


@pytest.mark.filterwarnings("ignore:Bool value:FutureWarning")
async def test_no_file_brings_a_traceback(export, verify):
    del export.steps[6:]
    text = json_format.MessageToJson(export)

    @settings(
        max_examples=150,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(st.binary(max_size=20), st.integers(0, len(text)), st.randoms(use_true_random=True), VALUES)
    def check(noise, at, chance, value):
        fields = json.loads(text)
        holder, key = chance.choice(list(places(fields)))
        holder[key] = value
        for content in (noise, text[:at].encode() + noise + text[at:].encode(), fields):
            result = verify(content)
            assert (result.exit_code, result.output.count("\n")) == (1, 1)

    check()
