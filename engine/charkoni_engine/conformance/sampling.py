"""Games under random rules, from random positions, played at random."""

from collections.abc import Iterator
from itertools import islice

from hypothesis import HealthCheck, Phase, reject, settings
from hypothesis import strategies as st

from ..catalog import new_game
from ..errors import InvalidPositionError, InvalidRulesError
from ..gametype import GameType
from ..options import Option
from ..rng import Rng
from ..state import State

seeds = st.integers(0, 2**32)


def examples(count: int) -> settings:
    """The same `count` examples in every run."""
    return settings(
        max_examples=count,
        derandomize=True,
        database=None,
        deadline=None,
        phases=(Phase.generate, Phase.shrink),
        suppress_health_check=list(HealthCheck),
    )


def draw_start(data: st.DataObject, kind: GameType, seats: int) -> State:
    """A game under random rules, from its own start or from a random position."""
    rules: dict[str, int] = {}
    for option in kind.options:
        if option.name != "max_throws":
            wider = {**rules, option.name: data.draw(_values_of(option), label=option.name)}
            try:
                new_game(kind.name, seats, wider)
            except InvalidRulesError:
                continue
            rules = wider
    start = new_game(kind.name, seats, rules)
    if data.draw(st.booleans(), label="from a position"):
        game, rng = start.table().game, Rng(data.draw(seeds))
        choices = [*range(game.lowest_step, game.last_step + 1), *[game.last_step - n for n in range(4)] * 4]
        for _ in range(100):
            steps = [[choices[rng.below(len(choices))] for _ in row] for row in start.steps]
            try:
                return new_game(kind.name, seats, rules, steps=steps)
            except InvalidPositionError:
                continue
        reject()
    return start


def draw_states(data: st.DataObject, kind: GameType, seats: int, most: int) -> list[State]:
    """Such a start, and at most `most` states that follow it."""
    start = draw_start(data, kind, seats)
    return [start, *islice(random_states(start, data.draw(seeds)), most)]


def random_states(state: State, seed: int) -> Iterator[State]:
    """Yield every later state of a random game, declining now and then where that is allowed."""
    rng = Rng(seed)
    while not state.is_over:
        if state.must_throw:
            cup = state.table().cup()
            state = state.after_throw(cup.faces(cup.random_throw(rng)))
        else:
            state = state.after(state.actions()[rng.below(len(state.actions()))])
        yield state


def _values_of(option: Option) -> st.SearchStrategy[int]:
    if isinstance(option.default, bool):
        return st.booleans()
    return st.sampled_from(option.choices or range(option.minimum, option.maximum + 1))
