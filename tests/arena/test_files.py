"""Positions, records with moves, and the files of other machines and shells."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest

from charkoni_engine import new_game
from tests.arena.commands import EXAMPLES, charkoni, report

RUN = ["arena", "ludo", "--bots", "easy,random", "--rule", "pieces=2", "--games", "8", "--workers", "1"]
ABOUT_TO_WIN = {"steps": [[57, 56], [0, 0]]}


def lines_of(name):
    return [json.loads(line) for line in Path(name).read_text().splitlines()]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-32", "utf-8-sig"])
def test_shards_merge_in_any_encoding_and_only_utf_8_is_added_to(encoding):
    report(*RUN, "--shard", "0/2", "--records", "0")
    texts = {"0": Path("0").read_text(), "1": charkoni(*RUN, "--shard", "1/2", "--json").stdout}
    for name, text in texts.items():
        Path(name).write_text(text, encoding, newline="\r\n")
    assert report("arena-merge", "0", "1") == report(*RUN)
    saved = Path("0").read_bytes()
    resumed = charkoni(*RUN, "--shard", "0/2", "--records", "0")
    assert (resumed.exit_code, Path("0").read_bytes()) == (0 if encoding == "utf-8-sig" else 2, saved)


def test_a_whole_number_may_have_a_point_and_a_bad_one_is_quoted_as_it_was_written():
    text = charkoni(*RUN, "--json").stdout
    Path("report").write_text(text.replace('"first_seat": 0', '"first_seat": 0.0'))
    assert report("arena-merge", "report") == report(*RUN)
    Path("report").write_text(text.replace('"first_seat": 0', '"first_seat": 0.5'))
    assert (
        "first_seat must be a whole number from 0 to 5, not 0.5" in charkoni("arena-merge", "report").stderr
    )


def test_shards_of_one_bot_under_two_paths_merge_and_those_of_two_bots_do_not():
    source = (EXAMPLES / "local_bot.py").read_text() + "Other = Hunter\n"
    Path("there").mkdir()
    for name, text in {"bot.py": source, "there/copy.py": source, "there/bot.py": source + "\n"}.items():
        Path(name).write_text(text)
    report(*RUN, "--bots", "bot.py:Hunter,easy", "--shard", "0/2", "--records", "first")
    report(*RUN, "--bots", "there/copy.py:Hunter,easy", "--shard", "1/2", "--records", "second")
    assert report("arena-merge", "first", "second")["games"] == 8
    second = Path("second").read_text()
    digest = lines_of("second")[0]["run"]["own_bots"]["there/copy.py:Hunter"]
    for old, new, cause in [(digest, "0" * 64, "another version"), (":Hunter", ":Other", "bots (")]:
        Path("second").write_text(second.replace(old, new))
        assert cause in charkoni("arena-merge", "first", "second").stderr


def test_a_run_is_not_resumed_once_a_module_that_its_bot_imports_has_changed():
    Path("bot.py").write_text("from tactics import Hunter\n")
    tactics = Path(shutil.copy(EXAMPLES / "local_bot.py", "tactics.py"))
    run = [*RUN, "--bots", "bot.py:Hunter,easy", "--records", "games"]
    assert report(*run)["games"] == report(*run)["games"] == 8
    tactics.write_text(tactics.read_text().replace("max(", "min("))
    resumed = charkoni(*run)
    assert resumed.exit_code == 2 and "another version" in resumed.stderr


def test_a_run_that_lists_only_its_bots_one_file_as_release_one_did_resumes_and_merges():
    Path("bot.py").write_text("from tactics import Hunter\n")
    tactics = Path(shutil.copy(EXAMPLES / "local_bot.py", "tactics.py"))
    run = [*RUN, "--bots", "bot.py:Hunter,easy"]
    report(*run, "--shard", "0/2", "--records", "old")
    heading, game, *_ = lines_of("old")
    del heading["run"]["further_files"], heading["run"]["has_moves"]
    heading["run"]["own_bots"] = {"bot.py:Hunter": hashlib.sha256(Path("bot.py").read_bytes()).hexdigest()}
    Path("old").write_text(f"{json.dumps(heading)}\n{json.dumps(game)}\n")
    resumed = charkoni(*run, "--shard", "0/2", "--records", "old")
    assert "4 games" in resumed.stdout and "without a digest of tactics.py" in resumed.stderr
    report(*run, "--shard", "1/2", "--records", "new")
    assert report("arena-merge", "old", "new")["games"] == 8
    tactics.write_text(tactics.read_text() + "\n")
    report(*run, "--shard", "1/2", "--records", "edited")
    assert "another version of tactics.py" in charkoni("arena-merge", "old", "new", "edited").stderr


@pytest.mark.parametrize(
    "naming",
    ["bot.py:Net:model=data/net,easy", "bot.py:Net,easy --send data/net", "bot.py:Net,easy --send ."],
)
def test_a_run_is_not_resumed_once_its_bots_data_has_changed(naming):
    source = (EXAMPLES / "local_bot.py").read_text()
    Path("bot.py").write_text(source + "class Net(Hunter):\n    def __init__(self, model=''): pass\n")
    Path("data").mkdir()
    Path("data/net").write_text("first weights")
    run = [*RUN, "--records", "games", "--bots", *naming.split()]
    assert report(*run)["games"] == report(*run)["games"] == 8
    Path("data/net").write_text("later weights")
    resumed = charkoni(*run)
    assert resumed.exit_code == 2 and "another version" in resumed.stderr


def test_recorded_moves_replay_to_each_games_end_and_resume():
    whole = report(*RUN, "--records", "games", "--moves")
    assert whole["bots"] == report(*RUN)["bots"] == report("arena-merge", "games")["bots"]
    for game in lines_of("games")[1:]:
        state = new_game("ludo", 2, {"pieces": 2})
        for step in game["history"]:
            assert step["seat"] == state.seat
            if "faces" in step:
                state = state.after_throw(step["faces"])
                continue
            assert state.restore(bytes.fromhex(step["state"])) == state
            assert (step["steps"], step["pile"]) == ([list(row) for row in state.steps], list(state.pile))
            assert step["legal"] == [action.id for action in state.actions()]
            state = state.after(state.action(step["action"]["id"]))
        assert state.is_over and [state.places()[seat] for seat in game["seats"]] == game["places"]
    written = Path("games").read_bytes()
    Path("games").write_bytes(written[: len(written) // 2])
    assert "with --moves" in charkoni(*RUN, "--records", "games").stderr
    assert report(*RUN, "--records", "games", "--moves") == whole
    assert Path("games").read_bytes() == written


def test_rounds_take_the_positions_in_turn_and_each_bot_plays_each_seat_of_them():
    mirrored = {"steps": [[0, 0], [57, 56]], "first_seat": 1}
    Path("positions").write_text(f"{json.dumps(ABOUT_TO_WIN)}\n\n{json.dumps(mirrored, indent=2)}", "utf-16")
    report(*RUN, "--positions", "positions", "--records", "games", "--moves")
    games = lines_of("games")[1:]
    assert [game["history"][0]["seat"] for game in games] == [0, 0, 1, 1] * 2
    assert [game["seats"][game["places"].index(1)] for game in games] == [0, 0, 1, 1] * 2
    assert [game["places"][0] for game in games] == [1, 2, 2, 1] * 2
    assert "other starting positions" in charkoni(*RUN, "--records", "games", "--moves").stderr


def test_a_recorded_decision_is_a_position():
    decision = [step for step in report(*RUN, "--replay", "0")["history"] if "state" in step][20]
    Path("positions").write_text(json.dumps([decision]))
    assert (
        report(*RUN, "--positions", "positions", "--replay", "3")["history"][0]["state"] == decision["state"]
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds no position"),
        ("steps", "is not JSON"),
        ("[[1, 0], [0, 0]]", 'position 1: a position is an object with "steps"'),
        (json.dumps(ABOUT_TO_WIN) + '{"steps": [[1, 99], [0, 0]]}', "position 2: step 99 of seat 0"),
        ('{"steps": [[1, 0], [0, 0], [0, 0]]}', "steps has 3 rows, but seats is 2"),
        ('{"steps": [[1, 0], [0, 0]], "seat": 1}', "seat Extra inputs"),
        ('{"steps": [[57, 57], [0, 0]]}', "already over"),
        ('{"state": "0100"}', "too short"),
    ],
)
def test_a_bad_file_of_positions_is_refused_with_its_cause(text, cause):
    Path("positions").write_text(text)
    result = charkoni(*RUN, "--positions", "positions")
    assert result.exit_code == 2 and cause in result.stderr
