"""The one-move heuristic of `medium`."""

from typing import Final, final

from mypy_extensions import i64

from ..game import Game
from ..packing import WAITING, first_piece, has_bit, move_piece, owner_of, worth_of
from ..rng import Rng
from ..table import Table, empty_table
from .goal import has_own_goal, nearness
from .policy import Policy
from .reach import reach_of
from .weights import Temper

# Worth is counted in lengths of the route.
IN_PLAY: Final = 2.0
CAPTURE: Final = 0.2
ANOTHER_THROW: Final = 0.1
UNSPENT: Final = 4.0  # times the values left on the pile
GOAL: Final = 2.0  # times the gain in `goal.nearness`
WIN: Final = 100.0


@final
class Medium(Policy):
    """Tries each move by itself, and weighs progress, captures, bonuses and danger."""

    def __init__(self, game: Game, temper: Temper) -> None:
        super().__init__(game)
        self._temper: Final = temper
        self._reach: Final = reach_of(game)
        self._has_own_goal: Final = has_own_goal(game)
        self._in_play: Final = 0.0 if game.lowest_step > WAITING else IN_PLAY  # there, all always are
        self._after: Final = empty_table(game)
        self._later: Final = empty_table(game)

    def choose(self, table: Table, rng: Rng) -> i64:
        best = table.moves[0]
        if table.move_count == 1:
            return best
        best_score = -1e9
        for index in range(table.move_count):
            score = self._score(table, table.moves[index], self._after)
            if self._temper.sees_next_move and self._after.move_count:
                score += self._best_next_score(self._after) - self._unspent(self._after)
            if score > best_score:
                best, best_score = table.moves[index], score
        return best

    def _best_next_score(self, table: Table) -> float:
        best = -1e9
        for index in range(table.move_count):
            best = max(best, self._score(table, table.moves[index], self._later))
        return best

    def _unspent(self, table: Table) -> float:
        """The part of `_score` that stands in for the moves still to come."""
        total: i64 = 0
        for index in range(table.pile_size):
            total += worth_of(table.pile[index])
        return UNSPENT * float(total) / float(self.game.home_step)

    def _score(self, table: Table, move: i64, after: Table) -> float:
        """What a move gains. It is played on `after`."""
        game = self.game
        after.copy_from(table)
        after.play(move)
        owner = owner_of(move_piece(move))
        score = CAPTURE if table.victims(move) else 0.0
        for piece in game.all_pieces:
            if after.steps[piece] != table.steps[piece]:
                gain = self._worth(after.steps[piece]) - self._worth(table.steps[piece])
                score += gain if owner_of(piece) == owner else -gain
        for piece in range(first_piece(owner), first_piece(owner) + game.pieces):
            if after.cells[piece] in (table.cells[move_piece(move)], table.target(move)):
                score += self._prospects(after, piece)
            if table.cells[piece] in (table.cells[move_piece(move)], table.target(move)):
                score -= self._prospects(table, piece)
        if self._has_own_goal:
            score += GOAL * (nearness(after, owner) - nearness(table, owner))
            if game.can_finish_early and after.is_skipped(owner):
                return WIN
        if after.seat == table.seat:
            score += ANOTHER_THROW * float(after.earned_throws + (1 if after.must_throw else 0))
            for index in range(after.pile_size):  # singly, since rounding decides ties in stored arena runs
                score += UNSPENT * float(worth_of(after.pile[index])) / float(game.home_step)
        return score

    def _worth(self, step: i64) -> float:
        game = self.game
        lead = float(min(game.lead(step), game.inner_step)) / float(game.home_step)
        worth = self._in_play + lead + self._temper.urgency * lead * lead if lead else 0.0
        if step >= game.inner_step:
            worth += self._temper.inner
        return worth + self._temper.home if step >= game.home_step else worth

    def _prospects(self, table: Table, piece: i64) -> float:
        """What a piece may gain by hunting from where it stands, less what it may lose there."""
        game = self.game
        reach = self._reach
        temper = self._temper
        if not WAITING < table.steps[piece] < game.home_step:
            return 0.0
        near = far = prey = 0.0
        is_alone = table.stack_size(piece) == 1
        for other in game.all_pieces:
            step = table.steps[other]
            is_ally = has_bit(game.side_seats[owner_of(piece)], owner_of(other))
            if is_ally or table.is_jailed(other) or step >= game.home_step or table.has_twin_before(other):
                continue
            is_hunter = is_alone or game.can_hit(table, other, piece)
            if step == WAITING:
                if is_hunter:
                    their_step = reach.threats.step_of(owner_of(other), table.cells[piece])
                    near += reach.near_nest[their_step]
                    far += reach.far_nest[their_step]
                continue
            behind = self._distance(table, other, piece) if is_hunter else i64(0)
            near += reach.near[behind]
            far += reach.far[behind]
            ahead = self._distance(table, piece, other)
            if ahead and game.is_exposed(table, other) and game.can_hit(table, piece, other):
                prey += reach.near[ahead] + reach.far[ahead]
        risk = temper.besieged * far
        if game.is_exposed(table, piece):
            risk = temper.exposed + temper.near * near / (1.0 + near) + temper.far * far
        stacked = temper.stacked if table.has_twin_before(piece) else 0.0
        return temper.chase * prey - risk * self._worth(table.steps[piece]) - stacked

    def _distance(self, table: Table, piece: i64, other: i64) -> i64:
        """How far a piece must go to land on another, or 0 if it never can."""
        step = self._reach.threats.step_of(owner_of(piece), table.cells[other])
        return 0 if step == WAITING else max(0, self.game.distance(table, piece, step))
