"""How play has changed from release to release, by which runs of two releases know that they agree."""

import re
from collections import Counter
from typing import NamedTuple

from charkoni_engine.arena import Plan
from charkoni_engine.bots import BUILT_IN_BOTS

from .cast import Cast
from .imports import with_imports
from .names import OwnBot, scripts_of

GAME = "the game"
HINTS = "rank_actions"
_NAMES_BUILT_IN_BOTS = re.compile(rb"charkoni_engine(\.|\s+import\s+(\([^)]*|.*)\b)bots\b")


class Change(NamedTuple):
    """After it, the same seed may give other games."""

    part: str  # a built-in bot, `HINTS`, or `GAME` for rules, dice and seating
    game: str | None = None  # None for all


# Stored runs hold counts of these, so none is ever removed or altered once it is released.
CHANGES = [
    Change(HINTS),  # in 2.0.0, from `hard` to `expert`
]


def revisions_of(plan: Plan, cast: Cast) -> dict[str, int]:
    """How often each part that decides a plan's games has changed. One that never has is left out."""
    parts = {GAME, *(name.partition(":")[0].strip().casefold() for name in plan.bots)}
    if any(map(_may_ask_built_in_bots, cast.bots.values())):
        parts |= {HINTS, *BUILT_IN_BOTS}
    in_game = (change.part for change in CHANGES if change.game in (None, plan.game))
    return dict(Counter(part for part in in_game if part in parts))


def _may_ask_built_in_bots(bot: OwnBot) -> bool:
    texts = (module.read_bytes() for script in scripts_of(bot) for module in with_imports(script))
    return any(map(_NAMES_BUILT_IN_BOTS.search, texts))
