"""The command `train`. It imports the learning libraries when it runs, since they are an extra."""

import math
import os
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from charkoni_cli.flags import read_rules, refuse
from charkoni_cli.terminal import fail
from charkoni_engine import RulesError, new_game

EXTRA_LIBRARIES = ("jax", "optax", "scipy")


def train(
    game: Annotated[str, Argument(metavar="GAME", help="The game, such as parchis or ludo.")],
    out: Annotated[
        Path, Option(metavar="FILE", help="Where to write the weights, which play as expert:FILE.")
    ],
    seats: Annotated[
        int | None,
        Option(metavar="N", help="How many seats play.", show_default="4, where the game has them"),
    ] = None,
    rule: Annotated[
        list[str] | None, Option(metavar="K=V", help="A house rule. Repeat, or use commas.")
    ] = None,
    preset: Annotated[str | None, Option(metavar="NAME", help="A named set of house rules.")] = None,
    games: Annotated[int, Option(metavar="N", min=1, max=10**9, help="How many games to learn from.")] = 3000,
    seed: Annotated[int, Option(metavar="S", min=0, help="The same seed gives the same weights.")] = 0,
    rate: Annotated[
        float, Option(metavar="R", min=1e-6, max=0.01, help="The learning rate, which falls to 0 from here.")
    ] = 0.004,
    start_from: Annotated[
        Path | None, Option(metavar="FILE", help="Go on from weights for a route of the same length.")
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace FILE if it exists.")] = False,
) -> None:
    """Learn weights for the expert bot by self-play. The same command resumes a run that was stopped."""
    try:
        start = new_game(game, seats, read_rules(rule or []), preset=preset)
    except RulesError as error:
        refuse(str(error))
    if math.isnan(rate):
        refuse("--rate takes a number, such as 0.002")
    if out.is_dir() or not out.parent.is_dir():
        refuse(f"--out takes a file in a folder that exists, not {str(out)!r}")
    if out.exists() and out.stat().st_size and not overwrite:
        refuse(f"{out} exists. Choose another name, or add --overwrite")
    if not all(map(find_spec, EXTRA_LIBRARIES)):
        fail("training needs an extra: pip install 'charkoni[train]'")
    _use_one_thread()
    from charkoni_training.course import Syllabus

    from .run import read_weights, run_training

    try:
        run_training(
            Syllabus(start, games, seed, rate, read_weights(start_from) if start_from else None), out
        )
    except OSError as error:
        fail(f"{error.filename or out}: {error.strerror}")
    except RulesError as error:
        refuse(f"{start_from}: {error}")


def _use_one_thread() -> None:
    """The network is so small that threads and accelerators only slow JAX down."""
    os.environ.setdefault("PJRT_NPROC", "1")
    import jax

    jax.config.update("jax_platforms", "cpu")
    jax.config.update("jax_cpu_enable_async_dispatch", False)
