"""Store what this release's arena writes, in a new folder beside this file:

python -m tests.arena.freeze release_two
"""

import sys
import tomllib
from importlib.metadata import version
from pathlib import Path

from charkoni_engine import game_types
from tests.arena.commands import charkoni

HERE = Path(__file__).parent
QUICKLY = "--seed 3 --workers 1"
RECORDED = f"arena parques --bots medium,easy,random,random,easy --rule pieces=2 --games 4 {QUICKLY}"
WITH_MOVES = f"arena chevaux --bots medium,easy --rule max_throws=12 --games 2 --moves {QUICKLY}"
RECORDS = {"records.jsonl": f"{RECORDED} --shard 0/2", "moves.jsonl": WITH_MOVES}
VERDICTS = {
    "compare.json": f"compare barjis --bots medium,random --margin 0.5 {QUICKLY}",
    "league.json": f"league chevaux --bots medium,easy,random --games 24 {QUICKLY}",
}
PAIRS = ("medium,random", "hard:work=40,easy", "expert:work=40,easy")


def printed(command, *more):
    result = charkoni(*command.split(), *more, "--json")
    assert result.exit_code == 0, result.stderr
    return result.stdout


def freeze(folder):
    folder.mkdir()
    for name, command in RECORDS.items():
        printed(command, "--records", str(folder / name))
    for name, command in (VERDICTS | {"report.json": f"{RECORDED} --shard 1/2"}).items():
        (folder / name).write_text(printed(command))
    runs = [f"arena {game.name} --bots {bots} --games 2 {QUICKLY}" for game in game_types() for bots in PAIRS]
    (folder / "every_game.jsonl").write_text("".join(map(printed, runs)))


if __name__ == "__main__":
    declared = tomllib.loads((HERE.parents[1] / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    if version("charkoni") != declared:
        sys.exit(f"{version('charkoni')} is installed, not {declared}. Run `make install-dev` first.")
    if len(sys.argv) != 2 or (HERE / sys.argv[1]).exists():
        sys.exit("Name a folder that does not exist yet, such as release_two.")
    freeze(HERE / sys.argv[1])
