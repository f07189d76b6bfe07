"""The starter: its sections alone and together, on awkward data, and in Chinese."""

import ast
import re
import tomllib
from string import Formatter

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import pytest
from helpers import facelab, texts, word_text
from pypdf import PdfReader
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from facelab import settings, views
from facelab.classroom.init import starter
from facelab.classroom.stock import STARTER, WORDS, stock
from facelab.classroom.update import update
from facelab.ipynb import SHIPPED, read, tags
from facelab.phrases import phrases
from facelab.skipping import Unsupported

SOURCE = read(SHIPPED / STARTER)
SECTIONS = [*SOURCE.metadata.facelab.sections]
SMALL = "people = 8\nsize = [14, 12]\nks = [3, 6, 12]\n"
CHINESE = re.compile("[\u4e00-\u9fff]")


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a starter in this process: its variables, and what it showed, by name."""
    monkeypatch.chdir(tmp_path)

    def run(sections, toml=SMALL, language="en", change=("", "")):
        (tmp_path / "lab.toml").write_text(f'{toml}\nlanguage = "{language}"', encoding="utf-8")
        names, shown = {}, {"said": [], "unsupported": []}

        def figure(name, caption, drawn):
            drawn.figure.canvas.draw()
            shown[f"fig-{name}"] = np.array(drawn.figure.canvas.buffer_rgba())
            plt.close("all")

        monkeypatch.setattr(views, "figure", figure)
        monkeypatch.setattr(views, "table", lambda name, _, rows, **__: shown.update({name: rows}))
        monkeypatch.setattr(views, "say", shown["said"].append)
        for cell in stock(STARTER, sections=sections, language=language).cells:
            try:
                exec(cell.source.replace(*change) * (cell.cell_type == "code"), names)
            except Unsupported:
                shown["unsupported"] += tags(cell) & set(SECTIONS)
        return names, shown

    return run


def test_sections_stand_alone_and_in_any_order(run):
    together = run(SECTIONS[::-1])[1]
    assert len(SECTIONS) == 14 and not together["unsupported"]
    for section in set(SECTIONS) - {"own-idea"}:
        alone = run([section])[1]
        results = alone.keys() - {"said", "unsupported", "protocol"}
        assert {name.startswith("fig-") for name in results} == {True, False}
        for name in results - {"routes"}:  # that table holds times
            same = np.array_equal if name.startswith("fig-") else pd.DataFrame.equals
            assert same(alone[name], together[name]), name


def test_another_seed_gives_other_pictures(run):
    toml = SMALL.replace("people = 8", "people = 20")
    first, second = (run(SECTIONS, f"{toml}seed = {seed}")[1] for seed in (1, 2))
    figures = [name for name in first if name.startswith("fig-")]
    assert len(figures) > 14 and not any(np.array_equal(first[f], second[f]) for f in figures)


@pytest.mark.parametrize("split", ["random", "first", "odd-even"])
def test_one_split_and_one_k_give_scikit_learns_numbers(run, split):
    names, shown = run(SECTIONS, f'size = [14, 12]\nks = [3, 9]\nk = 5\nsplit = "{split}"')
    X, y, train, test = map(names.get, ["X", "y", "train", "test"])
    assert split == "random" or [*train[:2]] == [0, 1 if split == "first" else 2]

    def accuracy(classifier):
        model = make_pipeline(PCA(5, svd_solver="full"), classifier).fit(X[train], y[train])
        return 100 * model.score(X[test], y[test])

    nearest = [
        shown["knn"].loc[5].item(),
        shown["fisherfaces"].loc[5, "No LDA"],
        shown["kernels"].loc["Linear", "Kernel PCA"],
        shown["subspaces"].iloc[-1, 0],
        shown["ensembles"].loc["One classifier", "Bagging"],
    ]
    assert np.allclose(np.array(nearest, float), accuracy(KNeighborsClassifier(1)), atol=0.051)
    svm = accuracy(SVC(kernel="linear", C=1000, tol=1e-6))
    assert float(shown["svm"].loc[5].item()) == pytest.approx(svm, abs=0.051)
    assert np.allclose(names["U_large"], names["U_small"])


def test_the_covariance_route_is_exact_when_pixels_outnumber_images(run):
    names = run(["routes"])[0]
    assert names["d"] > names["n"]
    true = PCA(names["K"], svd_solver="full").fit(names["A"]).components_
    assert np.allclose(abs(names["U_large"]), abs(true))


def test_repeats_give_a_spread(run):
    shown = run(["knn", "knn-grid"], SMALL + "repeats = 3")[1]
    assert all("±" in text for text in [*shown["knn"].iloc[:, 0], *shown["knn-grid"]["1-NN"]])


def test_own_idea_reports_only_a_real_change(run):
    assert not {"own-idea", "fig-own-idea"} & run(["own-idea"])[1].keys()
    shown = run(["own-idea"], change=("return images", "return (images**8)"))[1]
    assert [*shown["own-idea"]] == ["My PCA", "PCA"] and "fig-own-idea" in shown


@pytest.mark.parametrize(
    ("toml", "unsupported"),
    [
        ("people = 3\nshots = 2", 3),
        ("people = 2\nshots = 3", 3),
        ("people = 1", 10),
        ("shots = 1", 10),
        ("people = 5\ntrain = 1", 2),
    ],
)
def test_small_sets_run_or_say_what_they_need(run, toml, unsupported):
    assert len(run(SECTIONS, f"size = [14, 12]\n{toml}")[1]["unsupported"]) == unsupported


def test_a_given_split_is_used_as_it_came(run, orl, tmp_path):
    part = orl[:51].resized((14, 12))  # the sixth person has one image, which only tests
    train = np.flatnonzero(np.arange(50) % 10 >= 7)
    test = np.setdiff1d(range(51), train)
    np.savez(tmp_path / "f.npz", X=part.images, y=part.labels, trainIdx=train + 1, testIdx=test + 1)
    names, shown = run(SECTIONS, 'data = "f.npz"\nsplit = "given"')
    assert np.array_equal(names["train"], train) and np.array_equal(names["test"], test)
    assert sorted(shown["unsupported"]) == ["knn-grid", "manifolds"]


def test_chinese_changes_the_words_and_no_number(run):
    english, chinese = (run(SECTIONS, language=language)[1] for language in ("en", "zh"))
    assert english.keys() == chinese.keys()
    for name in {name for name in english if hasattr(english[name], "to_csv")} - {"routes"}:
        a, b = (re.findall(r"\d+\.\d+", shown[name].to_csv()) for shown in (english, chinese))
        assert a == b and CHINESE.search(chinese[name].to_csv())


def test_no_phrase_is_missing():
    texts = [(cell.cell_type, cell.source) for cell in SOURCE.cells]
    texts += [("markdown", gives) for gives in SOURCE.metadata.facelab.sections.values()]
    texts += [("toml", (SHIPPED / "lab.toml").read_text(encoding="utf-8"))]
    found = [match for kind, text in texts for match in re.finditer(WORDS[kind], text)]
    words = {" ".join(match[2].split()) for match in found if not match[2].startswith("$$")}
    prose = {w for w in words if re.search("[A-Z][a-z]| [a-z]{2}", re.sub("{.*?}", "", w))}
    assert len(prose) > 200 and prose - phrases("zh").keys() == {"center left", "lower right"}


def test_a_translation_keeps_every_expression():
    def expressions(code):
        values = [n for n in ast.walk(ast.parse(code)) if isinstance(n, ast.FormattedValue)]
        return sorted(map(ast.dump, values))

    for a, b in zip(*(stock(STARTER, False, SECTIONS, to).cells for to in ("en", "zh"))):
        assert a.cell_type != "code" or expressions(a.source) == expressions(b.source)
    for english, chinese in phrases("zh").items():
        if "{}" in english:
            assert len([*Formatter().parse(english + ".")]) == len(
                [*Formatter().parse(chinese + ".")]
            )


def test_the_starter_holds_the_chosen_sections_in_order_and_a_place_after_each_question(tmp_path):
    starter(tmp_path, ["svm", "maps", "svm"], "zh")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["lab.toml", STARTER]
    notebook, toml = read(tmp_path / STARTER), (tmp_path / "lab.toml").read_text(encoding="utf-8")
    cells = notebook.cells
    assert [cell.id for cell in cells if cell.source.startswith("## ")] == ["svm", "maps"]
    places = [after for cell, after in zip(cells, cells[1:]) if cell.source.startswith("> - ")]
    assert [(cell.source, "answer" in tags(cell)) for cell in places] == [
        ("*你的回答：*", True)
    ] * 6
    assert (
        not any(cell.get("outputs") for cell in cells) and "report" not in notebook.metadata.facelab
    )
    assert settings.read(tmp_path / "lab.toml").language == "zh"
    assert CHINESE.search(tomllib.loads(toml)["title"])

    before = (tmp_path / STARTER).read_bytes()
    update(tmp_path)
    with pytest.raises(ValueError, match="already there"):
        starter(tmp_path, ["knn"])
    assert (tmp_path / STARTER).read_bytes() == before


@pytest.mark.parametrize(("more", "status"), [([], 0), (["knn", "svn"], 1)])
def test_no_section_or_a_wrong_one_lists_them_and_writes_nothing(tmp_path, more, status):
    done = facelab(tmp_path, "init", "mine", "--report", *more)
    assert done.returncode == status and not [*tmp_path.iterdir()]
    assert all(f"  {name} " in done.stdout + done.stderr for name in SECTIONS)


def test_a_built_starter_is_short_and_prints_answers_but_no_questions(tmp_path):
    starter(tmp_path, ["knn", "own-idea"])
    (tmp_path / "lab.toml").write_text(SMALL)
    notebook = read(tmp_path / STARTER)
    next(cell for cell in notebook.cells if cell.id == "knn-answer").source += " Glasses mislead."
    nbformat.write(notebook, tmp_path / STARTER)
    done = facelab(tmp_path, "report")
    assert done.returncode == 0, done.stderr
    assert "(Discussion)" in done.stdout and "(Recognition by" not in done.stdout
    assert len(PdfReader(tmp_path / "build/report.pdf").pages) <= 3
    for text in *texts(tmp_path / "build"), word_text(tmp_path / "build"):
        assert "Glassesmislead." in text and "Turk,M." in text
        assert not any(words in text for words in ("?", "Youranswer", "classMyPCA"))
