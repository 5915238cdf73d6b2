"""The names in `--bots`, and the files that those of a user's own bots stand for."""

import os
import re
import shlex
from dataclasses import dataclass, replace
from pathlib import Path

from charkoni_engine.bots import BUILT_IN_BOTS
from charkoni_engine.bots.parameters import split_parameters
from charkoni_engine.errors import quoted

from .errors import ArenaError

_PROGRAM = re.compile(r"\s*exec\s*:", re.IGNORECASE)
_NAME = re.compile(rf"""{_PROGRAM.pattern}(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^,])*|[^,]+""", re.IGNORECASE)
_PARAMETER = re.compile(r"\w+\s*=[^:]*")


@dataclass(frozen=True)
class OwnClass:
    """FILE.py:CLASS, with any parameters for its constructor."""

    file: Path
    class_name: str
    parameters: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class OwnWeights:
    """A built-in bot that plays by the weights in a file."""

    file: Path
    family: str
    parameters: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class OwnProgram:
    """exec:COMMAND. Of its `words`, those at `file_places` name the user's own files."""

    words: tuple[str, ...]
    file_places: tuple[int, ...] = ()


OwnBot = OwnClass | OwnWeights | OwnProgram


def split_names(text: str) -> list[str]:
    """The names between commas. A command keeps quoted commas, and key=value joins the bot before it."""
    names: list[str] = []
    for name in filter(None, map(str.strip, _NAME.findall(text))):
        if names and _PARAMETER.fullmatch(name):
            if _PROGRAM.match(names[-1]):
                raise ArenaError(f"put quotes round a comma in the command {quoted(names[-1])}")
            names[-1] += f":{name}"
        else:
            names.append(name)
    return names


def read_name(name: str) -> OwnBot | None:
    """What a name says, or None for a built-in bot that needs no file. No file is looked at."""
    if start := _PROGRAM.match(name):
        return OwnProgram(_words(name[start.end() :]))
    head, given = split_parameters(name)
    parameters = tuple(given.items())
    family, _, file = map(str.strip, head.partition(":"))
    if kind := BUILT_IN_BOTS.get(family.casefold()):
        return OwnWeights(Path(file), kind.name, parameters) if file and kind.takes_weights else None
    if ":" not in head and not head.endswith(".py"):
        return None
    file, _, class_name = map(str.strip, head.rpartition(":"))
    if not file or not class_name.isidentifier():
        raise ArenaError(f"name your own bot as FILE.py:CLASS, such as mybot.py:MyBot, not {quoted(name)}")
    return OwnClass(Path(file), class_name, parameters)


def _words(command: str) -> tuple[str, ...]:
    try:
        words = tuple(shlex.split(command))
    except ValueError as error:
        raise ArenaError(f"cannot read the command {quoted(command)}: {str(error).lower()}") from None
    if not words:
        raise ArenaError("exec: takes a command, such as 'exec:node mybot.js'")
    return words


def located(bot: OwnBot) -> OwnBot:
    """The bot with its files found on this machine."""
    if not isinstance(bot, OwnProgram):
        file = bot.file.expanduser()
        file.stat()  # so that a missing one is named as it was typed
        return replace(bot, file=file.resolve())
    program, *arguments = words = tuple(map(os.path.expanduser, bot.words))
    is_own = [_is_own_program(program), *map(os.path.isfile, arguments)]
    return OwnProgram(words, tuple(place for place in range(len(words)) if is_own[place]))


def _is_own_program(word: str) -> bool:
    """An interpreter is on the PATH, or is linked to from a virtual environment, and is installed instead."""
    is_installed = os.sep not in word or os.path.dirname(word) in os.get_exec_path() or os.path.islink(word)
    return os.path.isfile(word) and not is_installed


def files_of(bot: OwnBot) -> list[Path]:
    """Those that a located bot's name holds."""
    if isinstance(bot, OwnProgram):
        return [Path(os.path.abspath(bot.words[place])) for place in bot.file_places]
    return [bot.file]


def scripts_of(bot: OwnBot) -> list[Path]:
    """Those of its files that are Python."""
    return [file for file in files_of(bot) if isinstance(bot, OwnClass) or file.suffix == ".py"]


def without_paths(name: str) -> str:
    """What, beside its digest, tells one of a user's bots from another."""
    match read_name(name):
        case OwnClass(_, called, parameters) | OwnWeights(_, called, parameters):
            return f"{called} {sorted(parameters)}"
        case OwnProgram():
            return "exec"
    return name
