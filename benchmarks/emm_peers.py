"""The peers' side of emm_speed.py, which runs this file in their own environment. Writes JSON to the last argument.

python emm_peers.py subdisc DATA.csv N_TARGETS N_DESCRIPTORS OUT.json
python emm_peers.py pybnesian TARGETS.csv N_FITS OUT.json
"""

import json
import sys
import time
from pathlib import Path

import pandas as pd


def subdisc(path, n_targets, n_descriptors):
    """One search with refits. On fewer than all descriptors it refits as much fewer subgroups, after a warm-up."""
    import pysubdisc

    frame = pd.read_csv(path)
    targets, descriptors = list(frame.columns[-n_targets:]), list(frame.columns[:-n_targets])
    frame[targets] = frame[targets].astype(bool)

    def run(n_used):
        table = pysubdisc.loadDataFrame(frame[descriptors[:n_used] + targets])._table  # This starts Java.
        from java.util import ArrayList
        from nl.liacs import subdisc as java

        concept = java.TargetConcept()
        concept.setTargetType(java.TargetType.MULTI_LABEL)
        concept.setMultiTargets(ArrayList([table.getColumn(name) for name in targets]))
        search = java.SearchParameters()
        search.setTargetConcept(concept)
        search.setQualityMeasure(java.QM.WEED)
        search.setQualityMeasureMinimum(0)
        search.setAlpha(0.5)
        search.setBeta(1)
        search.setSearchStrategy(java.SearchStrategy.BEAM)
        search.setSearchStrategyWidth(10)
        search.setSearchDepth(2)
        search.setNumericStrategy(java.NumericStrategy.NUMERIC_BINS)
        search.setNumericOperators(java.NumericOperatorSetting.NORMAL)
        search.setNrBins(8)
        search.setMinimumCoverage(20)
        search.setMaximumCoverageFraction(1)
        search.setMaximumSubgroups(round(100 * n_used / len(descriptors)))
        search.setFilterSubgroups(False)
        search.setMaximumTime(600)
        search.setNrThreads(1)
        search.setPostProcessingCount(20)
        search.setPostProcessingDoAutoRun(True)
        start = time.process_time()
        found = java.Process.runSubgroupDiscovery(table, 0, None, search, False, 1, None)
        return {"seconds": time.process_time() - start, "quality": float(found.getResult().first().getMeasureValue())}

    if n_descriptors < len(descriptors):
        run(1)
    return run(n_descriptors)


def pybnesian(path, n_fits):
    """Seconds for each fit, without building the score, and the arcs that it found."""
    import pybnesian as peer

    frame = pd.read_csv(path).astype(str).astype(object).astype("category")
    names, seconds, arcs = list(frame.columns), [], []
    for _ in range(n_fits):
        climber, moves = peer.GreedyHillClimbing(), peer.ArcOperatorSet()
        score, empty = peer.BDe(frame, 1), peer.DiscreteBN(names)
        start = time.process_time()
        network = climber.estimate(moves, score, empty, epsilon=1e-8)
        seconds.append(time.process_time() - start)
        arcs.append([[names.index(node) for node in arc] for arc in network.arcs()])
    return {"seconds": seconds, "arcs": arcs}


if __name__ == "__main__":
    tool, data, *numbers, out = sys.argv[1:]
    result = {"subdisc": subdisc, "pybnesian": pybnesian}[tool](data, *map(int, numbers))
    Path(out).write_text(json.dumps(result))
