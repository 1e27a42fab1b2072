"""The time of an experiment's first run, which compiles, and of later ones, each into an empty result folder.

    python benchmarks/first_run.py                                # the quickstart
    python benchmarks/first_run.py --beside ../old                # and that of another checkout, with the ratios
    python benchmarks/first_run.py uci_reuse --warm-runs 1

Run it on an otherwise idle machine, after any one run, so that Python's own byte code and matplotlib's list of fonts
exist. The warm figure is the least of several runs.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd


def run(checkout: Path, experiment: str, cache: str) -> dict[str, float]:
    """Time one command, with its workers."""
    environment = os.environ | {"NUMBA_CACHE_DIR": cache, "PYTHONPATH": str(checkout), "PYTHONDONTWRITEBYTECODE": ""}
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "runner", f"experiments/{experiment}.toml", "--out", out, "--quiet"]
        before, start = os.times(), time.perf_counter()
        subprocess.run(command, cwd=checkout, env=environment, stdout=subprocess.DEVNULL, check=True)
        wall, after = time.perf_counter() - start, os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return {"wall": wall, "CPU": cpu}


def measure(checkout: Path, experiment: str, warm_runs: int) -> pd.Series:
    with tempfile.TemporaryDirectory() as cache:
        cold, *warm = (run(checkout.resolve(), experiment, cache) for _ in range(1 + warm_runs))
    return pd.concat({"cold": pd.Series(cold), "warm": pd.DataFrame(warm).min()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("experiment", nargs="?", default="quickstart", help="a name in experiments/")
    parser.add_argument("--beside", type=Path, metavar="CHECKOUT")
    parser.add_argument("--warm-runs", type=int, default=3, metavar="N")
    args = parser.parse_args()
    seconds = pd.DataFrame({"this": measure(Path(__file__).parents[1], args.experiment, args.warm_runs)})
    if args.beside:
        seconds["other"] = measure(args.beside, args.experiment, args.warm_runs)
        seconds["ratio"] = seconds.other / seconds.this
    print(seconds.round(2).to_string())


if __name__ == "__main__":
    main()
