"""What running costs beyond the learners: scaling over cores, overhead, and growth with the number of fits.

python benchmarks/running.py cores     # experiments/uci_reuse.toml on one core and on two
python benchmarks/running.py plan      # 10,000 and 100,000 tiny fits

Run it on an otherwise idle machine, after any run has filled numba's cache.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

from runner import shipped

TINY = """\
datasets = ["tiny.arff"]
validation.repeats = {repeats}

[[learners]]
kind = "knn"
k = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
"""


def measure(file: Path, jobs: int) -> dict[str, float]:
    """One whole run, pinned to as many cores as it has jobs."""
    cores = sorted(os.sched_getaffinity(0))[:jobs]
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "runner", str(file), "--out", out, "--jobs", str(jobs), "--quiet"]
        start = time.perf_counter()
        process = subprocess.Popen(
            command, stdout=subprocess.DEVNULL, preexec_fn=lambda: os.sched_setaffinity(0, cores)
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        if status:
            raise SystemExit(f"the run ended with status {status}")
        results = pd.read_csv(Path(out, "results.csv"))
    learners = results.fit_seconds.sum() + results.predict_seconds.sum()  # preparing is shared, so it counts as outside
    cpu = usage.ru_utime + usage.ru_stime
    figures = {"wall s": wall, "CPU s": cpu, "outside learners s": cpu - learners, "peak MB": usage.ru_maxrss / 1024}
    return {"jobs": jobs, "fits": len(results), **figures}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["cores", "plan"])
    if parser.parse_args().what == "cores":
        rows = [measure(shipped.EXPERIMENTS / "uci_reuse.toml", jobs) for jobs in (1, 2)]
    else:
        with tempfile.TemporaryDirectory() as folder:
            data = "".join(f"{row * 37 % 41},{'ab'[row % 2]}\n" for row in range(40))
            Path(folder, "tiny.arff").write_text(
                f"@relation t\n@attribute x numeric\n@attribute y {{a,b}}\n@data\n{data}"
            )
            rows = []
            for repeats in (100, 1000):
                Path(folder, "tiny.toml").write_text(TINY.format(repeats=repeats))
                rows.append(measure(Path(folder, "tiny.toml"), 2))
    print(pd.DataFrame(rows).round(1).to_string(index=False))
    print(f"wall time, second over first: {rows[1]['wall s'] / rows[0]['wall s']:.2f}")


if __name__ == "__main__":
    main()
