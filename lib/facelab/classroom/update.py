"""`facelab init --update`: newer stock cells into an older copy, around its owner's work."""

import shutil
from copy import deepcopy
from difflib import SequenceMatcher
from itertools import count
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.corpus.words import generate_corpus_id

from facelab.ipynb import tags, where

from .breaks import lacking, names, removed
from .copies import Copy, copies, origin, write
from .stock import cleared, digest, stock

Cells = dict[str, NotebookNode]


def outdated(notebook: NotebookNode) -> bool:
    """Whether a copy from 0.1.0 still holds stock code that has since been rewritten."""
    if "stock" in notebook.metadata.get("facelab", {}) or not (found := origin(notebook)):
        return False
    form, was = found
    stale = {*was.values()} - {*map(digest, stock(**form).cells)}
    return any(cell.cell_type == "code" and digest(cell) in stale for cell in notebook.cells)


def by_id(copy: Copy) -> Cells:
    """The owner's cells. A stock cell that an editor gave another id gets its own back."""
    cells, ids = deepcopy(copy.notebook.cells), {cell.get("id") for cell in copy.notebook.cells}
    lost = {id: was for id, was in copy.was.items() if id not in ids}
    for cell in cells:
        if cell.get("id") not in copy.was:
            own = cell.get("id") or generate_corpus_id()
            cell.id = next((id for id in lost if lost[id] == digest(cell)), own)
            lost.pop(cell.id, None)
    return {cell.id: cell for cell in cells}


def arranged(mine: Cells, new: Cells, was: dict[str, str], kept: Cells) -> list[str]:
    """The new order of the ids. What the owner added or moved follows the cell that it followed."""
    runs = SequenceMatcher(None, [*was], [*mine], autojunk=False).get_matching_blocks()
    unmoved = {id for start, _, size in runs for id in [*was][start : start + size]}
    ids, order = [*new], []
    for i, id in enumerate(ids):
        before, after = ([j for j in side if j in was][:1] for side in (ids[i::-1], ids[i:]))
        # Nothing that was deleted comes back, nor anything new amid what was deleted.
        if id in unmoved or id not in mine and any(j in mine for j in before + after):
            order.append(id)
    place, last = 0, max((i for i, id in enumerate(mine) if id in unmoved), default=0)
    for i, id in enumerate(mine):
        if id in order:
            place = order.index(id) + 1
        elif id in kept or id in new:
            place = len(order) if i > last else place
            order.insert(place, id)
            place += 1
        else:  # retired: pass what takes its place, up to the next heading
            while place < len(order) and order[place] not in mine:
                if (
                    new[order[place]].cell_type == "markdown"
                    and new[order[place]].source[:1] == "#"
                ):
                    break
                place += 1
    return order


def merged(copy: Copy, fresh: NotebookNode) -> tuple[list[NotebookNode], list[str]]:
    """The cells after the update, and a line for each that its owner should look at."""
    mine, new = by_id(copy), {cell.id: cleared(cell) for cell in fresh.cells}
    same = {id for id in mine if id in new and digest(mine[id]) == digest(new[id])}
    kept = {id: c for id, c in mine.items() if id not in same and digest(c) != copy.was.get(id)}
    needed = {name for id in new if id not in kept for name in names(new[id])[1]}
    blank = {id for id in new if "answer" in tags(new[id])}
    notes = {id: removed(cell) for id, cell in kept.items()}
    broken, cells, twins = {id for id in kept if notes[id]}, [], {}
    for id in arranged(mine, new, copy.was, kept):
        if id in kept and copy.form["sheet"] and "solution" in tags(kept[id]):  # as 0.1.0 had it
            kept[id].metadata.tags = sorted(tags(kept[id]) - {"solution"} | {"answer"})
        if id in kept and id in copy.was and id not in new:
            notes[id].append("is your version of a cell that has been retired")
        elif id in kept and id in new and digest(new[id]) != copy.was.get(id) and id not in blank:
            twins[id] = NotebookNode(new[id], id=generate_corpus_id())
            notes[id].append("is your version of a stock cell that has changed")
            if (names(new[id])[0] - names(kept[id])[0]) & needed:
                cells.append(twins[id])
        cells.append(mine[id] if id in kept or id in same else new[id])
    before = [lacking([*version.values()]) for version in (mine, new)]
    for id, missing in lacking(cells).items():
        known = [version[id] for version in before if id in version]
        if known and (missing := missing.difference(*known)):
            line = f"uses {', '.join(sorted(missing))}, which no cell above it now defines"
            notes.setdefault(id, []).append(line)
            broken |= {id} & kept.keys()
    if "stock" not in copy.notebook.metadata.get("facelab", {}):  # 0.1.0's names meant other things
        broken |= {id for id in kept if notes[id] and kept[id].cell_type == "code"}
    for id in broken:
        kept[id].metadata.tags = sorted(tags(kept[id]) | {"raises-exception"})
        notes[id].append("is tagged raises-exception, so an error in it stops nothing")
        if id in twins:
            cells = [cell for cell in cells if cell is not twins[id]]
            cells.insert(cells.index(kept[id]) + 1, twins[id])
    for id in (id for id in twins if twins[id] in cells):
        side = "below it, which later cells follow" if id in broken else "above it"
        notes[id].append(f"has the new stock cell {side}")
    places = {cell.id: where(copy.path, i, cell) for i, cell in enumerate(cells)}
    return cells, [f"  {at} {'; '.join(notes[id])}." for id, at in places.items() if notes.get(id)]


def update(folder: Path) -> None:
    """Update each copy in `folder`, after saving it in a new folder under before-update/."""
    if not (found := copies(folder)):
        raise ValueError(f"{folder} holds no notebook from `facelab init`, so none was updated.")
    backup = next(p for n in count(1) if not (p := folder / "before-update" / str(n)).exists())
    for copy in found:
        fresh, notebook = stock(**copy.form), deepcopy(copy.notebook)
        notebook.cells, notes = merged(copy, fresh)
        about, own = fresh.metadata.facelab, notebook.metadata.get("facelab", {})
        ours = about.keys() & {"form", "stock", "cost", "tidy"}
        notebook.metadata.facelab = about | own | {key: about[key] for key in ours}
        if notebook != copy.notebook:
            backup.mkdir(parents=True, exist_ok=True)
            shutil.copy(copy.path, backup)
            notebook.nbformat_minor = max(notebook.nbformat_minor, 5)  # cells have ids from 4.5 on
            write(copy.path, nbformat.writes(notebook))
        print("Updated" if notebook != copy.notebook else "Current", copy.path)
        print(*notes, sep="\n", end="\n" * bool(notes))
    if backup.exists():
        print(f"The old files are in {backup}. Reopen each updated notebook and run all its cells:")
        print("yours were kept as they are, but the cells that they build on may have changed.")
