"""A whole report as it is written, and as a browser shows it."""

import re

import numpy as np
import pytest

from runner.report.write import write_report
from runner.study import LearnerInfo


@pytest.fixture(scope="module")
def written(tmp_path_factory, make_study, awkward):
    rng = np.random.default_rng(1)
    datasets = [*awkward, *(f"set {n}" for n in range(40))]
    learners = [LearnerInfo("MultiDN", "multidn", "MultiDN"), *awkward, *(f"Learner {n}" for n in range(9))]
    scores = {name: rng.integers(8, 99, len(learners)) for name in datasets}
    study = make_study(scores, learners, folds=2, classes=awkward[:2], networks=["../x"])
    study.title, study.experiment_text = awkward[0], 'title = "</pre><script>alert(2)</script>"'
    for fit in study.fits:
        fit.details["blankets"] = [[[1], [0], [0]], [[], [], []]]
    study.fits[-1].status, study.fits[-1].predictions = "failed", None
    return write_report(study, tmp_path_factory.mktemp("report") / "out")


@pytest.fixture
def open_page(browser, written):
    pages, trouble = [], []

    def open_page(width=1280, **options):
        page = browser.new_page(viewport={"width": width, "height": 700}, offline=True, **options)
        pages.append(page)
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("pageerror", trouble.append)
        page.on("request", lambda request: request.url == written.path.as_uri() or trouble.append(request.url))
        page.goto(written.path.as_uri())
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
    markdown = (out / "report.md").read_text()
    assert re.findall(r"\*\*(\w+ \d+)\.\*\*", markdown) == re.findall(r"<b>((?:Table|Figure) \d+)\.</b>", page)
    assert str(out) not in page + markdown


def test_every_table_compiles(written, pdflatex, tmp_path):
    for path in written.path.parent.glob("tables/*.tex"):
        (tmp_path / path.name).write_bytes(path.read_bytes())
    assert not re.findall("Overfull.*|Float too large.*|.*multiply defined", pdflatex(tmp_path / "all_tables.tex"))


def test_columns_sort_as_numbers_with_gaps_last_and_the_footer_in_place(open_page):
    table = open_page().locator("#t-accuracy")
    heading, column = table.locator("thead th").last, table.locator("tbody td:last-child")
    original, footer = column.all_inner_texts(), table.locator("tfoot").inner_text()
    by_value = sorted(float(text.strip("v*")) for text in original if text != "failed")
    for expected in (by_value, by_value[::-1]):
        heading.click()
        *figures, last = column.all_inner_texts()
        assert ([float(text.strip("v*")) for text in figures], last) == (expected, "failed")
    heading.press("Enter")
    assert (column.all_inner_texts(), table.locator("tfoot").inner_text()) == (original, footer)


def test_on_a_phone_only_tables_scroll_and_their_headings_stay(open_page, awkward):
    page = open_page(360)
    assert page.locator("h1").inner_text() == awkward[0]
    assert page.locator("#s-each-dataset table:visible").count() == 0
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    box = page.locator("#t-accuracy .scroll")
    assert box.evaluate("box => (box.scrollTo(300, 300), [box.scrollLeft, box.scrollTop])") == [300, 300]
    frame = box.bounding_box()
    assert box.locator("thead").bounding_box()["y"] == pytest.approx(frame["y"], abs=3)
    assert box.locator("tbody th").last.bounding_box()["x"] == pytest.approx(frame["x"], abs=3)


def test_dark_mode_is_for_the_screen_and_print_cuts_no_table_off(open_page):
    page = open_page(1030, color_scheme="dark")  # A4 sideways, less the margins
    look = "[getComputedStyle(document.body).backgroundColor, getComputedStyle(document.querySelector('svg')).filter]"
    paper, pictures = page.evaluate(look)
    assert paper == "rgb(22, 22, 22)" and "invert" in pictures
    page.emulate_media(media="print")
    assert page.evaluate(look) == ["rgb(255, 255, 255)", "none"]
    assert page.evaluate("document.documentElement.scrollWidth") == 1030
    assert page.locator("#t-accuracy .scroll").evaluate("box => box.scrollHeight <= box.clientHeight + 1")
