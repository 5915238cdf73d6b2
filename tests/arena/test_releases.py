"""What earlier releases stored always opens, and is added to only where the games would be the same."""

import json
import shutil
from importlib.metadata import version
from pathlib import Path

import pytest

from charkoni_cli.arena.cast import Cast
from charkoni_cli.arena.files import read_parts
from charkoni_cli.arena.revisions import CHANGES, Change, revisions_of
from charkoni_engine.arena import tally_games
from tests.arena import freeze
from tests.arena.commands import EXAMPLES, charkoni, report

ONE, TWO = freeze.HERE / "release_one", freeze.HERE / "release_two"
RUN_OF_ONE = "arena ludo --bots hunter.py:Hunter,easy,random,medium --games 10 --seed 3 --rule max_throws=120"
STORED_REPORTS = [
    pytest.param(stored, id=f"{file.parent.name}-{number}-{stored['game']}")
    for file in sorted(freeze.HERE.glob("release_*/every_game.jsonl"))
    for number, stored in enumerate(map(json.loads, file.read_text().splitlines()), 1)
]


@pytest.fixture(autouse=True)
def in_a_later_release(monkeypatch):
    monkeypatch.setattr("charkoni_cli.arena.run.version", lambda _: "99.0.0")


@pytest.fixture
def medium_has_changed(monkeypatch):
    changes = [*CHANGES, Change("medium", "parchis"), Change("medium", "pachisi")]
    monkeypatch.setattr("charkoni_cli.arena.revisions.CHANGES", changes)


def holds(later, earlier):
    """Whether JSON has all that an earlier release's had. It may have gained fields."""
    if isinstance(earlier, dict):
        return all(name == "seconds" or holds(later[name], value) for name, value in earlier.items())
    if isinstance(earlier, list):
        return len(later) == len(earlier) and all(map(holds, later, earlier))
    return later == pytest.approx(earlier)


def command_of(run):
    plan = run["plan"]
    rules = ",".join(f"{name}={value}" for name, value in plan["rules"].items())
    options = f"--games {plan['games']} --seed {plan['seed']} --rule {rules} --workers 1"
    return ["arena", plan["game"], "--bots", ",".join(plan["bots"]), *options.split()]


def test_a_run_names_its_format_and_the_installed_release(monkeypatch):
    monkeypatch.setattr("charkoni_cli.arena.run.version", version)
    run = report("arena", "ludo", "--games", "1", "--workers", "1")["run"]
    assert (run["format_version"], run["release"]) == (1, version("charkoni"))


def test_a_run_of_release_one_is_reported_resumed_and_merged_with_new_shards():
    stored = report("arena-merge", str(ONE / "records.jsonl"), str(ONE / "report.json"))
    assert (stored["games"], stored["run"]["release"]) == (10, "1.0.0")
    shutil.copy(EXAMPLES / "local_bot.py", "hunter.py")
    run = [*RUN_OF_ONE.split(), "--workers", "1"]
    written = (ONE / "records.jsonl").read_bytes()
    Path("old").write_bytes(written[:-200])
    report(*run, "--shard", "0/2", "--records", "old")
    assert Path("old").read_bytes() == written
    report(*run, "--shard", "1/2", "--records", "new")
    for files in (["old", "new"], ["new", "old"]):
        assert report("arena-merge", *files)["bots"] == stored["bots"]
    report(*run, "--shard", "1/2", "--records", "other", "--rule", "start_pieces=1")
    assert "start_pieces 1, not 0" in charkoni("arena-merge", "old", "other").stderr


def test_medium_settles_ties_as_in_release_one():
    header, *games = (ONE / "close_ties.jsonl").read_bytes().splitlines()
    report(*command_of(json.loads(header)["run"]), "--shard", "0/2", "--records", "again")
    assert Path("again").read_bytes().splitlines()[1:] == games


def test_a_run_whose_bot_now_plays_differently_is_reported_but_never_added_to(medium_has_changed):
    written = (ONE / "close_ties.jsonl").read_bytes()
    Path("old").write_bytes(written)
    run = command_of(json.loads(written.splitlines()[0])["run"])
    report(*run, "--shard", "1/2", "--records", "new")
    refused = [
        charkoni(*run, "--shard", "0/2", "--records", "old"),
        charkoni("arena-merge", "old", "new"),
        charkoni("arena-merge", "new", "old"),
    ]
    for result in refused:
        assert (result.exit_code, result.stdout, Path("old").read_bytes()) == (2, "", written)
        assert "medium may play these games differently" in result.stderr
        assert "1.0.0" in result.stderr and "99.0.0" in result.stderr
    assert json.loads(charkoni("arena-merge", "old", "--json").stdout)["games"] == 3


@pytest.mark.parametrize(
    ("plan", "changed"),
    [
        ("parchis --bots easy,MEDIUM:near=1", {"medium"}),
        ("parchis --bots easy,random", set()),
        ("ludo --bots easy,medium", set()),
        ("parchis --bots easy,alone.py:Hunter", set()),
        ("ludo --bots easy,asking.py:Hunter", {"rank_actions"}),
        ("parchis --bots easy,through.py:Hunter", {"medium", "rank_actions"}),
    ],
)
def test_a_run_lists_the_changes_that_reach_its_games(medium_has_changed, plan, changed):
    source = (EXAMPLES / "local_bot.py").read_text()
    Path("alone.py").write_text(source + "# It beats some bots.\n")
    Path("asking.py").write_text(source + "from charkoni_engine.bots import rank_actions\n")
    Path("through.py").write_text("from listing import Hunter\n")
    Path("listing.py").write_text(source + "from charkoni_engine import (\n    Rng,\n    bots,\n)\n")
    no_games = ["--games", "1", "--shard", "0/2", "--workers", "1", "--records", "games"]
    charkoni("arena", *plan.split(), *no_games)
    assert json.loads(Path("games").read_text())["run"]["revisions"].keys() == changed


@pytest.mark.parametrize("stored", STORED_REPORTS)
def test_a_stored_report_opens_whole_and_play_changes_only_with_a_revision(stored):
    """If play is meant to change, add to `CHANGES` in charkoni_cli/arena/revisions.py."""
    Path("stored").write_text(json.dumps(stored))
    assert holds(report("arena-merge", "stored"), stored)
    [part] = read_parts(Path("stored"))
    plan = part.run.plan
    if revisions_of(plan, Cast({}, 0)) == part.run.revisions:
        assert tally_games(plan, range(plan.games)) == part.tally


def test_the_records_of_release_two_merge_and_resume():
    merged = report("arena-merge", str(TWO / "records.jsonl"), str(TWO / "report.json"))
    assert merged["bots"] == report(*freeze.RECORDED.split())["bots"]
    for name, command in freeze.RECORDS.items():
        heading, *games = (TWO / name).read_text().splitlines(keepends=True)
        Path(name).write_text(heading + games[0])
        report(*command.split(), "--records", name)
        resumed = Path(name).read_text().splitlines()[1:]
        assert holds([*map(json.loads, resumed)], [*map(json.loads, games)])


@pytest.mark.parametrize("name", freeze.VERDICTS)
def test_compare_and_league_print_all_that_they_did_in_release_two(name):
    assert holds(report(*freeze.VERDICTS[name].split()), json.loads((TWO / name).read_text()))
