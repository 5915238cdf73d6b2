from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

from charkoni_server.base.settings.types import Seconds


class GameSettings(BaseModel):
    """Games"""

    idle_timeout: Seconds = Field(86400, description="Seconds without a change after which a game ends.")
    room_timeout: Seconds = Field(3600, description="Seconds without a change after which a room closes.")
    rematch_timeout: Seconds = Field(
        120,
        description="Seconds for which a rematch is on offer, or its turn timeout if that is longer.",
    )
    turn_notice_delay: Seconds = Field(
        1, description="Seconds that a turn waits before its player is told of it, or half its clock if less."
    )
    absence_timeout: Seconds = Field(
        30, description="Seconds after which a host who is gone hands over, and a silent player is absent."
    )
    finished_ttl: Seconds = Field(86400, description="Seconds for which a finished game is kept.")
    storage_limit: int | None = Field(
        None,
        ge=1,
        le=2**30,
        description="MiB of Redis that players share. If unset, it is Redis's maxmemory, or else 1,024; "
        "in local use there is then no limit.",
    )
    words_dir: Annotated[Path, AfterValidator(Path.expanduser)] | None = Field(
        None, description="A folder of language files, such as fr.toml, that add to the games' words."
    )
    game_cache_size: int = Field(
        10_000, ge=0, description="Games that a replica remembers, to save a read of Redis on each move."
    )
