"""Time and memory of a whole search on generated data of the mammals' shape: 2221 rows, 69 descriptors, 101 targets.

python benchmarks/emm_wide.py [DATA …] [--quality dependence weed] [--save FILE.csv]

"dependence" is timed with its test, and "weed" with its refits but without its permutation test. Reading the data
and loading libraries are left out.
"""

import argparse
import resource
import sys
import time

import numpy as np
import pandas as pd

from runner import find_subgroups, read_data

N_ROWS, N_CLIMATE, N_SPECIES = 2221, 67, 101


def generate(seed=1):
    """Grid cells with smooth climates, and species that each like one, so that they occur together by region."""
    random = np.random.default_rng(seed)
    north, east = np.divmod(np.sort(random.choice(50 * 60, N_ROWS, replace=False)), 60)
    places = np.column_stack([east / 60, north / 50])
    fields = np.cos(places @ random.normal(0, 4, (2, 12)) + random.uniform(0, 2 * np.pi, 12))

    def mixtures(n, noise):
        values = fields @ random.normal(size=(12, n))
        return values / values.std(axis=0) + random.normal(0, noise, (N_ROWS, n))

    descriptors = pd.DataFrame(mixtures(N_CLIMATE, 0.1).round(2)).add_prefix("climate")
    descriptors["longitude"], descriptors["latitude"] = -10 + 0.7 * east, 36 + 0.65 * north
    liking, share = mixtures(N_SPECIES, 0.4), random.beta(0.8, 2.5, N_SPECIES).clip(0.01, 0.9)
    present = liking.argsort(axis=0).argsort(axis=0) < share * N_ROWS
    return descriptors.round(2), pd.DataFrame(present.astype(int)).add_prefix("species")


def read(source):
    dataset = read_data(source)
    return dataset.frame.drop(columns=dataset.labels), dataset.frame[dataset.labels]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="*", help="multi-label files to time instead, or builtin:yeast")
    parser.add_argument("--quality", nargs="+", default=["dependence", "weed"])
    parser.add_argument("--save", help="write the generated data to this CSV file, and stop")
    arguments = parser.parse_args()
    if arguments.save:
        pd.concat(generate(), axis=1).to_csv(arguments.save, index=False)
        return
    for source in arguments.data or [None]:
        descriptors, targets = read(source) if source else generate()
        for quality in arguments.quality:
            few = (part.iloc[:, :3] for part in generate())  # to load the kernels and the libraries
            find_subgroups(*few, quality=quality, permutations=0, draws=0, depth=1, jobs=1)
            start = time.process_time()
            find_subgroups(descriptors, targets, quality=quality, permutations=0, draws=0, jobs=1)
            seconds = time.process_time() - start
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
            print(f"{source or 'generated'}, {quality}: {seconds:.1f} CPU s, peak memory so far {peak:.0f} MB")


if __name__ == "__main__":
    main()
