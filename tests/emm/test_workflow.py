"""From a user's file to a report."""

import pandas as pd
import pytest

from runner import shipped


@pytest.mark.slow
def test_init_writes_a_dependence_experiment_that_runs_and_takes_a_second_quality(lab, planted):
    descriptors, targets, _ = planted
    descriptors.join(targets).to_csv(lab.folder / "sites.csv", index=False)
    assert lab.cli("init", "--data", "sites.csv", "--targets", "oak,moss", "fern")[0] == 0
    run = ["experiment.toml", "--jobs", "1", "--out", "out"]
    assert lab.cli(*run)[0] == 0
    assert "The link between oak and moss is weaker" in (lab.folder / "out" / "report.md").read_text("utf-8")

    text = (lab.folder / "experiment.toml").read_text("utf-8")
    lab.write("experiment.toml", text.replace('"dependence"', '["dependence", "weed"]\npermutations = 0\ndraws = 0'))
    assert "2 tasks: 1 stored, 1 to run" in lab.cli(*run)[2]
    best = pd.read_csv(lab.folder / "out" / "subgroups.csv").query("rank == 1").set_index("measure")
    assert best.p_dependence["dependence"] < 0.001
    assert best.p_dependence.isna()["weed"]


def test_init_mines_a_multi_label_file_unless_it_is_given_a_class(lab):
    emotions = shipped.DATA / "multilabel" / "emotions.arff"
    for folder, flags, mines in (("a", [], True), ("b", ["--class", "sad-lonely"], False)):
        assert lab.cli("init", folder, "--data", emotions, *flags)[0] == 0
        assert ('quality = "dependence"' in (lab.folder / folder / "experiment.toml").read_text("utf-8")) == mines


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--targets", "oak", "mos"], 'did you mean "moss"'),
        (["--targets", "oak", "depth"], '"depth" is numeric'),
        (["--targets", "oak", "moss", "--class", "soil"], "without --class"),
    ],
)
def test_init_refuses_bad_targets(flags, message, lab, planted):
    planted[0].join(planted[1]).to_csv(lab.folder / "sites.csv", index=False)
    status, _, error = lab.cli("init", "--data", "sites.csv", *flags)
    assert message in error
    assert status == 2


@pytest.mark.slow
def test_the_opening_warns_of_a_row_number_and_of_duplicate_rows(lab, planted):
    frame = planted[0].join(planted[1])[:150]
    pd.concat([frame, frame]).sort_values("oak").reset_index(drop=True).to_csv(lab.folder / "a.csv", index_label="row")
    assert lab.cli("init", "--data", "a.csv", "--targets", "oak", "moss")[0] == 0
    assert lab.cli("experiment.toml", "--jobs", "1", "--out", "out")[0] == 0
    opening = (lab.folder / "out" / "report.md").read_text("utf-8").split("\n## ")[1]
    assert "looks like an identifier" in opening
    assert "Duplicate rows: 150 of 300" in opening
