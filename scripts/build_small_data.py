"""Rebuild data/regression and data/text.

Usage: python scripts/build_small_data.py PACKAGES, with the folder that fetch_packages.sh filled.
"""

import random
import sys
from pathlib import Path

import pandas as pd
from sklearn.datasets import load_diabetes
from statsmodels.datasets import engel, grunfeld

from runner.datasets.arff.writer import format_arff
from runner.datasets.formats.frames import from_frame
from runner.datasets.reading import read_data

DATA = Path(__file__).parents[1] / "data"

# The phrases of the made-up messages were written, and sorted into classes, by a language model.
SUBJECTS = {
    "billing": "the invoice|my card payment|the refund|the monthly fee|the discount code|"
    "the receipt|my order|my account",
    "delivery": "the parcel|the courier|the tracking number|the second box|the shipment|the refund|my order|the label",
    "technical": "the app|the login page|the update|the password reset|the download|"
    "the tracking page|my account|the link",
}
COMPLAINTS = {
    "billing": "was charged twice|shows the wrong amount|lacks the tax|costs more than agreed|is overdue|never arrived",
    "delivery": "went to the wrong address|is a week late|was left in the rain|is stuck at the depot|never arrived",
    "technical": "crashes on my phone|shows an error|freezes after a minute|will not load|is stuck|asks for a code",
}
SHARED_COMPLAINTS = "is not what I expected|has a problem again|still needs fixing"
OPENINGS = "Hello,|Good morning,|Sorry to write again, but|Since Monday|Just so you know,|I am afraid that|Once more"
ENDINGS = "Please help.|Can you check?|Thanks in advance.|What should I do?|Call me back, please.|This is urgent."


def messages() -> pd.DataFrame:
    """300 different messages to a help desk. A quarter mention a second subject, from any class, in passing."""
    rng, rows = random.Random(1), {}

    def pick(phrases: str) -> str:
        return rng.choice(phrases.split("|"))

    while len(rows) < 300:
        topic = rng.choice(list(SUBJECTS))
        text = f"{pick(OPENINGS)} {pick(SUBJECTS[topic])} {pick(f'{COMPLAINTS[topic]}|{SHARED_COMPLAINTS}')}."
        if rng.random() < 0.25:
            text += f" At least {pick(rng.choice(list(SUBJECTS.values())))} is fine."
        rows.setdefault(f"{text} {pick(ENDINGS)}", topic)
    return pd.DataFrame(rows.items(), columns=["text", "topic"])


def main() -> None:
    firms = grunfeld.load_pandas().data
    frames = {
        "regression/cpu": read_data(Path(sys.argv[1]) / "usr/share/doc/weka/examples/cpu.arff").frame,
        "regression/diabetes-progression": load_diabetes(as_frame=True, scaled=False).frame,
        "regression/engel": engel.load_pandas().data,
        "regression/grunfeld": firms[["firm", "year", "value", "capital", "invest"]],
        "text/messages": messages(),
    }
    for name, frame in frames.items():
        path = DATA / f"{name}.arff"
        path.parent.mkdir(exist_ok=True)
        credit = f"% {path.stem}: data/README.md in arff-runner gives its origin, credit and licence.\n"
        path.write_text(credit + format_arff(from_frame(frame, path.stem, set(), [])), "utf-8", newline="\n")


if __name__ == "__main__":
    main()
