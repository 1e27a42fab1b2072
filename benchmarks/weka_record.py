"""Record Weka's predictions and its first fold's model, as a reference for tests.

    python benchmarks/weka_record.py FILE.npz [LINE ... --on DATASET ...] [--folds N]

Run it from the top folder. The runs that the file already holds are made again, and the given ones are added.
A test reads the file with `weka_runs.read_recording`, and gets each dataset from `weka_datasets.collection`.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from weka_datasets import collection
from weka_runs import learnable, read_recording, run_weka


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("lines", nargs="*", metavar="LINE", help='such as "trees.J48 -M 5"')
    parser.add_argument("--on", nargs="+", default=[], metavar="DATASET", help="names of single datasets")
    parser.add_argument("--folds", type=int, default=10, help="record only the first folds")
    arguments = parser.parse_args()

    wanted = list(read_recording(arguments.file)) if arguments.file.exists() else []
    wanted += [(line, name) for line in arguments.lines for name in arguments.on]
    datasets = {name: next(iter(collection(name).values())) for _, name in wanted}
    listed, arrays = [], {}
    for line in dict.fromkeys(line for line, _ in wanted):
        chosen = learnable(line, {name: data for name, data in datasets.items() if (line, name) in wanted})
        for name, run in run_weka([line], chosen, folds=arguments.folds, warm_up=0)[line].items():
            arrays[str(len(listed))] = run.predictions.astype(np.float32)
            listed.append([line, name, run.model])
    np.savez_compressed(arguments.file, runs=np.frombuffer(json.dumps(listed).encode(), np.uint8), **arrays)


if __name__ == "__main__":
    main()
