"""The ``[emm]`` table, less its datasets. Search defaults are those of Duivesteijn et al. (2010), section IV."""

from typing import Literal

from pydantic import Field

from runner.settings import Settings

Quality = Literal["weed", "edit_distance", "essential", "hellinger", "dependence"]


class EmmSettings(Settings):
    """How subgroups are searched for, scored and tested."""

    quality: Quality = Field(default="weed", description="what makes a subgroup exceptional")
    beam_width: int = Field(default=10, ge=1, le=10_000, description="subgroups refined at each level")
    depth: int = Field(default=2, ge=1, le=100, description="most conditions in a description")
    bins: int = Field(
        default=8, ge=2, le=1000, description="equal-frequency bins, whose bounds are a numeric column's cuts"
    )
    min_size: int = Field(default=20, ge=1, description="fewest rows in a subgroup")
    top: int = Field(default=100, ge=1, le=100_000, description="subgroups that are refitted and ranked")
    refits: int = Field(
        default=20, ge=1, le=1000, description="networks fitted on the whole data and on each ranked subgroup"
    )
    draws: int = Field(
        default=100, ge=0, le=100_000, description="random subsets, and random patterns, per leading subgroup"
    )
    permutations: int = Field(default=99, ge=0, le=100_000, description="whole searches on shuffled data")
    seed: int = Field(default=1, ge=0, lt=2**63, description="decides every random choice")
    missing_targets: Literal["drop", "state"] = Field(
        default="drop", description="leave out rows with a missing target, or make missing a value of its own"
    )
    constant_targets: Literal["isolate", "score"] = Field(
        default="isolate", description="give no arcs to a target that is constant in a subgroup, or let BDeu decide"
    )
    restarts: int = Field(default=0, ge=0, le=10_000, description="further climbs in each fit; the paper makes none")
    leading: int = Field(default=10, ge=1, le=100, description="most subgroups that the report leads with")
    max_overlap: float = Field(
        default=0.5,
        ge=0,
        le=1,
        description="greatest share of rows (intersection over union) common to two leading subgroups",
    )
