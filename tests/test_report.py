"""The document, built from small notebooks.

The tests named test_finished_* also check the report in $FACELAB_REPORT, when that is set.
"""

import json
import os
import re
from base64 import b64decode, b64encode
from io import BytesIO
from pathlib import Path

import pytest
from fontTools.ttLib import TTFont
from helpers import SETUP, code, facelab, prose, shows, squeeze, texts, typeset, word_text, write
from nbformat.v4 import new_output
from PIL import Image
from pypdf import PdfReader

AWKWARD = r"""=A <b> $x$ #1 *y* | _z_ \n @r -- "q" // ~"""
ESCAPED = "".join(mark if mark.isalnum() or mark == " " else f"&#{ord(mark)};" for mark in AWKWARD)


FIRST = r"""# Method

Skip to [the errors](02_results.ipynb#tbl-errors) in [the results](02_results.ipynb).

<a id="eq-gram"></a>
$$
\begin{aligned}
\lVert A^\top v \rVert^2 &= v^\top A A^\top v
+ 0 \\
&= \underbrace{\mu}_{\text{特征值}} \operatorname{tr} \mathbf{I}
\end{aligned}
$$

\begin{align}
B &= \begin{bmatrix} 1 & 2 \\ 3 & 4 \end{bmatrix} \odot C
\end{align}

Spaced $ a_1 * b_1 * c $ maths, `$code$`, and 人脸识别 in prose.

| Norm | Value |
|---|---|
| $|x|$ | kept |

![A remote photo](https://example.invalid/a.png) <img src="//example.invalid/b.png">
<iframe src="https://example.invalid/c"></iframe><script>document.title = "SCRIPTED"</script>
<div style="background: url(https://example.invalid/d)">Inside a div.</div>

<img src="my%20photo.jpg" width="100" alt="From a file"> ![Attached](attachment:dot.png)

## Details
"""
SLIDER = """
sliders = [{"label": label, "values": ["low", "</script>", "高"][:n], "start": 1}
           for label, n in [("K <b>", 2), ("Train", 3)]]
frames = [picture(40 * i, "webp", (700, 250)) for i in range(6)]
figure("mixer", "See [the identity](#eq-gram), $K^2$.", sliders=sliders, frames=frames, at="K = 40")
points = {"type": "scatter3d", "mode": "markers", "x": [0, 1, 2], "y": [0, 2, 1], "z": [1, 0, 2]}
for name in ("cloud", "cloud", "../../cloud"):
    figure(name, plotly={"data": [points], "layout": {}})
"""
OWN = """
import sys, pandas, matplotlib.pyplot as plt, ipywidgets
print("to stdout"); print("to", "stderr".upper(), file=sys.stderr)
display(pandas.DataFrame({"frame column": [1.5]}), 6 * 7007)
ipywidgets.interact(lambda n: print("widget drew", n), n=3)
plt.plot([1, 2]);
"""
DOT = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a student's $lab")
    about = {
        "title": AWKWARD + " 实验",
        "author": "- 1. " + AWKWARD,
        "course": "+ C",
        "date": "Day 1",
        "details": ["No. 7 <i>", "*Class* 3"],
    }
    lines = [f"{key} = {json.dumps(value)}" for key, value in about.items()]
    (folder / "lab.toml").write_text("\n".join(lines))
    Image.new("RGB", (300, 200), "teal").save(folder / "my photo.jpg")
    write(
        folder / "01_method.ipynb",
        prose(FIRST, attachments={"dot.png": {"image/png": DOT}}),
        code(SETUP, "remove-cell"),
        code("taught = [n**2 for n in range(3)]  # a comment"),
        code(SLIDER, "hide-input"),
        code(OWN, "hide-input"),
        code(f"Markdown({'Named ' + ESCAPED!r})", "hide-input"),
        prose("## Exercises", "exercise"),
        code("raise SystemError('not run')", "solution"),
    )
    write(
        folder / "02_results.ipynb",
        prose("# Results\n\nBy [the identity](01_method.ipynb#eq-gram), [it](#fig-mixer) holds."),
        code(SETUP, "remove-cell"),
        code("Markdown(f'We reach {90 + 6} per cent.')", "abstract"),
        prose("## Too big"),
        code("show(kind='unsupported', text='Needs *two* people.')", "hide-input"),
        prose("### Dropped"),
        code("figure('dropped'); 1 / 0"),
        prose(
            "## Next\n\nSee [a lost figure](#fig-dropped), and [above](01_method.ipynb#Details)."
        ),
        code("table('errors'); table('errors')", "hide-input"),
        prose("# References\n\n- Turk and Pentland, 1991."),
    )
    write(folder / "aside.ipynb", code("1 / 0"), facelab={"report": False})
    before = {path: path.read_bytes() for path in folder.iterdir()}
    done = facelab(folder, "report")
    assert done.returncode == 0, done.stderr
    assert set(folder.iterdir()) == {*before, folder / "build"}
    assert all(path.read_bytes() == content for path, content in before.items())
    return folder / "build"


@pytest.fixture(scope="module")
def sample_texts(sample):
    return *texts(sample), word_text(sample)


@pytest.mark.parametrize(
    "words",
    [
        f"+ C {AWKWARD} 实验 - 1. {AWKWARD} No. 7 <i> *Class* 3 Day 1 Abstract We reach 96",
        f"Named {AWKWARD}",
        "the errors (Table 2.1) in the results (Chapter 2).",
        "By the identity (Equation 1.1), it (Figure 1.1) holds.",
        "Figure 1.1. See the identity (Equation 1.1),",
        "See a lost figure, and above (Section 1.1).",
        "(1.2)",
        "maths, $code$, and 人脸识别 in prose.",
        "kept",
        "Shown at K = 40.",
        "Inside a div.",
        "taught = [n**2 for n in range(3)]",
        "to stdout",
        "frame column 0 1.5",
        "42042",
        "widget drew 3",
        "Too big Needs *two* people.",
        "Table 2.2. Errors. K Error 10 4.25",
    ],
)
def test_all_formats_say(sample_texts, words):
    for text in sample_texts:
        assert squeeze(words) in text


def test_all_formats_leave_out(sample_texts):
    unwanted = "IGNORED STDERR SCRIPTED Exercises Dropped importbase64 sliders= 3References align"
    for text in sample_texts:
        assert [word for word in unwanted.split() if word in text] == []
        assert text.count("Wereach") == 1


def test_files_for_reuse_have_safe_names_of_their_own(sample):
    figures = {"mixer", "cloud", "cloud-2", "cloud-3", "01_method-cell-5"}
    assert {path.stem for path in (sample / "figures").iterdir()} == figures
    assert Image.open(sample / "figures/mixer.png").size == (1400, 500)
    assert (sample / "tables/errors-2.csv").read_bytes() == b"\xef\xbb\xbf\xc3\xa9,1\r\n"
    assert (sample / "tables/errors.tex").read_text() == "T"
    assert (sample / ".gitignore").read_text() == "*\n"
    assert not [path for path in sample.glob(".*") if path.is_dir()]


def test_the_page_carries_its_fonts_and_pictures(sample):
    page = (sample / "report.html").read_text(encoding="utf-8")
    maths, chinese = (
        TTFont(BytesIO(b64decode(f))) for f in re.findall(r"woff;base64,(.*?)\)", page)
    )
    assert "MATH" in maths and ord("𝑣") in maths.getBestCmap()
    assert set(map(chr, chinese.getBestCmap())) >= set("实验人脸识别特征值高")
    assert len(chinese.getBestCmap()) < 50
    for alt in ("From a file", "Attached", "Alt cloud"):
        assert re.search(f'<img src="data:image/webp[^>]*alt="{alt}"', page)


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        ("teaching", ["plain", "pointer"]),
        ("all", ["plain", "hidden", "plots", "pointer"]),
        ("none", []),
    ],
)
def test_which_code_is_shown(tmp_path, shown, expected):
    cells = code("plain"), code("hidden", "hide-input"), code("removed", "remove-cell")
    cells += code("plots", "notebook-only"), prose("pointer", "about-code")
    for text in typeset(tmp_path, *cells, prose("Words."), shown=shown):
        assert [
            word for word in ("plain", "hidden", "removed", "plots", "pointer") if word in text
        ] == expected
    assert (tmp_path / "report.html").stat().st_size < 50_000  # no plotly, no fonts


@pytest.mark.parametrize(
    "source",
    [
        r"$\nosuch{x}$",
        r"$$\frac{1}{$$",
        r"\begin{nosuch}x\end{nosuch}",
        "![](lost.png)",
        "![](a.txt)",
    ],
)
def test_what_cannot_be_typeset_names_its_cell(tmp_path, source):
    (tmp_path / "a.txt").write_text("no picture")
    with pytest.raises(ValueError, match=r"01_mine\.ipynb, cell 2 "):
        typeset(tmp_path, prose("# Fine $x$"), prose(source), prose("Fine."))


def test_wide_and_long_things_stay_on_the_page(tmp_path):
    row = "|" + "123456.789|" * 20 + "\n"
    typeset(
        tmp_path,
        prose("# Wide\n\n$$" + "+".join(["x_1"] * 60) + "$$\n\n" + "abc123" * 40),
        prose(row + "|--" * 20 + "|\n" + row * 80),
        code("x" * 300, outputs=[new_output("stream", text="=" * 300)]),
    )
    assert overflowing(tmp_path) == []
    assert texts(tmp_path)[1].count("123456.789") >= 81 * 20


def test_a_figure_that_does_not_fit_keeps_its_place_in_the_text(tmp_path):
    Image.new("L", (1200, 1300)).save(file := BytesIO(), "png")
    png = b64encode(file.getvalue()).decode()
    tall = shows(kind="figure", name="tall", caption="Tall.", alt="Tall", png=png)
    typeset(tmp_path, prose("# Title" + "\n\nBefore." * 24), tall, prose("After."))
    *_, first, second = (page.extract_text() for page in PdfReader(tmp_path / "report.pdf").pages)
    assert "Before." in first and "Tall.After." in squeeze(second)


def overflowing(folder):
    """The text that starts outside the PDF's side margins, with its page number."""
    found = []
    for number, page in enumerate(PdfReader(folder / "report.pdf").pages, 1):

        def visit(text, user, matrix, *_, number=number, page=page):
            x = matrix[4] * user[0] + matrix[5] * user[2] + user[4]
            if text.strip() and x > page.mediabox.width - 50:
                found.append((number, text))

        page.extract_text(visitor_text=visit)
    return found


@pytest.fixture(scope="module", params=["sample"] + ["full"] * ("FACELAB_REPORT" in os.environ))
def finished(request):
    if request.param == "full":
        return Path(os.environ["FACELAB_REPORT"]).resolve()
    return request.getfixturevalue("sample")


@pytest.fixture(scope="module")
def page(browser, finished):
    """The report with the network cut off. It must ask for nothing and raise nothing."""
    url, problems = (finished / "report.html").as_uri(), []
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    page.route(lambda asked: asked != url, lambda route: route.abort())
    page.on(
        "request", lambda r: r.url.startswith((url, "data:", "blob:")) or problems.append(r.url)
    )
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda line: line.type == "error" and problems.append(line.text))
    page.goto(url)
    yield page
    page.close()
    assert problems == []


def test_finished_pdf_has_bookmarks_page_numbers_and_no_markup(finished):
    pdf = PdfReader(finished / "report.pdf")
    assert [mark.title for mark in pdf.outline if not isinstance(mark, list)][-1] == "References"
    assert pdf.pages[-1].extract_text().endswith(str(len(pdf.pages)))
    assert overflowing(finished) == []
    for text in texts(finished):
        assert re.findall(r"data-tex|&#\d+;|\$\$|\\begin|\]\(#|IntSlider\(|<Figuresize", text) == []


def test_finished_page_is_small_and_whole(page, finished):
    assert (finished / "report.html").stat().st_size <= 20_000_000
    assert page.locator("nav a").count() > 2 and page.locator("math").count() > 2
    assert page.evaluate("[...document.images].every(i => i.alt && i.naturalWidth)")
    assert page.evaluate("""[...document.querySelectorAll('a[href^="#"]')]
        .every(link => document.getElementById(link.hash.slice(1)))""")
    assert page.evaluate("[...document.fonts].some(font => font.status == 'loaded')")
    assert set(page.locator(".unlinked").all_inner_texts()) <= {"a lost figure"}


def test_finished_sliders_work_by_keyboard_and_mouse(page):
    sliders = page.get_by_role("slider").all()
    assert sliders
    for slider in sliders:
        figure, label = slider.locator("xpath=ancestor::figure"), slider.get_attribute("aria-label")
        picture, start = figure.locator("img"), int(slider.input_value())
        slider.press("Home")
        lowest = picture.get_attribute("src")
        slider.press("ArrowRight")
        assert label and slider.input_value() == "1"
        second = picture.get_attribute("src")
        slider.click(position={"x": slider.bounding_box()["width"] - 2, "y": 12})
        assert slider.input_value() == slider.get_attribute("max")
        assert {second, picture.get_attribute("src")} != {lowest}, figure.get_attribute("id")
        assert picture.evaluate("image => image.decode().then(() => image.naturalWidth)") > 0
        slider.fill(str(start))


def test_finished_scenes_turn_and_give_back_their_contexts(page):
    pictures = page.locator(".solid").all()
    assert pictures
    for picture in pictures:
        picture.scroll_into_view_if_needed()
        picture.locator("canvas").first.wait_for()
        eye = "picture => picture.querySelector('.scene')._fullLayout.scene._scene.getCamera().eye"
        picture.hover()
        before, box = picture.evaluate(eye), picture.bounding_box()
        page.mouse.down()
        page.mouse.move(box["x"] + 0.7 * box["width"], box["y"] + 0.5 * box["height"], steps=3)
        page.mouse.up()
        assert picture.evaluate(eye) != pytest.approx(before, abs=0.05)
    page.evaluate("scrollTo(0, 0)")
    page.locator(".scene").first.wait_for(state="detached")


def test_finished_page_fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    width = page.evaluate("document.documentElement.scrollWidth")
    page.set_viewport_size({"width": 1280, "height": 800})
    assert width == 360


def test_frames_are_row_major_over_the_sliders(browser, sample):
    page = browser.new_page()
    page.goto((sample / "report.html").as_uri())

    def frame():
        source = page.get_by_alt_text("Alt mixer").get_attribute("src").partition(",")[2]
        return round(Image.open(BytesIO(b64decode(source))).getpixel((0, 0))[0] / 40)

    assert page.locator("output").all_inner_texts() == ["</script>"] * 2
    page.get_by_role("slider", name="K <b>").fill("0")
    assert frame() == 1
    page.get_by_role("slider", name="Train").fill("2")
    assert frame() == 2
    assert page.locator("output").all_inner_texts() == ["low", "高"]
