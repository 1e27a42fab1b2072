"""The peak memory of a run and its report on 100,000 rows and 26 classes, as the repeats of 10 folds grow.

    python benchmarks/report_memory.py [REPEATS ...]

Each run has a process of its own; so has writing its report again. The exit status is 1 if a peak passes 1 GB.
Ten repeats make a store of 220 MB.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

N_ROWS, N_CLASSES, MOST_MB = 100_000, 26, 1000


def write_data(path: Path) -> None:
    random = np.random.default_rng(1)
    classes = random.integers(0, N_CLASSES, N_ROWS)
    frame = pd.DataFrame(random.normal(size=(N_CLASSES, 4))[classes] + random.normal(size=(N_ROWS, 4)))
    frame.add_prefix("x").round(4).assign(letter=[chr(65 + code) for code in classes]).to_csv(path, index=False)


def measure(*arguments: str | Path) -> tuple[float, float]:
    """Run a command of ours, and give its largest process's peak in MB and its CPU seconds."""
    process = subprocess.Popen([sys.executable, "-m", "runner", *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments[0]} failed")
    return usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024), usage.ru_utime + usage.ru_stime


def main(repeats: list[int]) -> bool:
    print("| repeats | run, MB | run, CPU s | report alone, MB | report alone, CPU s |\n|--:|--:|--:|--:|--:|")
    peaks = []
    with tempfile.TemporaryDirectory() as name:
        file, out = Path(name, "study.toml"), Path(name, "out")
        write_data(Path(name, "letters.csv"))
        for n in repeats:
            file.write_text(f'datasets = ["letters.csv"]\nvalidation.repeats = {n}\n[[learners]]\nkind = "naive_bayes"')
            found = [measure("run", file, "--out", out, "--jobs", "1", "--quiet"), measure("report", out)]
            print(f"| {n} | " + " | ".join(f"{peak:.0f} | {seconds:.1f}" for peak, seconds in found) + " |", flush=True)
            peaks += [peak for peak, _ in found]
    return max(peaks) <= MOST_MB


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repeats", nargs="*", type=int, default=[1, 10, 30])
    sys.exit(not main(parser.parse_args().repeats))
