"""An Experimenter results file as a study: a fit per dataset, scheme, run and fold."""

import math
from collections import Counter, defaultdict
from pathlib import PurePath

from runner import metrics
from runner.errors import InputError
from runner.study import DatasetInfo, Fit, LearnerInfo, SplitScheme, Study, Task
from runner.weka.columns import FIRST_CLASS, FOLD_FAMILY, OUR_VERSION
from runner.weka.learners import weka_learner
from runner.weka.readers.results_rows import Rows
from runner.words import unused_name

_KEYS = ("key_dataset", "key_run", "key_fold", "key_scheme", "key_scheme_options", "key_scheme_version_id")
_CUT_OFF = "the file is cut off, or the experiment did not finish"


def read_results(rows: Rows, source: str) -> Study:
    regression = "correlation_coefficient" in rows.columns and "percent_correct" not in rows.columns
    task: Task = "regression" if regression else "classification"
    _check_columns(rows, task, source)
    study = Study(source)
    absent = [""] * len(rows.places)
    keys = list(zip(*(rows.columns.get(key, absent) for key in _KEYS[3:]), strict=True))
    learners = _learners(keys, rows, source)
    study.learners = list(learners.values())
    study.fits = [_fit(rows, row, learners[key].name, task, source) for row, key in enumerate(keys)]
    _separate_repeated(study, source)
    by_dataset = defaultdict(list)
    for fit in study.fits:
        by_dataset[fit.dataset].append(fit)
    ours = FOLD_FAMILY.lower() in rows.columns
    if not ours:
        _check_complete(study, by_dataset, rows, source)
    for name, fits in by_dataset.items():
        info = DatasetInfo(name, relation=name, task=task)
        info.positive = FIRST_CLASS if "f_measure" in rows.columns else None
        if not ours:
            _describe_validation(info, fits, {learner.name for learner in study.learners if "ZeroR" in learner.scheme})
        study.datasets.append(info)
    if any(fit.n_train is None or fit.n_test is None for fit in study.fits) and not ours:
        study.warnings.append(f"{source} lacks the numbers of instances, which the corrected t-test needs.")
    return study


def _check_columns(rows: Rows, task: Task, source: str) -> None:
    names = rows.columns
    if "key_dataset" not in names and "key_scheme" not in names:
        raise InputError(f"{source} is a dataset, not results; to run learners on it, start with: init --data {source}")
    if extra := [name for name in names if name.startswith("key_") and name not in _KEYS]:
        raise InputError(f"{source} has the key column {extra[0]}; only cross-validation and splits can be read")
    if "num_fold" in names or f"avg_{metrics.default(task).weka.lower()}" in names:
        raise InputError(f"{source} holds averages over folds; run the experiment without AveragingResultProducer")
    for needed in ("Key_Dataset", "Key_Run", "Key_Scheme", metrics.default(task).weka):
        if needed.lower() not in names:
            raise InputError(f"{source} has no column {needed}, so it is cut off or not the Experimenter's results")
    if not rows.places:
        raise InputError(f"{source} has a header but no results; {_CUT_OFF}")


def _learners(keys: list[tuple[str, ...]], rows: Rows, source: str) -> dict[tuple[str, ...], LearnerInfo]:
    learners: dict[tuple[str, ...], LearnerInfo] = {}
    for row, key in enumerate(keys):
        if key in learners:
            continue
        scheme, options, version = key
        name = version.removeprefix(OUR_VERSION)
        try:
            if name != version and not scheme.startswith("weka."):
                learner = LearnerInfo(name, "weka", name, source=source, imported=True)
            else:
                learner = weka_learner(f"{scheme} {'' if options == '?' else options}", source)
        except InputError as error:
            raise InputError(f"{rows.places[row]}: {error}") from None
        wanted = name if name != version else learner.name
        learner.name = learner.entry = unused_name(wanted, (other.name for other in learners.values()))
        learners[key] = learner
    return learners


def _fit(rows: Rows, row: int, learner: str, task: Task, source: str) -> Fit:
    def number(column: str, low: float = -math.inf, high: float = math.inf) -> float | None:
        cell = rows.columns[column.lower()][row] if column.lower() in rows.columns else "?"
        if cell in ("?", "NaN") or (high == math.inf and cell in ("Infinity", "inf")):
            return None  # a relative error is infinite where the test rows all equal the training mean
        try:
            value = float(cell.replace(",", "."))
        except ValueError:
            value = math.nan
        if not math.isfinite(value) or not low <= value <= high:
            raise InputError(f'{rows.places[row]}: {column} cannot be "{cell}"')
        return value

    def count(column: str) -> int:
        value = number(column, -(2**31) if column == "Key_Run" else 0, 2**32)
        if value is None or not value.is_integer():
            raise InputError(f"{rows.places[row]}: {column} is not a whole number")
        return int(value)

    if rows.columns["key_dataset"][row] == "?" and FOLD_FAMILY.lower() not in rows.columns:
        raise InputError(f"{rows.places[row]}: Key_Dataset is empty")
    fit = Fit(
        rows.columns["key_dataset"][row],
        learner,
        repeat=count("Key_Run"),
        machine={"cpu": f"the machine of {PurePath(source).name}"},
    )
    fit.fold = (count("Key_Fold") or None) if "key_fold" in rows.columns else 1
    fit.n_train = number("Number_of_training_instances", 0, 1e15)
    fit.n_test = number("Number_of_testing_instances", 0, 1e15)
    fit.fit_seconds, fit.predict_seconds = number("UserCPU_Time_training"), number("UserCPU_Time_testing")
    if family := rows.columns.get(FOLD_FAMILY.lower()):
        fit.split_scheme = SplitScheme.decode("" if family[row] in ("?", "unknown") else family[row])
    for metric in metrics.of_task(task):
        lowest = -math.inf if metric.name == "kappa" else -1.000001 if metric.maximum == 1 else 0
        if metric.weka and (value := number(metric.weka, lowest, (metric.maximum or math.inf) + 1e-6)) is not None:
            fit.metrics[metric.name] = value
    if (n_correct := number("Number_correct", 0, 1e15)) is not None:
        fit.metrics["n_correct"] = n_correct
    if fit.metrics.get("recall") == 0:
        fit.metrics.setdefault("f1", 0.0)  # Weka 3.9 leaves it out, which would take the worst folds out of a mean
    if (needed := metrics.default(task)).name not in fit.metrics:
        fit.status, fit.error, fit.metrics = "failed", f"{source} has no {needed.weka} for it", {}
    return fit


def _separate_repeated(study: Study, source: str) -> None:
    """Rows with equal keys are a scheme that was listed twice, or else files that share a relation name."""
    repeats = defaultdict(list)
    for fit in study.fits:
        repeats[fit.dataset, fit.learner, fit.repeat, fit.fold].append(fit)
    shared = {key[0] for key, fits in repeats.items() if any(fit.metrics != fits[0].metrics for fit in fits)}
    dropped = set()
    for (dataset, *_), fits in repeats.items():
        for position, fit in enumerate(fits[1:], 2):
            fit.dataset = f"{dataset} ({position})"
            if dataset not in shared:
                dropped.add(id(fit))
    study.fits = [fit for fit in study.fits if id(fit) not in dropped]
    if dropped:
        study.notes.append(f"{source} repeats {len(dropped):,} rows, which are counted once.")
    study.warnings += [
        f'{source} has different results under the same keys for "{name}", as when files share a relation name. '
        f'Weka pools them; here they are "{name}", "{name} (2)" and so on, in the order of the rows.'
        for name in sorted(shared)
    ]


def _check_complete(study: Study, by_dataset: dict[str, list[Fit]], rows: Rows, source: str) -> None:
    """Weka writes every run and fold of a scheme on a dataset or, if the scheme cannot handle it, none."""
    for key in _KEYS:
        used = set(rows.columns.get(key, ()))
        if unused := [value for value in rows.declared.get(key, ()) if value not in used]:
            raise InputError(f'{source}: its header lists "{unused[0]}", but no row has it; {_CUT_OFF}')
    runs, folds = {fit.repeat for fit in study.fits}, {fit.fold or 0 for fit in study.fits}
    if min(folds) < 1:
        raise InputError(f"{source}: Key_Fold counts from 1, but a row has 0")
    expected = len(runs) * max(folds)
    last = study.fits[-1]
    for dataset, fits in by_dataset.items():
        found = Counter(fit.learner for fit in fits)
        for learner in (learner.name for learner in study.learners):
            # Where the last scheme reached a second run, it has been through every dataset once.
            unreached = learner == last.learner and len(runs) == 1 and dataset == next(reversed(by_dataset))
            if found[learner] != expected and (found[learner] or unreached):
                raise InputError(
                    f"{source}: {learner} on {dataset} has {found[learner]} of {expected} rows; {_CUT_OFF}"
                )
            if not found[learner]:
                study.warnings.append(f"{source} has no results for {learner} on {dataset}.")
    sizes = {(fit.n_train or 0) + (fit.n_test or 0) for fit in study.fits}
    lone = len(study.fits) == max(folds) and "key_fold" in rows.columns and len(sizes) == 1
    if lone and (largest := study.fits[0].n_test) and sizes.pop() / largest > max(folds) + 0.5:
        raise InputError(f"{source}: its {max(folds)} folds do not cover the dataset; {_CUT_OFF}")


def _describe_validation(info: DatasetInfo, fits: list[Fit], constant: set[str]) -> None:
    """Give the fits their split scheme. Run r of the Experimenter has seed r; a split's percentage is not stated."""
    runs, n_folds = sorted({fit.repeat for fit in fits}), max(fit.fold or 0 for fit in fits)
    seeds = f"seed {runs[0]}" if len(runs) == 1 else f"{len(runs)} runs (seeds {runs[0]} to {runs[-1]})"
    first = [fit for fit in fits if (fit.learner, fit.repeat) == (fits[0].learner, fits[0].repeat)]
    if n_folds > 1:
        scheme = SplitScheme(method="cv", n_folds=n_folds, seed=1)
        stratified = "stratified " if info.task == "classification" else ""
        info.validation = f"{stratified}{n_folds}-fold cross-validation, {seeds}"
        info.n_rows = round(sum(fit.n_train or 0 for fit in first) / (n_folds - 1)) or None
    else:
        scheme, info.validation = SplitScheme(method="holdout", seed=1), f"percentage split, {seeds}"
        outcomes = {(fit.learner, fit.metrics.get("accuracy"), fit.metrics.get("mae")) for fit in fits}
        learners = {fit.learner for fit in fits}
        erring = any(fit.metrics.get("mae") for fit in fits if fit.learner not in constant)
        if len(runs) > 1 and len(outcomes) == len(learners) and erring:
            scheme, info.validation = SplitScheme(method="holdout"), "one split that keeps the order of the rows"
            info.warnings.append("Every run has the same results, so the runs are one split and are not tested.")
    for fit in fits:
        fit.split_scheme = scheme
