"""Subgroup mining beside SubDisc, and one network fit beside PyBNesian: CPU time on one core.

    python -m venv peers && peers/bin/pip install pysubdisc==0.2.1161 pybnesian==0.5.1 pandas   # SubDisc needs Java
    python benchmarks/emm_speed.py --peers peers/bin/python

Loading data, starting Java and compiling our kernels are left out. Scene and cal500 are Mulan's files, used if they
lie in --external. SubDisc's time on yeast is extrapolated from a few descriptors, unless --whole is given.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from runner.datasets.sources import entries as sources
from runner.datasets.spec import DatasetSpec
from runner.emm import tasks
from runner.emm.data import prepare_mining
from runner.emm.settings import EmmSettings
from runner.networks.bdeu.scores import NetworkFitter
from runner.networks.graphs import from_arcs
from runner.shipped import DATA

SETTINGS = EmmSettings(permutations=0)
YEAST_DESCRIPTORS = 6


def load(external):
    paths = {
        "emotions": "builtin:emotions",
        "scene": ["scene-train.arff", "scene-test.arff"],
        "yeast": "builtin:yeast",
        "cal500": "cal500.arff",
    }
    specs, *_ = sources.expand([DatasetSpec(name=n, path=path, optional=True) for n, path in paths.items()], external)
    return {spec.name: prepare_mining(sources.load(spec, external), spec, SETTINGS) for spec in specs}


def ask_peer(python, tool, table, *numbers):
    with tempfile.TemporaryDirectory() as folder:
        data, out = Path(folder, "data.csv"), Path(folder, "out.json")
        pd.DataFrame(table).add_prefix("c").to_csv(data, index=False)
        command = [python.absolute(), Path(__file__).absolute().with_name("emm_peers.py"), tool, data, *numbers, out]
        with Path(folder, "log").open("w") as log:
            done = subprocess.run(list(map(str, command)), stdout=log, stderr=subprocess.PIPE, cwd=folder, text=True)
        if done.returncode:
            raise SystemExit(f"{tool} failed:\n{done.stderr[-2000:]}")
        return json.loads(out.read_text())


def timed(work, *arguments):
    start = time.process_time()
    result = work(*arguments)
    return time.process_time() - start, result


def compare_searches(problems, peers, whole):
    print("| search and refits | candidates | ours, s | SubDisc, s | ratio | our best quality | SubDisc's |")
    print("|---|---|---|---|---|---|---|")
    for name in ("emotions", "scene", "yeast"):
        if (problem := problems.get(name)) is None:
            continue
        runs = [timed(tasks.run_task, problem, tasks.first_tasks(SETTINGS)[0]) for _ in range(3)]
        seconds, found = statistics.median(run[0] for run in runs), runs[0][1]
        n_all = len(problem.descriptors.names)
        n_used = YEAST_DESCRIPTORS if name == "yeast" and not whole else n_all
        table = np.column_stack([problem.descriptors.data.T, problem.targets])
        peer = ask_peer(peers, "subdisc", table, len(problem.cards), n_used)
        theirs, cut = peer["seconds"] * n_all / n_used, n_used < n_all
        print(
            f"| {name} | {found['candidates']:,} | {seconds:.2f} | {theirs:.1f}{' (extrapolated)' * cut} "
            f"| {theirs / seconds:.0f}× | {found['subgroups'][0]['quality']:.3f} "
            f"| {'–' if cut else format(peer['quality'], '.3f')} |",
            flush=True,
        )


def compare_fits(problems, peers):
    """Medians. Neither side's time includes building its score object; our last column gives that."""
    yeast = problems["yeast"].targets
    tables = {"emotions": problems["emotions"].targets}
    tables["yeast"] = yeast[np.random.default_rng(0).choice(len(yeast), 681, replace=False)]
    if "cal500" in problems:
        tables["cal500"] = problems["cal500"].targets[:, :101]
    print("| one fit | ours, ms | PyBNesian, ms | ratio | our mean BDeu | PyBNesian's | our set-up, ms |")
    print("|---|---|---|---|---|---|---|")
    for name, codes in tables.items():
        n_fits = 11 if codes.shape[1] > 20 else 201
        set_up, fitter = timed(NetworkFitter, codes, np.full(codes.shape[1], 2))
        fits = [timed(fitter.fit, fitter.all_rows, np.array([seed], np.uint64)) for seed in range(n_fits)]
        peer = ask_peer(peers, "pybnesian", codes, n_fits)
        ours, theirs = statistics.median(fit[0] for fit in fits), statistics.median(peer["seconds"])
        scores = [fitter.local_scores(fitter.all_rows[0], from_arcs(arcs, codes.shape[1])) for arcs in peer["arcs"]]
        print(
            f"| {name}, {codes.shape[0]} × {codes.shape[1]} | {1000 * ours:.3g} | {1000 * theirs:.3g} "
            f"| {theirs / ours:.0f}× | {np.mean([fit[1][1] for fit in fits]):.1f} "
            f"| {np.sum(scores) / n_fits:.1f} | {1000 * set_up:.2g} |",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--peers", type=Path, required=True, help="a Python that has pysubdisc and pybnesian")
    parser.add_argument("--external", type=Path, default=DATA / "external")
    parser.add_argument("--whole", action="store_true", help="run SubDisc on all of yeast: about ten minutes")
    parser.add_argument("--only", choices=["fits", "searches"])
    arguments = parser.parse_args()
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    problems = load(arguments.external)
    tasks.warm_up(SETTINGS.quality)
    if arguments.only != "searches":
        compare_fits(problems, arguments.peers)
        print()
    if arguments.only != "fits":
        compare_searches(problems, arguments.peers, arguments.whole)


if __name__ == "__main__":
    main()
