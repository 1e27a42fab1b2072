"""The ``[emm]`` table, less its datasets. Search defaults are those of Duivesteijn et al. (2010), section IV."""

from typing import Literal

from pydantic import Field

from runner.settings import Settings

Quality = Literal["weed", "edit_distance", "essential", "hellinger"]


class EmmSettings(Settings):
    """How subgroups are searched for, scored and tested."""

    quality: Quality = Field("weed", description="how a subgroup's network is compared with the whole data's")
    beam_width: int = Field(10, ge=1, le=10_000, description="subgroups refined at each level")
    depth: int = Field(2, ge=1, le=100, description="most conditions in a description")
    bins: int = Field(8, ge=2, le=1000, description="equal-frequency bins, whose bounds are a numeric column's cuts")
    min_size: int = Field(20, ge=1, description="fewest rows in a subgroup")
    top: int = Field(100, ge=1, le=100_000, description="subgroups that are refitted and ranked")
    refits: int = Field(20, ge=1, le=1000, description="networks fitted on the whole data and on each ranked subgroup")
    draws: int = Field(100, ge=0, le=100_000, description="random subsets, and random patterns, per leading subgroup")
    permutations: int = Field(99, ge=0, le=100_000, description="whole searches on shuffled data")
    seed: int = Field(1, ge=0, lt=2**63, description="decides every random choice")
    missing_targets: Literal["drop", "state"] = Field(
        "drop", description="leave out rows with a missing target, or make missing a value of its own"
    )
    restarts: int = Field(0, ge=0, le=10_000, description="further climbs in each fit; the paper makes none")
    leading: int = Field(10, ge=1, le=100, description="most subgroups that the report leads with")
    max_overlap: float = Field(
        0.5, ge=0, le=1, description="greatest share of rows (intersection over union) common to two leading subgroups"
    )
