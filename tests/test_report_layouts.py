"""Layouts, Chinese, references, and a student's answers."""

import re
import shutil
import subprocess

import pytest
from helpers import code, prose, shows, typeset, word_text, word_xml
from nbformat.v4 import new_notebook
from pypdf import PdfReader

from facelab.ipynb import SHIPPED, find, read, tags
from facelab.report import typeset as typesetting
from facelab.report.answers import select, unfinished
from facelab.report.parts import Files, collect
from facelab.settings import Settings

TABLE = {"kind": "table", "name": "t", "caption": "Cap", "csv": "", "latex": ""}
TABLE["markdown"] = "|a|\n|-|\n|1|"
CELLS = prose("# Mine\n\n## Task\n\nSee [it](#tbl-t).\n\n### Part"), shows(**TABLE)


def pages(folder):
    return PdfReader(folder / "report.pdf").pages


@pytest.mark.parametrize(
    ("settings", "expected", "length"),
    [
        ({}, "Mine D 1 Task See it (Table 1). 1.1 Part Table 1. Cap", 1),
        ({"title": "T", "details": ("Class 3",)}, "T Mine Class 3 D 1 Task", 1),
        ({"layout": "book"}, "1 Mine 1.1 Task See it (Table 1.1). 1.1.1 Part Table 1.1. Cap", 3),
        ({"language": "zh", "layout": "two-column"}, "See it（表 1）. 1.1 Part 表 1 Cap", 1),
    ],
)
def test_layouts(tmp_path, settings, expected, length):
    for text in typeset(tmp_path, *CELLS, date="D", **settings):
        assert expected.replace(" ", "") in text
        assert ("Contents" in text) == (length == 3)
    assert len(pages(tmp_path)) == length


def test_two_columns_are_two_columns(tmp_path):
    typeset(tmp_path, prose("Line.\n\n" * 70), layout="two-column")
    assert [page.extract_text().count("Line.") for page in pages(tmp_path)] == [70]
    assert re.findall(r'w:cols w:num="(\d)"', word_xml(tmp_path)) == ["1", "2"]


@pytest.mark.parametrize(
    "own", ["一、目的", "（二）原理", "第三章 方法", "1. Aim", "2.1 Aim", "IV. Aim"]
)
def test_a_heading_keeps_its_own_number(tmp_path, own):
    for text in typeset(tmp_path, prose(f"# T\n\n## {own}\n\n## 3-D maps"), date="Today"):
        assert f"Today{own}23-Dmaps".replace(" ", "") in text
    assert word_xml(tmp_path).count('<w:numId w:val="0"/>') == 2


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("Nothing, says He. In 2003 Fisher's method won.", []),
        ("(He and Niyogi, 2003; Wright et al., 2009)", ["He,X.andNiyogi", "Wright,J."]),
        ("Schölkopf, Smola and Müller (1998)", ["Schölkopf,B."]),
        ("（Turk 和 Pentland，1991）与 Yang 等（2004）", ["Turk,M.", "Yang,J.,"]),
    ],
)
def test_the_references_are_what_is_cited(tmp_path, words, expected):
    for text in typeset(tmp_path, prose(words), prose("## References")):
        listed = text.partition("References")[2]
        assert ("References" in text) == bool(expected)
        assert len(re.findall(r"\(\d{4}\)\.", listed)) == len(expected)
        assert all(entry in listed for entry in expected)


def test_own_references_are_kept_and_follow_every_notebook(tmp_path):
    first = prose("# A\n\nHo (1998), Horn (1965).\n\n# References\n\n[1] T. Ho, Mine, 1998.")
    notebooks = {
        tmp_path / "11_a.ipynb": new_notebook(cells=[first]),
        tmp_path / "12_mine.ipynb": new_notebook(cells=[prose("Words.")]),
    }
    typesetting.typeset(notebooks, Settings(), "all", Files(tmp_path, set()))
    assert "12mineWords.References[1]T.Ho,Mine,1998.Horn,J.L.(1965)" in word_text(tmp_path)


def test_whatever_the_shipped_notebooks_cite_has_an_entry():
    entries = (typesetting.TEMPLATES / "references.md").read_text(encoding="utf-8")
    known = re.findall(r"(?m)^(\w+),.*?\((\d{4})\)", entries)
    text = "\n".join(cell.source for path in find(SHIPPED) for cell in read(path).cells)
    cited = re.findall(r"([A-Z]\w+(?:, \w+)*(?: and \w+)?)(?:, | \()((?:19|20)\d\d)[);]", text)
    assert len(cited) > 10
    assert [
        c for c in cited if not any(name in c[0] and year == c[1] for name, year in known)
    ] == []


def place(make, source, blank):
    cell = make(source, "answer")
    cell.metadata.facelab = {"placeholder": blank}
    return cell


@pytest.mark.parametrize(
    ("words", "function", "printed", "empty"),
    [
        ("*Your answer:*", "stub()", [], "cell 3 (Tasks), cell 4 (Tasks)"),
        ("<!-- later -->\n", "stub() ", [], "cell 3 (Tasks), cell 4 (Tasks)"),
        ("*Your answer:* Mine.", "stub()", ["## Tasks", "Mine.", "check"], "cell 4 (Tasks)"),
        ("", "mine()", ["## Tasks", "mine()", "check"], "cell 3 (Tasks)"),
    ],
)
def test_answers_print_and_empty_places_are_listed(tmp_path, words, function, printed, empty):
    cells = [prose("## Tasks", "exercise"), prose("Why?", "question")]
    cells += [place(prose, words, "*Your answer:*"), place(code, function, "stub()")]
    cells += [code("check", "exercise"), code("key", "solution")]
    notebooks = {tmp_path / "a.ipynb": new_notebook(cells=cells)}
    select(notebooks, solutions=False)
    parts = collect(notebooks, "teaching", Files(tmp_path, set()))
    assert [p["text"] for p in parts if p["kind"] != "macros" and p["text"]] == printed
    assert "skip-execution" not in tags(notebooks[tmp_path / "a.ipynb"].cells[3])
    assert unfinished(notebooks) == [f"Still empty in a.ipynb: {empty}"]


@pytest.mark.parametrize(("added", "answered"), [("Mine.", True), (" ", False), (None, False)])
def test_an_answer_in_a_new_cell_under_its_place_counts(tmp_path, added, answered):
    cells = [prose("Why?", "exercise"), place(prose, "*Your answer:*", ""), prose("Stock")]
    about = {"stock": [f"{cell.id} digest" for cell in cells]}
    cells[2:2] = [prose(added)] if added else []
    notebooks = {tmp_path / "a.ipynb": new_notebook(cells=cells, metadata={"facelab": about})}
    select(notebooks, solutions=False)
    assert ("remove-cell" not in tags(notebooks[tmp_path / "a.ipynb"].cells[0])) == answered
    assert (unfinished(notebooks) == []) == answered


def on_paper(path):
    """The left, top and right of each word on the first page, in points."""
    if not shutil.which("pdftotext"):
        pytest.skip("Poppler is not installed.")
    boxes = subprocess.check_output(["pdftotext", "-l", "1", "-bbox", path, "-"], encoding="utf-8")
    found = re.findall(r'xMin="(.*?)" yMin="(.*?)" xMax="(.*?)".*>(.*?)</word>', boxes)
    return {word: [*map(float, box)] for *box, word in found}


def test_what_is_centred_stays_centred_and_on_a_line_of_its_own(tmp_path):
    ways = "<center>one</center>", "<div align=center>two</div>", '<p align="center">three</p>'
    ways += '<p style="text-align: center">four</p>', "<div>five</div>", "<p>six</p>"
    ways += ("<figure>seven<figcaption>eight</figcaption></figure>",)
    typeset(tmp_path, prose("# <center>Mine</center>\n\n" + "\n\n".join(ways)))
    words = on_paper(tmp_path / "report.pdf")
    for left, _, right in map(words.get, ["Mine", "one", "two", "three", "four", "seven", "eight"]):
        assert (left + right) / 2 == pytest.approx(595.3 / 2, abs=1)
    assert words["five"][0] == words["six"][0] < 60 and words["five"][1] < words["six"][1]
    assert word_xml(tmp_path).count('"Centred"') == 6


def test_cells_stay_in_their_columns_beside_a_span(tmp_path):
    rows = "<th rowspan=2>Set</th><th>Left</th><th>b</th>", "<th>One</th><th>Longest</th>"
    typeset(tmp_path, prose("<table><tr>" + "</tr><tr>".join(rows) + "</tr></table>"))
    words = on_paper(tmp_path / "report.pdf")
    assert words["Set"][0] < words["Left"][0] == words["One"][0]
    widths = [*map(int, re.findall(r'<w:gridCol w:w="(\d+)"', word_xml(tmp_path)))]
    assert max(widths) == widths[2]


def test_a_chain_of_calls_stays_in_its_column(tmp_path):
    typeset(tmp_path, code("results" + ".groupby('k').mean()" * 6, outputs=[]), layout="two-column")
    words = on_paper(tmp_path / "report.pdf")
    assert max(right for word, (_, _, right) in words.items() if "groupby" in word) < 595.3 / 2


def test_in_word_a_wide_table_spans_and_a_short_one_stays_whole(tmp_path):
    row = "|" + "123456.789|" * 6 + "\n"
    typeset(tmp_path, prose(row + "|--" * 6 + "|\n" + row * 2), layout="two-column")
    table, after = word_xml(tmp_path).split("</w:tbl>")
    assert re.findall(r'w:num="(\d)"', after) == ["1", "2"]
    assert ["keepNext" in row for row in table.split("<w:tr>")[1:]] == [True, True, False]


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed.")
def test_libreoffice_draws_escaped_signs_and_limits(tmp_path):
    typeset(tmp_path, prose(r"$\lim_{n} a$ and $\{x\} = \# b \& c\_d$"))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--convert-to", "pdf", "--outdir", "drawn", "report.docx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    text = PdfReader(tmp_path / "drawn" / "report.pdf").pages[0].extract_text()
    assert set("{}#&_") <= set(text) and not set("¿\\") & set(text)
