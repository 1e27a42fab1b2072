"""An EMM run as stored tasks."""

from dataclasses import dataclass, field

from runner.cores import cpu_seconds
from runner.digest import digest
from runner.emm import tasks
from runner.emm.data import MiningData
from runner.emm.settings import EmmSettings
from runner.emm.summaries import overview
from runner.emm.tasks import Identity
from runner.experiment.execution.task import KeyParts, Outcome, Task


@dataclass
class MiningInputs:
    data: MiningData

    def warm_up(self, job: tuple[Identity, int]) -> None:
        tasks.warm_up(job[0]["quality"])

    def run(self, job: tuple[Identity, int]) -> Outcome:
        start = cpu_seconds()
        value = tasks.run_task(self.data, *job)
        return Outcome(details={"value": value}, seconds={"fit": cpu_seconds() - start})


@dataclass
class MiningPlan:
    """One dataset's tasks. The later ones join when the search has said which subgroups they are about."""

    dataset: str
    data: MiningData
    settings: EmmSettings
    identities: dict[str, Identity] = field(default_factory=dict)
    """By key."""

    def __post_init__(self) -> None:
        self.overview = overview(self.data, self.settings).model_dump()
        self.add(tasks.first_tasks(self.settings))

    @property
    def inputs_name(self) -> str:
        return f"emm-{self.data.digest}"

    def add(self, identities: list[Identity]) -> None:
        self.identities |= {digest(self.data.digest, identity): identity for identity in identities}

    def seconds_after_search(self) -> float:
        """The CPU time of the later tasks, while the search that decides them is still to come."""
        return sum(tasks.estimate_seconds(self.data, tasks.expected_later_tasks(self.data, self.settings)))

    def tasks(self, keys: list[str], threads: int) -> list[Task]:
        """The tasks of some keys, with their times as a short probe estimates them."""
        identities = [self.identities[key] for key in keys]
        costs = tasks.estimate_seconds(self.data, identities) if keys else []
        return [self.task(key, threads, batch, cost) for batch, (key, cost) in enumerate(zip(keys, costs, strict=True))]

    def task(self, key: str, threads: int, batch: int = 0, cost: float = 0.0) -> Task:
        identity = self.identities[key]
        return Task(
            key=key,
            parts=KeyParts(self.data.digest, "", digest(identity), ""),
            inputs_name=self.inputs_name,
            job=(identity, threads),
            batch=batch,
            algorithm=f"{self.inputs_name}/{identity['stage']}",
            cost=cost,
        )
