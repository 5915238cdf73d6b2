from pydantic import BaseModel, Field

from charkoni_server.base.settings.types import Seconds


class ResultSettings(BaseModel):
    """Results and ratings"""

    ratings: bool = Field(True, description="Keep ratings and leaderboards.")
    result_ttl: Seconds = Field(30 * 86400, description="Seconds for which a result is kept.")
    max_results: int = Field(
        100_000,
        ge=1,
        description="Results that are kept of one creator's games. Past it, the oldest are dropped.",
    )
    share_results: bool = Field(
        False, description="Give a service's feed the games that others created too, except private ones."
    )
