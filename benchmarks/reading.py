"""Time and memory of reading data files, beside liac-arff.

    python benchmarks/reading.py

Each read runs in a fresh process. Seconds are CPU time after imports, the least of three runs; memory is the
process's peak, imports included.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

RUNS = 3


def write_data(
    path: Path, rows: int, numeric: int, nominal: int, values: int = 5, classes: int = 3, decimals: int = 4
) -> Path:
    """Random numbers, random labels and a class, 1% of them missing, as ARFF or CSV."""
    random = np.random.default_rng(1)
    domains = [[f"v{k}" for k in range(size)] for size in [values] * nominal + [classes]]
    kinds = ["numeric"] * numeric + ["{" + ",".join(domain) + "}" for domain in domains]
    with path.open("w") as file:
        if path.suffix == ".csv":
            file.write(",".join(f"a{j}" for j in range(len(kinds))) + "\n")
        else:
            file.writelines(["@relation random\n", *(f"@attribute a{j} {k}\n" for j, k in enumerate(kinds)), "@data\n"])
        for start in range(0, rows, 1000):
            count = min(1000, rows - start)
            labels = [random.choice(domain, (count, 1)) for domain in domains]
            cells = np.hstack([(random.normal(size=(count, numeric)) * 10).round(decimals).astype(str), *labels])
            cells[random.random(cells.shape) < 0.01] = "?"
            file.writelines(",".join(row) + "\n" for row in cells.tolist())
    return path


def written(*arguments, **options) -> Path:
    """`write_data` in another process, since on Linux a reader's peak memory starts from its parent's."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(write_data, *arguments, **options).result()


def read_once(reader: str, path: str) -> None:
    if reader == "liac-arff":
        import arff

        start = time.process_time()
        with Path(path).open() as file:
            arff.load(file)
    else:
        from runner.datasets.reading import read_data

        start = time.process_time()
        read_data(path)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(json.dumps([time.process_time() - start, peak / 1e6]))


def measure(what: str, path: Path, reader: str = "arff-runner") -> float:
    runs = [json.loads(subprocess.check_output([sys.executable, __file__, reader, path])) for _ in range(RUNS)]
    seconds, megabytes = min(runs)
    print(f"| {what} | {path.stat().st_size / 1e6:.0f} | {reader} | {seconds:.2f} | {megabytes:.0f} |", flush=True)
    return seconds


def main() -> None:
    print("| file | MB | reader | CPU s | peak MB |\n|---|---|---|---|---|")
    ratios = {}
    with tempfile.TemporaryDirectory() as folder:
        arff, csv = Path(folder) / "data.arff", Path(folder) / "data.csv"
        shapes = [("mixed", 400_000, 14, 4), ("nominal", 840_000, 0, 0), ("15 decimals", 143_000, 19, 15)]
        for what, rows, numeric, decimals in shapes:
            written(arff, rows, numeric, 19 - numeric, decimals=decimals)
            ours = measure(f"ARFF, {what}, {rows:,} × 20", arff)
            ratios[f"liac-arff's time over ours, {what}"] = measure("the same", arff, "liac-arff") / ours
        small, large = (measure(f"ARFF, mixed, {n:,} × 20", written(arff, n, 14, 5)) for n in (10**5, 10**6))
        ratios["time at 10× the rows"] = large / small
        measure("ARFF, 5,000 × 1,000", written(arff, 5000, 500, 499))
        measure("ARFF, 100 × 20,000", written(arff, 100, 19_999, 0))
        measure("CSV, 100 × 20,000", written(csv, 100, 19_999, 0))
        measure("ARFF, 100,000 × 20, 5,000 values, 100 classes", written(arff, 100_000, 18, 1, 5000, 100))
    print("", *(f"{what}: {ratio:.1f}" for what, ratio in ratios.items()), sep="\n")


if __name__ == "__main__":
    if sys.argv[1:]:
        read_once(*sys.argv[1:])
    else:
        main()
