"""The contents of a run's own bots, by which a resumed or merged run knows them again."""

import hashlib
import os
import shlex
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from .cast import Cast
from .imports import with_imports
from .names import OwnBot, OwnProgram, files_of, scripts_of


def digest_of(bot: OwnBot) -> str:
    """The SHA-256 of a located bot's file, or of its command with each file's own in place of its path."""
    if not isinstance(bot, OwnProgram):
        return _of_file(bot.file)
    words = [_of_file(Path(word)) if n in bot.file_places else word for n, word in enumerate(bot.words)]
    return _of_text(shlex.join(words))


def further_digests(
    names: Sequence[str], cast: Cast, sent: Iterable[Path], records: Path | None
) -> dict[str, str]:
    """Of the other files that decide how the bots play, under labels that are the same on any machine."""
    digests = {
        f"{label} (bot {names.index(name) + 1})": _of_file(file)
        for name, bot in cast.bots.items()
        for label, file in (*_modules(bot), *_named_data(bot))
    }
    for path in sent:
        label, found = f"{os.path.normpath(path)} (--send)", path.expanduser()
        digests[label] = _of_folder(found, records) if found.is_dir() else _of_file(found)
    return digests


def _modules(bot: OwnBot) -> Iterator[tuple[str, Path]]:
    for script in scripts_of(bot):
        yield from ((str(one.relative_to(script.parent)), one) for one in with_imports(script)[1:])


def _named_data(bot: OwnBot) -> Iterator[tuple[str, Path]]:
    """The files in key=FILE and --key=FILE, which a bot may look for here or beside itself."""
    if isinstance(bot, OwnProgram):
        values = [word.partition("=")[2] for word in bot.words]
    else:
        values = [value for _, value in bot.parameters]
    folders = [Path(), *(file.parent for file in files_of(bot))]
    for value in values:
        places = (os.path.join(folder, os.path.expanduser(value)) for folder in folders)
        if found := next(filter(os.path.isfile, places), None):
            yield value, Path(found)


def _of_folder(folder: Path, records: Path | None) -> str:
    """Without what the run itself writes there."""
    written = records and records.resolve()
    files = {
        str(file.relative_to(folder)): _of_file(file)
        for file in folder.rglob("*")
        if file.is_file() and file.parent.name != "__pycache__" and file.resolve() != written
    }
    return _of_text(repr(sorted(files.items())))


def _of_file(file: Path) -> str:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()


def _of_text(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()
