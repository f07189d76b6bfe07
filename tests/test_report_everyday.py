"""everyday.ipynb holds what students write. Check what a reader then sees, in each format."""

import re
import shutil
import subprocess
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from helpers import facelab, squeeze, texts, word_text, word_xml
from PIL import Image
from pypdf import PdfReader


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("everyday")
    shutil.copy(Path(__file__).with_name("everyday.ipynb"), folder)
    done = facelab(folder, "report")
    assert done.returncode == 0 and done.stderr == ""
    return folder / "build", done.stdout


@pytest.fixture(scope="module")
def seen(built):
    return *texts(built[0]), word_text(built[0])


@pytest.fixture
def visit(browser, built):
    pages = []

    def visit(**options):
        pages.append(page := browser.new_page(**options))
        page.goto((built[0] / "report.html").as_uri())
        return page

    yield visit
    for page in pages:
        page.close()


def test_every_format_says_it(seen):
    expected = [
        "By (1), and by (A):",
        "with --only and stress",
        "this line: Method Error Eigen 4.25",
        "Folded Unfolded",
        "张伟",
        "Table 1. Scores for",
        "accuracy count 2.000 mean 0.957",
        "A styled caption",
        "Z" * 250,
        '"key": 12321',
        "A *raw* cell",
        "References Turk, M. and Pentland, A. (1991).",
        "were computed with facelab",
    ]
    unwanted = ["Text(0.5", "77.0", "Container", "\\", "|--", "rgb(", "=true", "import", "Wright"]
    for text in seen:
        assert [words for words in expected if squeeze(words) not in text] == []
        assert [words for words in unwanted if words in text] == []


def test_the_console_names_what_is_not_shown(built):
    notes = [line for line in built[1].splitlines() if line.startswith("Note: everyday.ipynb")]
    notes = [note for note in notes if "cell 7 " not in note]  # needs Korean and Thai fonts
    for note, expected in zip(notes, ["4 .*<video>", "8 .*ᚠ", "12 .*plotly"], strict=True):
        assert re.search(f"cell {expected}", note)


def test_the_pdf_has_the_maths_as_mathjax_reads_it(seen, built):
    for formula in ["𝑥T", "𝐰⋅𝐖𝝁", "𝐯∈ℝ𝑛", "𝑝+𝑞", "√𝜇", "argmin‖𝑤‖=1", "☒Centred", "☐Whitened"]:
        assert formula in seen[1]
    assert "김민준" in seen[1] or "김 (U+AE40)" in built[1]


def test_a_figure_left_as_a_value_shows_once(built):
    assert len(list((built[0] / "figures").glob("everyday-cell-9*"))) == 1


def ink(element):
    """Which pixels of an element are drawn on, without the blank margin."""
    grey = np.asarray(Image.open(BytesIO(element.screenshot())).convert("L")) < 160
    rows, columns = np.nonzero(grey)
    return grey[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


def test_the_browser_draws_roots_boxes_rules_and_accents(visit):
    page = visit()
    page.add_style_tag(content="math { font-size: 60px; margin: 30px; padding: 20px }")
    formulas = page.locator("p", has_text="Drawn:").locator("math").all()
    root, box, cancel, over, under, hat, arrow, _, letter, _ = map(ink, formulas)
    assert root[len(root) // 2 :, : root.shape[1] // 3].sum() > 30  # the tick, not just the bar
    assert root.shape[1] > 1.8 * letter.shape[1]
    assert min(box[0].mean(), box[-1].mean(), box[:, 0].mean(), box[:, -1].mean()) > 0.95
    assert cancel.sum() > letter.sum() + 10
    assert over[0].mean() > 0.9 and under[-1].mean() > 0.9
    for accented in (hat, arrow):
        assert accented[: len(accented) // 4].any(axis=0).mean() > 0.5
    colours = np.asarray(Image.open(BytesIO(formulas[8].screenshot())).convert("RGB"))
    assert (colours == (255, 0, 0)).all(axis=-1).any()


def test_pictures_have_the_size_that_was_asked_for(visit):
    page = visit()
    half, low = (page.get_by_alt_text(alt).bounding_box() for alt in ("Half", "Low"))
    assert half["width"] / page.locator("main").bounding_box()["width"] == pytest.approx(0.5, 0.1)
    assert low["height"] == pytest.approx(24, abs=4)


def test_with_scripts_off_every_figure_shows_its_still(visit):
    page = visit(java_script_enabled=False)
    assert all(ink(image).size > 100 for image in page.locator("img").all())
    assert page.get_by_text("Shown at Slope = 1").is_visible()
    assert not page.locator(".sliders").is_visible()


@pytest.mark.parametrize("scripts", [True, False])
def test_printing_keeps_wide_tables_and_slider_labels(visit, scripts):
    pdf = PdfReader(BytesIO(visit(java_script_enabled=scripts).pdf(format="A4")))
    text = squeeze("".join(page.extract_text() for page in pdf.pages))
    assert "100015" in text and "Z" * 250 in text
    assert ("Slope1Height1" if scripts else "Slope=1,Height=1") in text


def test_on_a_phone_a_wide_table_shows_that_it_scrolls_and_plotly_waits(visit):
    page = visit(viewport={"width": 390, "height": 800}, has_touch=True)

    def right_edge(words):
        box = page.locator(".scroll", has_text=words)
        return np.median(np.asarray(Image.open(BytesIO(box.screenshot())).convert("L"))[:, -3])

    assert right_edge("column15") < 220 and right_edge("Eigen") == 255
    page.get_by_role("button").scroll_into_view_if_needed()
    assert page.locator(".scene").count() == 0
    page.get_by_role("button").tap()
    page.locator(".scene .bars").wait_for()
    assert page.locator(".modebar-btn").count() == 0


def test_word_has_native_equations_tables_and_named_styles(built):
    document, styles = word_xml(built[0]), word_xml(built[0], "styles")
    assert document.count("<m:rad>") == 4 and "<m:groupChr>" in document
    assert document.count("<pic:pic>") == 7
    assert re.findall(r"SEQ (\w+)", document) == ["Table", "Table", "Figure"]
    used = set(re.findall(r'<w:(?:p|tbl)Style w:val="(.*?)"', document))
    assert {"Title", "Heading1", "Caption", "Table", "Bibliography"} <= used
    assert used <= set(re.findall('w:styleId="(.*?)"', styles))


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_libreoffice_reads_every_formula(built, tmp_path):
    profile = f"-env:UserInstallation={tmp_path.as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "pdf", built[0] / "report.docx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    text = squeeze("".join(p.extract_text() for p in PdfReader(tmp_path / "report.pdf").pages))
    assert "RMSE" in text and "2Markdown" in text
    assert "¿" not in text  # its mark for a formula that it cannot read
