"""Records files and JSON reports: resuming the one, and reading either as a part of a run."""

import fcntl
import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import IO, Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError

from charkoni_cli.long_runs import say
from charkoni_engine import new_game
from charkoni_engine.arena import Record, Tally

from .errors import ArenaError
from .json_text import complaint, json_text, parse
from .run import FORMAT_VERSION, Run

LONGEST_LINE = 1 << 26  # it may hold all the positions, or all of a game's moves


@dataclass
class Part:
    """The first `tally.games` games of a run."""

    run: Run
    tally: Tally
    seconds: float = 0.0


@dataclass
class _Heading:
    """The first line of a records file or, with a tally, a report."""

    run: Run
    tally: Tally | None = None
    seconds: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 0.0


@dataclass
class _Format:
    format_version: int


@dataclass
class _AnyHeading:
    """All that the headings of every format share."""

    run: _Format


_ANY_HEADING = TypeAdapter(_AnyHeading)
_HEADING = TypeAdapter(_Heading)
_RECORD = TypeAdapter(Record)


def open_records(path: Path, run: Run) -> tuple[IO[bytes], Tally]:
    """Open a run's records for more games, and tally those already there. Any other file is left alone."""
    if path.exists() and not path.is_file():
        raise ArenaError(f"--records takes an ordinary file, which {path} is not")
    file = path.open("a+b")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return file, _resume(path, file, run)
    except BaseException as error:
        file.close()
        if isinstance(error, BlockingIOError):
            raise ArenaError(f"another arena is writing {path}") from None
        raise


def _resume(path: Path, file: IO[bytes], run: Run) -> Tally:
    heading = (json.dumps({"run": asdict(run)}) + "\n").encode()
    file.seek(0)
    is_new = heading.startswith(file.read(len(heading) + 1))  # or cut short in its heading
    file.seek(0)
    if json.detect_encoding(file.read(4)) not in ("utf-8", "utf-8-sig"):
        raise ArenaError(f"{path} is not in UTF-8, so no games can be added to it")
    file.seek(0)
    reader = _Reader(path, lambda: file.readline(LONGEST_LINE))
    parts = [Part(run, Tally.of(run.plan))] if is_new else list(reader.parts())
    if len(parts) != 1 or reader.has_reports:
        raise ArenaError(f"{path} is not the records of one run; give --records another name")
    if not parts[0].tally.games:
        file.truncate(0)
        file.write(heading)
        file.flush()
        return Tally.of(run.plan)
    old = parts[0].run
    differences = old.differences(run)
    if not differences and (old.first_game, old.end_game) != (run.first_game, run.end_game):
        differences = [f"the shard of games {old.first_game} to {old.end_game - 1}"]
    if old.has_moves != run.has_moves:
        differences.append("--moves" if old.has_moves else "no --moves")
    if differences:
        raise ArenaError(
            f"{path} holds another run, with {'; '.join(differences)}. Give --records another name."
        )
    if change := old.change_of_play(run):
        raise ArenaError(
            f"{path} cannot be resumed, since {change}. `charkoni arena-merge` still reports its games. "
            "Finish it with the release that began it, or give --records another name to start again."
        )
    _say_what_is_not_compared([old], run)
    file.truncate(reader.whole_bytes)
    file.seek(-1, 2)
    if file.read(1) != b"\n":
        file.write(b"\n")
    return parts[0].tally


def _say_what_is_not_compared(runs: list[Run], whole: Run) -> None:
    if labels := sorted({label for run in runs for label in whole.further_files.keys() - run.further_files}):
        say(f"Some games were recorded without a digest of {', '.join(labels)}, so an edit would not show.")


def read_parts(path: Path) -> list[Part]:
    """The runs in a file of records, of reports, or of several such joined end to end."""
    with json_text(path.open("rb")) as file:
        parts = list(_Reader(path, lambda: file.readline(LONGEST_LINE).encode()).parts())
    if not parts:
        raise ArenaError(f"{path} holds no arena records or report")
    return parts


class _Reader:
    def __init__(self, path: Path, next_line: Callable[[], bytes]) -> None:
        self._path = path
        self._lines = enumerate(iter(next_line, b""), 1)
        self.whole_bytes = 0  # without a last line that a kill cut short
        self.has_reports = False

    def parts(self) -> Iterator[Part]:
        part = None
        for number, raw in self._lines:
            if _text_of(raw).strip() == "{":
                raw += self._rest_of_report()
            line = _text_of(raw).strip()
            try:
                if '"run":' in line or (line and part is None):
                    following = self._begin(_heading_of(parse(line)))
                    if part is not None:
                        yield part
                    part = following
                elif line and part is not None:
                    _add(part, _record_of(parse(line)))
            except (json.JSONDecodeError, RecursionError, ValidationError) as error:
                if part is not None and not raw.endswith(b"\n") and len(raw) < LONGEST_LINE:
                    break
                detail = complaint(error) if isinstance(error, ValidationError) else f"Invalid JSON: {error}"
                raise ArenaError(
                    f"{self._path}, line {number}, is not an arena's record or report: {detail}"
                ) from None
            except ValueError as error:
                raise ArenaError(f"{self._path}, line {number}: {error}") from None
            self.whole_bytes += len(raw)
        if part is not None:
            yield part

    def _rest_of_report(self) -> bytes:
        """Of one that a tool such as jq has spread over lines."""
        rest = bytearray()
        for _, raw in self._lines:
            rest += raw
            if raw.rstrip() == b"}" or len(rest) > LONGEST_LINE:
                break
        return bytes(rest).rstrip() + b"\n"

    def _begin(self, heading: _Heading) -> Part:
        run, tally = heading.run, heading.tally
        seats = run.plan.start().seats
        if not 0 <= run.first_game <= run.end_game <= run.plan.games:
            raise ValueError("the run's games lie outside its plan")
        if tally is None:
            return Part(run, Tally.of(run.plan))
        self.has_reports = True
        if not (tally.is_sound(seats) and tally.games <= run.end_game - run.first_game):
            raise ValueError("the report's tally does not add up")
        return Part(run, tally, heading.seconds)


def _text_of(raw: bytes) -> str:
    return raw.decode(errors="replace").removeprefix("\ufeff")


def _heading_of(fields: Any) -> _Heading:
    _check_format(fields)
    with suppress(KeyError, TypeError):  # reading the whole heading gives a better complaint
        plan = fields["run"]["plan"]
        new_game(plan["game"], len(plan["bots"]), plan["rules"])  # on the values as they were written
    return _HEADING.validate_python(fields)


def _record_of(fields: Any) -> Record:
    if isinstance(fields, dict) and "history" in fields:
        fields = {name: fields[name] for name in Record._fields if name in fields}
    return _RECORD.validate_python(fields)


def _check_format(heading: Any) -> None:
    with suppress(ValidationError):
        found = _ANY_HEADING.validate_python(heading).run.format_version
        if found != FORMAT_VERSION:
            advice = "; use the later release that wrote it" if found > FORMAT_VERSION else ""
            raise ValueError(
                f"its format_version is {found}, and this release reads {FORMAT_VERSION}{advice}"
            )


def _add(part: Part, record: Record) -> None:
    due = part.run.first_game + part.tally.games
    seats = len(part.run.plan.bots)
    if due == part.run.end_game:
        raise ValueError(f"game {record.game} follows the last game of the run")
    if record.game != due:
        raise ValueError(f"game {record.game} stands where game {due} should")
    if len(record.places) != seats or min(record.places) != 1 or max(record.places) > seats:
        raise ValueError(f"the places are not those of {seats} bots")
    if any(not 0 <= fault.bot < seats for fault in record.faults):
        raise ValueError("a fault belongs to no bot")
    part.tally.add(record)


def merge_parts(parts: list[Part]) -> tuple[Part, list[range]]:
    """Join the shards of one plan, and list the games that none has. A shard given twice counts once."""
    further_files = {label: digest for part in parts for label, digest in part.run.further_files.items()}
    first = replace(parts[0].run, further_files=further_files)
    whole = Part(replace(first, first_game=0, end_game=first.plan.games), Tally.of(first.plan))
    missing = []
    due = 0
    for part in sorted(parts, key=lambda part: (part.run.first_game, -part.tally.games)):
        if differences := part.run.differences(first):
            raise ArenaError(f"these are not shards of one run: one has {'; '.join(differences)}")
        if change := part.run.change_of_play(first):
            raise ArenaError(
                f"these shards cannot be merged, since {change}. The shards of each release still merge "
                "by themselves. For one report, play all the shards with one release."
            )
        start, stop = part.run.first_game, part.run.first_game + part.tally.games
        if stop <= due:
            continue
        if start < due:
            raise ArenaError(f"two shards both hold game {start}; split a run into one number of shards")
        missing.append(range(due, start))
        whole.tally.merge(part.tally)
        whole.seconds = max(whole.seconds, part.seconds)
        due = stop
    _say_what_is_not_compared([part.run for part in parts], first)
    return whole, [games for games in [*missing, range(due, first.plan.games)] if games]
