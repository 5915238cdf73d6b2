"""What the page and the terminal need of a board."""

from collections import Counter
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from ..catalog import new_game
from ..gametype import GameType
from .sampling import draw_states, examples
from .shapes import are_neighbours, bounds, grid_squares

MOST_COLUMNS = 80 // 3  # a terminal gives each three characters


class BoardChecks:
    def test_cells_fit_the_picture_and_a_terminal_without_overlapping(
        self, kind: GameType, seats: int
    ) -> None:
        board = new_game(kind.name, seats).board
        squares = [square for cell in board.cells for square in grid_squares(cell)]
        shared = [square for square, cells in Counter(squares).items() if cells > 1]
        assert not shared, f"several cells take these squares of the text grid: {shared}"
        assert board.columns <= MOST_COLUMNS
        outside = [(x, y) for x, y in squares if not (0 <= x < board.columns and 0 <= y < board.rows)]
        assert not outside, f"these squares are outside the text grid: {outside}"
        for index, cell in enumerate(board.cells):
            left, top, right, bottom = bounds(cell)
            assert cell.id == index
            is_in_picture = 0 <= left < right <= board.width and 0 <= top < bottom <= board.height
            assert is_in_picture, f"cell {index} ({cell.kind}) does not fit in the picture"
            for x, y in (cell.center, *cell.spots):
                is_in_cell = left < x < right and top < y < bottom
                assert is_in_cell, f"the spot ({x}, {y}) is outside cell {index} ({cell.kind})"

    def test_every_route_leads_from_a_nest_with_room_for_all_to_a_home(
        self, kind: GameType, seats: int
    ) -> None:
        state = new_game(kind.name, seats)
        for number, arm in enumerate(state.board.arms):
            nest, home = state.board.cells[arm.route[0]], state.board.cells[arm.route[-1]]
            assert (nest.kind, nest.arm, home.kind) == ("nest", number, "home")
            assert len(nest.spots) >= len(state.steps[0])
            assert state.board.cells[arm.route[1]].start

    @examples(4)
    @given(data=st.data())
    def test_every_path_joins_neighbouring_cells(
        self, kind: GameType, seats: int, data: st.DataObject
    ) -> None:
        states = draw_states(data, kind, seats, 150)
        hops: set[tuple[int, int]] = set()
        for action in {action for state in states for action in state.actions() if action.kind != "decline"}:
            assert action.path
            hops.update(pairwise((action.from_cell, *action.path)))
        for ends in hops:
            cells = [states[0].board.cells[end] for end in ends]
            assert any(cell.kind in ("nest", "jail", "rest") for cell in cells) or are_neighbours(*cells), (
                f"a path hops between cells {ends}, which are not neighbours in the picture"
            )
