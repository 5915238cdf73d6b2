"""`charkoni arena` and `charkoni arena-merge`, as their users run them."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.arena.commands import EXAMPLES, charkoni, is_running, report, wait_until

RUN = [
    "arena",
    "ludo",
    "--bots",
    "easy,random,random",
    "--rule",
    "pieces=1",
    "--games",
    "31",
    "--workers",
    "1",
]
EXAMPLE = EXAMPLES / "local_bot.py"


def own_bot(*lines):
    """The options of a run with a bot whose `choose` has these lines."""
    body = "".join(f"        {line}\n" for line in lines)
    Path("my bot.py").write_text(
        f"import os, random, time\nclass Mine:\n    def choose(self, state):\n{body}"
    )
    return [*RUN, "--bots", "my bot.py:Mine,easy"]


def test_the_report_has_the_bots_in_the_order_given_as_json_and_as_a_table():
    result = json.loads(charkoni(*RUN, "--bots", " Random, EASY ", "--json").stdout)
    assert (result["games"], [bot["name"] for bot in result["bots"]]) == (31, ["random", "easy"])
    assert result["seconds"] > 0
    assert sum(bot["win_rate"] for bot in result["bots"]) == pytest.approx(1)
    table = charkoni(*RUN, "--bots", "random,easy", "--rule", "pieces=1, blocks=off").stdout
    assert "Ludo, pieces=1, seed 0: 31 games" in table
    assert f"{result['bots'][1]['win_rate']:.1%}" in table.splitlines()[4]


def test_a_seed_gives_the_same_records_at_any_number_of_workers_even_with_a_bot_that_uses_random():
    run = [
        option.replace("pieces=1", "pieces=2") for option in own_bot("return random.choice(state.actions())")
    ]
    assert report(*run, "--records", "one") == report(*run, "--records", "three", "--workers", "3")
    assert Path("one").read_text() == Path("three").read_text()
    assert report(*RUN)["bots"] != report(*RUN, "--seed", "1")["bots"]


def test_a_replay_is_the_game_of_the_records():
    report(*RUN, "--records", "games")
    record = json.loads(Path("games").read_text().splitlines()[1 + 17])
    replay = report(*RUN, "--replay", "17")
    assert record.items() <= replay.items()
    assert sum("faces" in step for step in replay["history"]) == record["throws"]
    assert charkoni(*RUN, "--replay", "17").stdout.count(") throws ") == record["throws"]


def test_shards_merge_into_the_whole_from_records_or_reports_however_they_were_saved():
    report(*RUN, "--shard", "0/3", "--records", "0")
    Path("0").write_bytes(b"\xef\xbb\xbf" + Path("0").read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    one, two = (charkoni(*RUN, "--shard", f"{index}/3", "--json").stdout for index in (1, 2))
    Path("1").write_text(json.dumps(json.loads(one), indent=2))
    Path("logs").write_text(two + one + two)
    assert report("arena-merge", "logs", "0") == report("arena-merge", "1", "logs", "0") == report(*RUN)
    partial = charkoni("arena-merge", "1")
    assert (partial.exit_code, partial.stderr) == (1, "Missing games: 0 to 9, 20 to 30.\n")


def test_shards_of_other_runs_or_that_overlap_are_not_merged():
    report(*RUN, "--shard", "0/2", "--records", "a")
    report(*RUN, "--shard", "1/2", "--records", "b", "--seed", "1")
    report(*RUN, "--shard", "1/3", "--records", "c")
    assert "seed 1, not 0" in charkoni("arena-merge", "a", "b").stderr
    assert "both hold game 10" in charkoni("arena-merge", "a", "c").stderr


def test_a_later_format_is_refused_as_such_whatever_its_shape():
    report(*RUN, "--records", "games")
    later = '{"run": {"format_version": 2, "plan": "new"}}'
    for text in (later + "\n", Path("games").read_text() + later):
        Path("games").write_text(text)
        for result in (charkoni(*RUN, "--records", "games"), charkoni("arena-merge", "games")):
            assert (result.exit_code, Path("games").read_text()) == (2, text)
            assert "format_version is 2, and this release reads 1" in result.stderr


@pytest.mark.parametrize("kept", [0, 20, 1000, -30, -1, None])
def test_a_run_resumes_from_records_cut_at_any_byte(kept):
    whole = report(*RUN, "--records", "games")
    written = Path("games").read_bytes()
    Path("games").write_bytes(written[:kept])
    assert report(*RUN, "--records", "games") == whole
    assert Path("games").read_bytes() == written


def test_a_file_that_is_not_this_runs_records_is_left_as_it_is():
    report(*RUN, "--records", "games")
    lines = Path("games").read_text().splitlines(keepends=True)
    for text, options, cause in [
        ("my notes", [], "line 1, is not"),
        ("".join(lines), ["--rule", "blocks=on"], "blocks False, not True"),
        ("".join(lines), ["--shard", "0/2"], "the shard of games 0 to 30"),
        ("".join(lines[:3] + lines[4:]), [], "line 4: game 3 stands where game 2 should"),
        (charkoni(*RUN, "--json").stdout, [], "not the records of one run"),
    ]:
        Path("games").write_text(text)
        result = charkoni(*RUN, "--records", "games", *options)
        assert (result.exit_code, Path("games").read_text()) == (2, text)
        assert cause in result.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_leaves_no_worker_behind_and_resumes_to_the_same_result(number):
    run = own_bot(
        "open(f'pid {os.getpid()}', 'w').close()",
        "Mine.games = {*getattr(Mine, 'games', ()), self}",
        "while len(Mine.games) > 1 and os.path.exists('stall'): open('stalled', 'w'), time.sleep(0.1)",
        "return state.actions()[0]",
    )
    run += ["--move-timeout", "0"]
    Path("stall").touch()
    command = [sys.executable, "-m", "charkoni_cli", *run, "--records", "games", "--workers", "2", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            wait_until(lambda: Path("stalled").exists() and Path("games").read_text().count("\n") > 1)
            assert "another arena is writing" in charkoni(*run, "--records", "games").stderr
        finally:
            process.send_signal(number)
        out, errors = process.communicate()
    wait_until(lambda: not any(is_running(int(path.name[4:])) for path in Path().glob("pid *")))
    if number == signal.SIGINT:
        assert process.returncode == 130 and "Run the same command to resume" in errors
        assert json.loads(out)["games"] == len(Path("games").read_text().splitlines()) - 1
    Path("stall").unlink()
    assert report(*run, "--records", "games") == report(*run)


def test_the_example_bot_plays_without_a_fault():
    bot = report(*RUN, "--bots", f"{EXAMPLE}:Hunter,random")["bots"][0]
    assert (bot["timeouts"], bot["illegal_moves"], bot["crashes"]) == (0, 0, 0)


def test_timeouts_illegal_moves_and_crashes_are_counted_and_shown_for_the_bot_that_made_them():
    run = own_bot(
        "self.calls = getattr(self, 'calls', 0) + 1",
        "print('thinking')",
        "if self.calls == 1: raise ValueError('\\x1b[2J')",
        "if self.calls == 2: raise SystemExit",
        "if self.calls == 3: return state.actions()[0]._replace(to_step=99)",
        "while self.calls == 4: time.sleep(1)",
        "return state.actions()[0]",
    )
    mine, easy = report(*run, "--games", "1", "--records", "games")["bots"]
    assert (mine["crashes"], mine["illegal_moves"], mine["timeouts"], easy["crashes"]) == (2, 1, 1, 0)
    table = charkoni("arena-merge", "games").stdout
    assert "first crash, in game 0: ValueError:  [2J (my bot.py, line 6)" in table
    own_bot("return None")
    assert "another version of my bot.py:Mine" in charkoni(*run, "--games", "1", "--records", "games").stderr


@pytest.mark.parametrize(
    ("line", "cause"), [("os._exit(7)", "died with status 7 in game 0"), ("return (", "SyntaxError")]
)
def test_a_bot_that_cannot_load_or_that_ends_its_process_ends_the_run_with_the_cause(line, cause):
    result = charkoni(*own_bot(line))
    assert result.exit_code == 2 and cause in result.stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--bots", "hard"], "a bot for each seat"),
        (["--bots", "easy,hrad"], "did you mean hard"),
        (["--bots", "easy,mybot.py"], "FILE.py:CLASS"),
        (["--bots", "easy,absent.py:Bot"], "absent.py: No such file"),
        (["--bots", f"easy,{EXAMPLE}:Bot", "--replay", "0"], "it has Hunter"),
        (["--rule", "blocks"], "NAME=VALUE"),
        (["--rule", "pieces=2"], "twice"),
        (["--preset", "modern"], "unknown Ludo preset"),
        (["--shard", "3/3"], "I from 0 to N - 1"),
        (["--shard", "half"], "I/N"),
        (["--replay", "31"], "from 0 to 30"),
        (["--records", "absent/games"], "No such file"),
    ],
)
def test_bad_options_are_refused_with_their_cause(options, cause):
    result = charkoni(*RUN, *options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.startswith("charkoni: ") and cause in result.stderr
