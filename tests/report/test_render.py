"""Users' text stays text in every format; the witnesses are a Markdown parser, an HTML parser and pdflatex."""

import re
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from runner.report.document import Bullets, Cell, Code, Details, Document, Figure, Paragraph, Section, Table
from runner.report.files.folder import replace_files
from runner.report.formats import p_cell, p_value
from runner.report.names import learner_labels, safe_names
from runner.report.render.catalogue import Catalogue
from runner.report.render.latex import format_table
from runner.report.render.latex_text import escape
from runner.report.render.markdown import format_markdown
from runner.report.write import Rendering
from runner.study import LearnerInfo

PIECES = [*"\\`*_[]()<>|~$&#!+-=.:;\"' a1é\n", "<b>", "&amp;", "http://a.b", "**", "```", "1. ", "<!--"]
markup = st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join).filter(str.strip)


class Texts(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)

    def handle_data(self, data):
        self.texts += [" ".join(data.split())] if data.strip() else []


def format_document(document):
    return Rendering(document).files()


def everywhere(text):
    table = Table("t", text, [text, text], [[text, Cell(text, bold=True)]], [[text, text]], note=text)
    blocks = [Paragraph(text), Paragraph(text, "warning"), Bullets([text]), Details(text, [table]), Code(text)]
    return Document(text, text, [Section(text, blocks)])


def on_github(document):
    markdown = format_markdown(document, Catalogue(document))["report.md"]
    return Texts(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown))


@settings(max_examples=300)
@given(markup)
def test_markdown_shows_any_text_as_it_is(text):
    plain, found = on_github(everywhere("WORD")), on_github(everywhere(text))
    assert found.tags == plain.tags
    assert found.texts == [" ".join(text.split()) if each == "WORD" else each for each in plain.texts]


def test_html_shows_awkward_text_as_it_is(awkward):
    plain = Texts(format_document(everywhere("WORD"))["report.html"])
    for text in awkward:
        found = Texts(format_document(everywhere(text))["report.html"])
        assert [tag for tag in found.tags if tag != "wbr"] == plain.tags
        assert "".join(found.texts).count(text) == plain.texts.count("WORD") > 10


def test_figures_keep_labels_as_text_and_repeat_byte_for_byte(awkward):
    labels = [*awkward, "0.123456789", 'id="x" xmlns="y"', "$\\bad{$"]

    def draw(canvas):
        for line, label in enumerate([*labels, "bell\x07"]):
            canvas.text(0, line / 10, label)

    document = Document("", "", [Section("s", [Figure("../up", "caption", draw)])])
    files = format_document(document)
    assert files == format_document(document)
    assert files["figures/up.pdf"].startswith(b"%PDF")
    assert set(labels) <= set(ElementTree.fromstring(files["figures/up.svg"]).itertext())
    assert set(labels) <= set(Texts(files["report.html"]).texts)


@given(st.text())
def test_latex_is_ascii_with_balanced_braces(text):
    bare = re.sub(r"\\[^A-Za-z]", "", escape(text))
    assert escape(text).isascii() and bare.count("{") == bare.count("}") and bare.count("$") % 2 == 0
    assert not set(bare) & set("%&#_~\n")


@pytest.mark.parametrize(("options", "n_parts"), [("onecolumn", 2), ("twocolumn", 1)])
def test_a_wide_table_is_split_only_where_the_page_is_too_narrow(tmp_path, pdflatex, options, n_parts):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not installed")
    table = Table("t", "Wide", ["Dataset", *"ABCDEFGHIJKL"], [["iris", *[12.345] * 12]])
    start = rf"\documentclass[{options}]{{article}}\usepackage{{booktabs}}\begin{{document}}"
    (tmp_path / "t.tex").write_text(f"{start}\n{format_table(table, 't')}\\end{{document}}")
    assert "Overfull" not in pdflatex(tmp_path / "t.tex")
    printed = subprocess.run(["pdftotext", tmp_path / "t.pdf", "-"], capture_output=True, text=True).stdout
    assert (printed.count("iris"), printed.count("12.35"), printed.count("Table 1")) == (n_parts, 12, 1)


def test_latex_sets_signs_but_leaves_hyphens_in_names():
    text = format_table(Table("t", "c", ["Name", "Gain"], [["3-NN", -0.5], ["a--b", Cell("[-1.0, -0.2]", -1)]]), "t")
    assert r"3-NN & $-$0.5 \\" in text and r"a-{}-b & {[}$-$1.0, $-$0.2{]} \\" in text


@pytest.mark.parametrize("preamble", ["", r"\usepackage[T1]{fontenc}\usepackage{lmodern}\usepackage{hyperref}"])
def test_tables_of_any_size_and_text_compile_and_fit_the_page(tmp_path, pdflatex, awkward, preamble):
    if not shutil.which("pdftotext") or (preamble and subprocess.run(["kpsewhich", "lmodern.sty"]).returncode):
        pytest.skip("pdftotext or Latin Modern is not installed")
    codes = [*range(0x250), *range(0x370, 0x460), *range(0x2010, 0x2030), 0x5D0, 0x4E2D, 0x1F600, 0xFEFF]
    alphabets = ["".join(map(chr, codes[start : start + 20])) for start in range(0, len(codes), 20)]
    numbers = [[f"set{row}", *(Cell(f"{row}.{column:02}x", row) for column in range(30))] for row in range(100)]
    tables = [
        Table("a", " ".join(awkward), awkward, [[name] * len(awkward) for name in awkward], groups=awkward),
        Table("b", "Alphabets", ["Text"], [[text] for text in alphabets], note=" ".join(awkward)),
        Table("c", "Large", ["Dataset", *(f"Learner number {n}" for n in range(30))], numbers),
        Table("d", "Long", ["Name", "Why", "N"], [["w" * 150, "some words " * 60, 1]] * 12),
        Table("e", "Empty", ["Name"], []),
    ]
    replace_files(tmp_path, format_document(Document("", "", [Section("s", tables)])))
    proof = tmp_path / "tables" / "all_tables.tex"
    proof.write_text(proof.read_text().replace(r"\begin{document}", preamble + r"\begin{document}"))
    assert not re.findall("Overfull.*|Float too large.*|Missing character.*", pdflatex(proof))
    printed = subprocess.run(["pdftotext", proof.with_suffix(".pdf"), "-"], capture_output=True, text=True).stdout
    assert sorted(re.findall(r"\d+\.\d\dx", printed)) == sorted(cell.text for row in numbers for cell in row[1:])
    assert "Moskva" in printed and "<script>" in printed


@given(st.lists(st.text(max_size=4) | st.sampled_from(["a", "A", "a-2", "../a", "CON"])))
def test_file_names_are_plain_and_distinct(texts):
    names = safe_names(texts)
    assert len(set(names)) == len(texts)
    assert all(re.fullmatch("[a-z0-9][a-z0-9-]*", name) and name != "con" for name in names)


def test_labels_that_would_collide_are_told_apart():
    names = ["weka.classifiers.trees.J48", "J48", *(f"{'x' * 60}{n}{'y' * 60}" for n in range(2))]
    labels = learner_labels([LearnerInfo(name, "weka", name) for name in names])
    assert len(set(labels.values())) == 4


@given(st.sampled_from([0.05, 0.01, 0.1]), st.floats(1e-7, 0.005), st.sampled_from([-1, 0, 1]))
def test_a_printed_p_is_on_the_same_side_of_alpha_as_the_true_one(alpha, distance, side):
    p = alpha + side * distance
    assert (float(p_value(p, alpha)) <= alpha) == (side <= 0) == p_cell(p, alpha).bold
