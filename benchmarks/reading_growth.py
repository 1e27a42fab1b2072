"""CPU time of reading a plain CSV file, beside pandas, and a sparse ARFF file, at a usual size and ten times that.

python benchmarks/reading_growth.py
"""

import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from runner.datasets.reading import read_data


def write_csv(path: Path, rows: int, with_names: bool, **dialect: str) -> None:
    """14 columns of numbers with 4 decimals, 1% of them empty, 5 of labels, a class, and perhaps a name per row."""
    random = np.random.default_rng(1)
    numbers = (random.normal(size=(20_000, 14)) * 10).round(4)
    numbers[random.random(numbers.shape) < 0.01] = np.nan
    labels = random.choice([f"v{k}" for k in range(5)], (20_000, 6))
    frame = pd.concat([pd.DataFrame(numbers).add_prefix("x"), pd.DataFrame(labels).add_prefix("c")], axis="columns")
    header, *lines = frame.to_csv(index=False, **dialect).splitlines()
    lines *= rows // len(frame)
    if with_names:
        header, lines = f"name,{header}", [f"p{row},{line}" for row, line in enumerate(lines)]
    path.write_text("\n".join([header, *lines, ""]))


def write_sparse(path: Path, rows: int, words: int = 50_000) -> None:
    """Word counts, of which 0.2% are not zero, and a class."""
    random = np.random.default_rng(1)
    lines = ["@relation words", *(f"@attribute w{j} numeric" for j in range(words)), "@attribute y {a,b}", "@data"]
    for row in range(rows):
        cells = [f"{j} {j % 3 + 1}" for j in np.unique(random.integers(words, size=words // 500)).tolist()]
        lines.append(f"{{{','.join(cells)},{words} {'ab'[row % 2]}}}")
    path.write_text("\n".join(lines))


def seconds(read, path: Path, runs: int = 2) -> float:
    times = []
    for _ in range(runs):
        start = time.process_time()
        read(path)
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "data"
        forms = [("plain", 60_000, {}), ("plain", 600_000, {}), ("names", 60_000, {})]
        for form, rows, dialect in [*forms, ("decimal commas", 60_000, {"sep": ";", "decimal": ","})]:
            write_csv(path, rows, with_names=form == "names", **dialect)
            ours, theirs = seconds(read_data, path), seconds(partial(pd.read_csv, **dialect), path)
            print(f"CSV, {form}, {rows:,} rows: {ours:.2f} s; pandas {theirs:.2f} s; ratio {ours / theirs:.1f}")
        for rows in (2_000, 20_000):
            write_sparse(path, rows)
            print(f"sparse ARFF, {rows:,} × 50,000 at 0.2%: {seconds(read_data, path, runs=1):.2f} s")


if __name__ == "__main__":
    main()
