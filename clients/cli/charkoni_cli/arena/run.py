"""What one `charkoni arena` command is to play, read from its options."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

from charkoni_engine.arena import Plan
from charkoni_engine.errors import quoted

from .cast import Cast
from .digests import digest_of, further_digests
from .errors import ArenaError
from .names import without_paths
from .revisions import revisions_of

FORMAT_VERSION = 1  # of records and reports
MOST_RECORDED_THROWS = 20_000  # of a game whose moves are written, which bounds a line's length


@dataclass(frozen=True)
class Run:
    """Games `first_game` up to `end_game` of a plan, and all else that decides their results."""

    format_version: int
    release: str  # the one that began the run
    plan: Plan
    first_game: int
    end_game: int
    own_bots: dict[str, str]  # the SHA-256 of each one's file or command
    move_timeout_ms: int
    has_moves: bool = False  # its records have
    # The SHA-256 of its bots' modules and data. One that only one of two runs lists is not compared.
    further_files: dict[str, str] = field(default_factory=dict)
    revisions: dict[str, int] = field(default_factory=dict)  # of its rules and built-in bots

    def differences(self, other: "Run") -> list[str]:
        """What the two runs were asked to play differently."""
        pairs: dict[str, tuple[object, object]] = {
            name: (getattr(self.plan, name), getattr(other.plan, name)) for name in ("game", "games", "seed")
        }
        is_same_cast = self._bots_without_paths() == other._bots_without_paths()
        if not is_same_cast:
            pairs["bots"] = (self.plan.bots, other.plan.bots)
        if self.plan.game == other.plan.game:
            rules, others = self.plan.start().rules, other.plan.start().rules  # with the options added since
            pairs |= {name: (value, others[name]) for name, value in rules.items()}
        if self.own_bots:
            pairs["move timeout"] = (self.move_timeout_ms, other.move_timeout_ms)
        found = [
            f"{name} {quoted(one)}, not {quoted(two)}" for name, (one, two) in pairs.items() if one != two
        ]
        if self.plan.positions != other.plan.positions:
            found.append("other starting positions")
        if is_same_cast:
            names = zip(self.plan.bots, other.plan.bots, strict=True)
            edited = {one for one, two in names if self.own_bots.get(one) != other.own_bots.get(two)}
            theirs = other.further_files
            edited |= {label for label, own in self.further_files.items() if theirs.get(label, own) != own}
            found += [f"another version of {name}" for name in sorted(edited)]
        return found

    def change_of_play(self, other: "Run") -> str | None:
        """Why runs with no `differences` still cannot be counted together, if they cannot."""
        changed = sorted({part for part, _ in self.revisions.items() ^ other.revisions.items()})
        if not changed:
            return None
        return (
            f"{' and '.join(changed)} may play these games differently in releases "
            f"{quoted(self.release)} and {quoted(other.release)}"
        )

    def _bots_without_paths(self) -> list[str]:
        """A file is known by its contents, since machines keep it in different places."""
        return [without_paths(name) if name in self.own_bots else name for name in self.plan.bots]


def make_run(
    plan: Plan, cast: Cast, shard: str, has_moves: bool, sent: Iterable[Path], records: Path | None
) -> Run:
    """Check the options that only `arena` has, as they were typed."""
    numbers = re.fullmatch(r"\s*(\d{1,13})\s*/\s*(\d{1,13})\s*", shard)
    if numbers is None:
        raise ArenaError(f"--shard takes I/N, such as 0/4, not {quoted(shard)}")
    if has_moves and plan.rules["max_throws"] > MOST_RECORDED_THROWS:
        raise ArenaError(f"--moves takes games whose max_throws is at most {MOST_RECORDED_THROWS:,}")
    part = plan.shard(int(numbers[1]), int(numbers[2]))
    digests = {name: digest_of(bot) for name, bot in cast.bots.items()}
    further_files = further_digests(plan.bots, cast, sent, records)
    return Run(
        format_version=FORMAT_VERSION,
        release=version("charkoni"),
        plan=plan,
        first_game=part.start,
        end_game=part.stop,
        own_bots=digests,
        move_timeout_ms=cast.move_timeout_ms,
        has_moves=has_moves,
        further_files=further_files,
        revisions=revisions_of(plan, cast),
    )
