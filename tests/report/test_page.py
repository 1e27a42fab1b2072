"""A whole report as it is written, and as a browser shows it."""

import csv
import io
import re

import numpy as np
import pytest
from markdown_it import MarkdownIt
from sklearn.metrics import confusion_matrix

from runner.report.write import write_report
from runner.study import LearnerInfo

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def study(make_study, awkward):
    rng = np.random.default_rng(1)
    datasets = [*awkward, *(f"set {n}" for n in range(2))]
    learners = [LearnerInfo("MultiDN", "multidn", "MultiDN"), *awkward, *(f"Learner {n}" for n in range(9))]
    scores = {name: rng.integers(8, 99, len(learners)) for name in datasets}
    study = make_study(scores, learners, folds=2, classes=awkward[:2], networks=["../x"], baseline="Learner 3")
    study.title, study.experiment_text = awkward[0], 'title = "</pre><script>alert(2)</script>"'
    for fit in study.fits:
        fit.details["blankets"] = [[[1], [0], [0]], [[], [], []]]
    study.fits[-1].status, study.fits[-1].predictions = "failed", None
    return study


@pytest.fixture(scope="module")
def written(tmp_path_factory, study):
    return write_report(study, tmp_path_factory.mktemp("report") / "out")


@pytest.fixture
def open_page(browser, written):
    pages, trouble = [], []

    def open_page(view="", width=1280, **options):
        page = browser.new_page(viewport={"width": width, "height": 700}, offline=True, **options)
        pages.append(page)
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("pageerror", trouble.append)
        page.on("request", lambda request: request.url == written.path.as_uri() or trouble.append(request.url))
        page.goto(f"{written.path.as_uri()}#{view}")
        return page

    yield open_page
    for page in pages:
        page.close()
    assert trouble == []


def test_every_link_leads_to_a_file_or_heading_and_every_file_is_inside(written):
    out, page = written.path.parent, written.path.read_text()
    assert {path for path in out.parent.rglob("[!.]*") if path.is_file()} == set(written.files)
    ids = re.findall(r' id="([^"]+)"', page)
    assert len(ids) == len(set(ids))
    links = set(re.findall(r'href="([^"]+)"', page)) - {"data:,"}
    assert {link for link in links if link[1:] not in ids and not (out / link).is_file()} == set()
    assert {"results.csv", "weka_results.arff", "tables/accuracy.tex", "figures/networks-x.pdf"} <= links
    markdown = (out / "report.md").read_text() + (out / "details.md").read_text()
    assert re.findall(r"\*\*(\w+ \d+)\.\*\*", markdown) == re.findall(r"<b>((?:Table|Figure) \d+)\.</b>", page)
    assert str(out) not in page + markdown


@pytest.mark.parametrize("options", ["onecolumn", "twocolumn"])
def test_every_table_compiles_without_overflow_and_has_one_number(written, pdflatex, tmp_path, options):
    tables = list(written.path.parent.glob("tables/*.tex"))
    for path in tables:
        (tmp_path / path.name).write_text(path.read_text().replace("{article}", f"[{options}]{{article}}"))
    assert not re.findall("Overfull.*|Float too large.*|.*multiply defined", pdflatex(tmp_path / "all_tables.tex"))
    assert (tmp_path / "all_tables.aux").read_text().count(r"\contentsline {table}") == len(tables) - 1


def test_columns_sort_as_numbers_with_gaps_last_and_the_footer_in_place(open_page):
    table = open_page("t-accuracy").locator("#t-accuracy .scroll")
    heading, column = table.locator("thead th").last, table.locator("tbody td:last-child")
    original, footer = column.all_inner_texts(), table.locator("tfoot").inner_text()
    by_value = sorted(float(text.strip("v*?")) for text in original if text != "failed")
    for expected in (by_value, by_value[::-1]):
        heading.click()
        *figures, last = column.all_inner_texts()
        assert ([float(text.strip("v*?")) for text in figures], last) == (expected, "failed")
    heading.press("Enter")
    assert (column.all_inner_texts(), table.locator("tfoot").inner_text()) == (original, footer)


SMALLEST_LABEL = """Math.min(...[...document.querySelectorAll("svg text")]
    .filter((text) => text.checkVisibility())
    .map((text) => [parseFloat(getComputedStyle(text).fontSize), text.getScreenCTM()])
    .map(([size, scale]) => size * Math.hypot(scale.a, scale.b)))"""


@pytest.mark.parametrize("view", ["report", "explore", "details"])
def test_a_phone_needs_no_sideways_scrolling_of_the_page_and_can_read_every_label(open_page, awkward, view):
    page = open_page(view, 390)
    page.locator(f"#{view} svg").first.wait_for()
    assert page.locator("h1").inner_text() == awkward[0] and page.locator(".view:visible").count() == 1
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert 9 <= page.evaluate(SMALLEST_LABEL) < 20


def test_print_has_every_table_whole_in_8_points_on_white(open_page, written):
    page = open_page("", 673, color_scheme="dark")  # A4, less the margins
    look = "[getComputedStyle(document.body).backgroundColor, getComputedStyle(document.querySelector('svg')).filter]"
    paper, pictures = page.evaluate(look)
    assert paper == "rgb(22, 22, 22)" and "invert" in pictures
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.evaluate(look) == ["rgb(255, 255, 255)", "none"]
    assert page.evaluate("document.documentElement.scrollWidth") == 673
    assert page.locator("figure.table:visible").count() == len(list(written.path.parent.glob("tables/*.tex"))) - 1
    sizes = page.locator("table:visible").evaluate_all("all => all.map(t => parseFloat(getComputedStyle(t).fontSize))")
    assert min(sizes) >= 8 * 96 / 72


def test_explore_shows_and_copies_the_chosen_learners_datasets_and_metric(
    open_page, written, awkward, pdflatex, tmp_path
):
    page, learners, datasets = open_page("explore"), ["Learner 3", *awkward[:3]], awkward[1:4]
    for kind, names in (("learners", learners[1:]), ("datasets", datasets)):
        page.locator(f"#x-{kind} button[value=none]").click()
        for name in names:
            page.locator(f"#x-{kind}").get_by_label(name, exact=True).check()
    page.select_option("#x-metric", "kappa")
    assert page.locator("#x-table thead th").all_inner_texts() == ["Dataset", *learners]

    def copied(name):
        page.locator(f"#x-copy button[value={name}]").click()
        return page.input_value("#x-copied")

    header, *rows, mean = csv.reader(io.StringIO(copied("csv")))
    expected = written.results.groupby(["dataset", "learner"])["kappa"].mean().unstack().loc[datasets, learners]
    found = [[float(row[header.index(name)]) for name in learners] for row in (*rows, mean)]
    assert np.allclose(found, [*expected.to_numpy(), expected.mean()], atol=0.00051)
    assert [row[0] for row in rows] == [*datasets[:2], "'=1+1"]
    assert MarkdownIt().enable("table").render(copied("markdown")).count("<td") == 4 * 5
    page.check("#x-spread")
    start = r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "paper.tex").write_text(f"{start}\n{copied('latex')}\\end{{document}}")
    assert "Overfull" not in pdflatex(tmp_path / "paper.tex") and r"$\pm$" in copied("latex")


def test_explore_has_each_datasets_curves_and_confusion_matrices(open_page, study):
    page = open_page("explore")
    page.select_option("#x-dataset", label="set 0")
    parts = [fit.predictions for fit in study.fits if (fit.dataset, fit.learner) == ("set 0", "Learner 3")]
    expected = sum(confusion_matrix(each.actual, each.predicted) for each in parts)
    assert page.locator(".matrix").first.locator("td").all_inner_texts() == [*map(str, expected.ravel())]
    assert page.locator("svg.chart").count() == 2
