"""Print the perceptron's ten-fold accuracy beside Weka's, on datasets for which Weka itself needs minutes each.

    python benchmarks/weka_mlp.py accuracy.csv

The file has Weka's results for seed 1, in the columns dataset, classifier ("MLP") and Percent_correct. They are for the
files as they stand, so zoo keeps its column of names.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from weka_side import PAIRS, builtin, run_ours, true_classes

from runner.datasets.reading import read_arff
from runner.datasets.sources.builtin import BUILTIN
from runner.datasets.to_table import to_problem


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("accuracies", type=Path)
    recorded = pd.read_csv(parser.parse_args().accuracies).query("classifier == 'MLP'")

    print("| dataset | Weka | ours |\n|---|--:|--:|")
    accuracies = []
    for name, wekas in zip(recorded["dataset"], recorded["Percent_correct"], strict=True):
        problem = to_problem(replace(read_arff(BUILTIN[name].path), class_name=builtin(name).class_name))
        predicted = run_ours(problem, PAIRS["MultilayerPerceptron"]).probabilities.argmax(axis=1)
        accuracies.append(100 * np.mean(predicted == true_classes(problem)))
        print(f"| {name} | {wekas:.2f} | {accuracies[-1]:.2f} |", flush=True)
    print(f"| mean | {recorded['Percent_correct'].mean():.2f} | {np.mean(accuracies):.2f} |")


if __name__ == "__main__":
    main()
