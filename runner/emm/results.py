"""What mining tasks store, and what a report reads. The fields' names are those of the store's JSON."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from runner.emm.settings import EmmSettings


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class Places(Record):
    """The two coordinates of each row that has both."""

    names: list[str]
    rows: list[int]
    coordinates: list[list[float]]


class Overview(Record):
    """One dataset and the settings that it was mined with."""

    settings: EmmSettings
    digest: str
    n_rows: int
    n_descriptors: int
    n_groups: int | None = None
    targets: list[str]
    states: list[list[str]]
    present: list[int | None]
    """For each target that says whether a row has something, the state that says it has."""
    counts: list[list[int]]
    """How many rows have each state of each target."""
    listed: list[str]
    map: Places | None
    notes: list[str]
    warnings: list[str]


class Summary(Record):
    """A subgroup's line in a ranking. What its quality does not define is None."""

    description: str
    words: str
    conditions: int
    size: int
    quality: float
    entropy: float
    distance: float | None = None
    quality_sd: float | None = None
    quality_min: float | None = None
    quality_max: float | None = None
    p: float | None = None
    """Of the test of dependence. For a listed subgroup it is not yet corrected for the others that are listed."""


class Members(Record):
    """A subgroup's rows: their numbers in the file, the values of the described columns, and each target's codes."""

    rows: list[int]
    described: list[tuple[str, list[str]]]
    targets: list[list[int]]


class EdgeChange(Record):
    """An edge that differs between a subgroup's network and the whole data's."""

    kind: Literal["lost", "gained", "opposite"]
    a: int
    b: int
    state_a: int
    state_b: int
    """The states whose covariance changes most."""
    size: float
    """That change."""
    here: list[list[int]]
    elsewhere: list[list[int]]
    """Counts of rows, [[neither, only b], [only a, both]]."""
    share_here: float
    share_whole: float
    """The share of the refits that have the edge."""


class Networks(Members):
    """A subgroup's rows, with its network and the whole data's. An edge is [from, to, 1 if it is directed]."""

    whole_edges: list[list[int]]
    edges: list[list[int]]
    changes: list[EdgeChange]


class OddsRatio(Record):
    """An estimate with its 95% interval."""

    estimate: float
    low: float
    high: float


class LinkChange(Record):
    """The odds ratio between a state of target a and a state of target b, given other targets and the covariates."""

    a: int
    b: int
    state_a: int
    state_b: int
    inside: OddsRatio
    outside: OddsRatio
    p: float
    """Corrected for the subgroup's other links, and not for other subgroups."""


class Detail(Record):
    """A leading or listed subgroup. A distance fills in ``portrait``; "dependence", ``members`` and ``links``."""

    summary: Summary
    portrait: Networks | None = None
    members: Members | None = None
    links: list[LinkChange] = []


class DependenceSearch(Record):
    """What a search by "dependence" gives beside its ranking."""

    tested: int
    leading: list[Detail]
    detectable_at_best: float
    detectable_typically: float
    """The factor by which one link's odds ratio must differ, in a third of the rows, to have a fair chance: for the
    link that the rows measure best, and for the median link."""
    covariates: int
    covariates_complete: bool


class SearchResult(Record):
    candidates: int
    """How many sets of rows were scored."""
    subgroups: list[Summary]
    dependence: DependenceSearch | None = None


class ShuffledSearch(Record):
    best: float


class RandomQualities(Record):
    qualities: list[float]
