"""Copies, sheets and updates."""

import json
import subprocess
from pathlib import Path

import nbformat
import pytest
from helpers import code, facelab, prose, texts, write
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import facelab as fl
from facelab.classroom import init as handout
from facelab.classroom import stock as shelf
from facelab.classroom.copies import origin
from facelab.classroom.init import init
from facelab.classroom.stock import STARTER, digest, stock
from facelab.classroom.update import outdated, update
from facelab.ipynb import SHIPPED, find, read, tags

CHAPTERS = [path.name for path in find(SHIPPED) if path.name != STARTER]


def files(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def sources(path):
    return [cell.source for cell in read(path).cells]


def edit(path, change):
    notebook = read(path)
    change(notebook.cells)
    path.write_text(json.dumps(notebook), encoding="utf-8")


def as_saved(cells):
    """What running and saving in JupyterLab leaves behind."""
    for cell in cells:
        cell.metadata.pop("jupyter", None)
        cell.metadata |= {"editable": True, "slideshow": {"slide_type": ""}}
        cell.metadata.setdefault("tags", [])
        if cell.cell_type == "code":
            cell.execution_count, cell.metadata.scrolled = 7, True
            cell.outputs = [nbformat.v4.new_output("stream", text="ran")]


def cells(text):
    """Code cells from words such as a and a=2; the first letter is the id."""
    return [code(f"# {word}", id=word[0]) for word in text.split()]


@pytest.fixture
def ship(tmp_path, monkeypatch):
    """A function that makes its cells the only shipped notebook."""
    shipped = tmp_path / "shipped"
    shipped.mkdir()
    (shipped / "lab.toml").write_text("seed = 0\n")
    for module in handout, shelf:
        monkeypatch.setattr(module, "SHIPPED", shipped)
    return lambda *cells: write(shipped / "a.ipynb", *cells)


@pytest.fixture
def corrected(ship, tmp_path_factory, capsys):
    """Hand out `old`, edit it into `mine`, ship `new`, update: the sources, and what was said."""

    def run(old, mine, new):
        folder = tmp_path_factory.mktemp("copy")
        ship(*old)
        init(folder)
        edit(folder / "a.ipynb", lambda cells: cells.__setitem__(slice(None), mine))
        ship(*new)
        capsys.readouterr()
        update(folder)
        said, once = capsys.readouterr().out, files(folder)
        update(folder)
        assert files(folder) == once
        return sources(folder / "a.ipynb"), said

    return run


def test_init_copies_the_chapters_and_overwrites_nothing(tmp_path):
    (tmp_path / "lab.toml").write_text("seed = 3")
    init(tmp_path)
    assert (tmp_path / "lab.toml").read_text() == "seed = 3"
    assert [path.name for path in find(tmp_path)] == CHAPTERS
    assert all(read(tmp_path / name).cells == read(SHIPPED / name).cells for name in CHAPTERS)


def test_a_failed_write_leaves_no_cut_file(tmp_path, monkeypatch):
    def full(path, text, **options):
        path.write_bytes(b"{")
        raise OSError("No space left on device")

    monkeypatch.setattr(Path, "write_text", full)
    with pytest.raises(OSError, match="No space"):
        init(tmp_path)
    assert not files(tmp_path)


def test_redirected_output_can_name_a_chinese_folder(tmp_path):
    done = facelab(tmp_path, "init", "实验 一", PYTHONIOENCODING="cp1252")
    assert done.returncode == 0 and done.stdout.count("实验 一") == len(CHAPTERS) + 1
    done = facelab(tmp_path, "init", "没有", "--update", PYTHONIOENCODING="cp1252")
    assert done.returncode == 1 and "没有 holds no notebook" in done.stderr


def test_the_sheet_has_stubs_and_no_outputs(ship, tmp_path):
    answer = (
        'import secret\n\ndef f(x,\n      k=2):\n    """Doc."""\n    # secret\n    return x\nf(1)'
    )
    solutions = [prose("secret", "solution"), code(answer, "solution", "hide-input")]
    solutions += [code("def g(): return secret", "solution"), code("%time secret", "solution")]
    for cell in solutions:
        cell.metadata.jupyter = {"source_hidden": True}
    ship(*solutions, code("f(1)", outputs=[nbformat.v4.new_output("stream", text="secret")]))
    init(tmp_path, exercises=True)

    text, places = (tmp_path / "a.ipynb").read_text(), read(tmp_path / "a.ipynb").cells[:-1]
    assert "secret" not in text and "hidden" not in text
    assert all(tags(c) == {"answer"} and c.metadata.facelab.placeholder == c.source for c in places)
    assert [cell.source for cell in places] == [
        "*Your answer:*",
        'def f(x, k=2):\n    """Doc."""\n    return None  # your code here',
        "def g():\n    return None  # your code here",
        "# Your code here",
    ]


@pytest.mark.parametrize("name", CHAPTERS)
def test_each_shipped_solution_is_right_and_its_stub_unanswered(name):
    from facelab.classroom.check import check

    for key, place in zip(stock(name).cells, stock(name, sheet=True).cells):
        if key.cell_type == "code" and "solution" in tags(key):
            function, names = key.source.split("def ")[1].split("(")[0], {"fl": fl}
            for cell in stock(name).cells:
                for line in cell.source.splitlines() * (cell.cell_type == "code"):
                    if line.startswith(("import ", "from ")) and "facelab" not in line:
                        exec(line, names)
            for cell, verdict in (key, "Correct."), (place, "Not answered yet."):
                exec(cell.source, names)
                assert str(check(names[function])) == verdict


def test_a_sheet_and_a_plain_copy_are_never_mixed(tmp_path):
    plain, sheet = tmp_path / "plain", tmp_path / "sheet"
    init(plain)
    (plain / CHAPTERS[0]).unlink()
    before = files(plain)
    with pytest.raises(ValueError, match="with solutions"):
        init(plain, exercises=True)
    assert files(plain) == before
    init(sheet, exercises=True)
    before = files(sheet)
    for exercises in False, True:
        (sheet / CHAPTERS[0]).unlink()
        init(sheet, exercises)
        assert files(sheet) == before


@pytest.mark.parametrize(
    ("old", "mine", "new", "wanted"),
    [
        ("a b c", "a b c", "a=2 n c", "a=2 n c"),
        ("a b c", "x a b=mine y c z", "a=2 b=2 n c=2 m", "x a=2 b=mine y n c=2 m z"),
        ("a b c", "a c", "a b=2 c=2", "a c=2"),
        ("a b c d", "a d", "a b n c d", "a d"),
        ("a b c", "a b=mine c", "a c", "a b=mine c"),
        ("a b c", "a b x c", "a n m c", "a n m x c"),
        ("a b c d", "a c d b", "a b=2 c d=2", "a c d=2 b=2"),
        ("a b c d", "a b x c d", "c b a d", "c b x a d"),
        ("a b", "a b=2", "a b=2", "a b=2"),
    ],
)
def test_an_update_keeps_the_owners_cells_in_place(corrected, old, mine, new, wanted):
    assert corrected(cells(old), cells(mine), cells(new))[0] == [c.source for c in cells(wanted)]


def some(words):
    return st.lists(st.sampled_from(words.split()), min_size=1, unique_by=lambda word: word[0])


@settings(derandomize=True, max_examples=40, deadline=None, suppress_health_check=[*HealthCheck])
@given(some("a b c d e a=mine c=mine e=mine x y"), some("a b c d e a=2 b=2 e=2 m n"))
def test_no_update_loses_work_or_brings_back_a_deleted_cell(corrected, mine, new):
    result = corrected(cells("a b c d e"), cells(" ".join(mine)), cells(" ".join(new)))[0]
    result, own = [source[2:] for source in result], [w for w in mine if w not in "abcde"]
    assert set(own) <= set(result) <= {*own, *new} and len(set(result)) == len(result)
    assert {w[0] for w in result} & set("abcde") <= {w[0] for w in mine}


def test_a_pasted_copy_of_a_stock_cell_is_the_owners(corrected):
    mine = [*cells("a b"), code("# a", id="pasted")]
    assert corrected(cells("a b"), mine, cells("a=2 b"))[0] == ["# a=2", "# b", "# a"]


def test_a_changed_cell_gets_the_new_stock_cell_that_others_need(corrected):
    old = [code("import os", id="a"), code("os", id="b")]
    new = [code("import os, re", id="a"), code("re", id="b")]
    result, said = corrected(old, [code("import os, sys", id="a"), old[1]], new)
    assert result == ["import os, re", "import os, sys", "re"]
    assert "a.ipynb, cell 2 (import os, sys) is" in said and "new stock cell above it" in said


def test_a_broken_cell_neither_stops_the_rest_nor_hides_its_new_version(ship, tmp_path):
    ship(code("old = 1", id="a"), code("def f(): return old\nf()", id="b"), code("f()", id="c"))
    init(folder := tmp_path / "copy")
    mine = "def f(): return old + 1\nf()"
    edit(folder / "a.ipynb", lambda cells: cells[1].update(source=mine))
    ship(code("new = 6", id="a"), code("def f(): return new", id="b"), code("f() * 7001", id="c"))
    update(folder)
    assert sources(folder / "a.ipynb") == ["new = 6", mine, "def f(): return new", "f() * 7001"]
    built = facelab(folder, "report")
    assert built.returncode == 0 and "42006" in texts(folder / "build")[1]
    assert (
        "cell 2 (def f(): return old + 1): its NameError is printed" in built.stdout + built.stderr
    )


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("print(old)", "uses old, which no cell above it now defines"),
        ("%time x = 1\nviews.versus(1)", "(facelab.views.versus): CHANGELOG.md"),
        ("from facelab.views import say, curves", "(facelab.views.curves)"),
        ("from facelab.data.photos import read_photo", "(facelab.data.photos.read_photo)"),
        ("views.figure('a', 'b', (views.gallery(1), views.gallery(2)))", "tuple, list or +"),
    ],
)
def test_a_kept_cell_that_would_break_is_named(corrected, source, words):
    old = code("old = 1", id="a")
    fine = code("from facelab import *\nviews.gallery(fl.PCA, len)"), code("def (")
    said = corrected([old], [old, code(source), *fine], [code("new = 1", id="a")])[1]
    (line,) = [line for line in said.splitlines() if ", cell " in line]
    assert "cell 2" in line and words in line


def test_a_new_cell_that_needs_a_deleted_one_is_named(corrected):
    old = [code("x = 1", id="a"), code("2", id="b")]
    assert "cell 1 (x) uses x" in corrected(old, old[1:], [old[0], code("x", id="b")])[1]


def test_each_update_has_its_own_backup(ship, tmp_path):
    ship(*cells("a"))
    init(tmp_path)
    (tmp_path / "lab.toml").write_text("seed = 4")
    for number in 1, 2:
        before = (tmp_path / "a.ipynb").read_bytes()
        ship(*cells(f"a={number}"))
        update(tmp_path)
        assert (tmp_path / f"before-update/{number}/a.ipynb").read_bytes() == before
    assert sources(tmp_path / "before-update/1/a.ipynb") == ["# a"]
    assert len(find(tmp_path)) == 1 and (tmp_path / "lab.toml").read_text() == "seed = 4"


@pytest.fixture
def released(tmp_path):
    """The notebooks of 0.1.0, run and saved."""
    for name in CHAPTERS:
        command = ["git", "show", f"bd04bed:notebooks/{name}"]
        try:
            text = subprocess.check_output(command, cwd=Path(__file__).parent)
        except (OSError, subprocess.CalledProcessError):
            pytest.skip("The history of 0.1.0 is not here.")
        (tmp_path / name).write_bytes(text)
        edit(tmp_path / name, as_saved)
    return tmp_path


def as_sheet(cells):
    for cell in cells:
        if "solution" in tags(cell):
            cell.source = shelf.stub(cell.source) if cell.cell_type == "code" else "*Your answer:*"


@pytest.mark.parametrize("sheet", [False, True])
def test_an_untouched_copy_of_0_1_0_becomes_the_stock(released, sheet):
    (released / CHAPTERS[3]).unlink()
    (released / CHAPTERS[2]).rename(released / "mine.ipynb")
    write(released / "own.ipynb", read(released / CHAPTERS[0]).cells[2], code("1"))
    own = (released / "own.ipynb").read_bytes()
    for path in find(released) * sheet:
        if path.stem != "own":
            edit(path, as_sheet)
    edit(released / CHAPTERS[1], lambda cells: [c.update(id=f"new-{c.id}") for c in cells])
    assert outdated(read(released / "mine.ipynb")) and not outdated(read(released / "own.ipynb"))
    update(released)
    assert not (released / CHAPTERS[3]).exists() and (released / "own.ipynb").read_bytes() == own
    for name in set(CHAPTERS) - {CHAPTERS[3]}:
        notebook = read(released / name.replace(CHAPTERS[2], "mine.ipynb"))
        assert [*map(digest, notebook.cells)] == [*map(digest, stock(name, sheet).cells)]
        assert not outdated(notebook)


def test_an_edited_cell_of_0_1_0_cannot_stop_its_notebook(released):
    def change(cells):
        next(c for c in cells if c.source.startswith("def busiest")).source += "\n# mine"

    edit(path := released / CHAPTERS[2], change)
    update(released)
    tagged = [cell.source for cell in read(path).cells if "raises-exception" in tags(cell)]
    assert len(tagged) == 1 and tagged[0].endswith("# mine")
    assert [s for s in sources(path) if s not in tagged] == sources(SHIPPED / CHAPTERS[2])


def test_an_answered_sheet_of_0_1_0_keeps_its_answers(released):
    def answer(cells):
        for cell in cells:
            if "solution" in tags(cell):
                cell.source = "Mine." if cell.cell_type == "markdown" else "def distance(): 0"

    edit(path := released / CHAPTERS[0], answer)
    update(released)
    notebook = read(path)
    answers = [cell.source for cell in notebook.cells if "answer" in tags(cell)]
    assert {"Mine.", "def distance(): 0"} <= set(answers) and origin(notebook)[0]["sheet"]
    assert not any("solution" in tags(cell) for cell in notebook.cells)
