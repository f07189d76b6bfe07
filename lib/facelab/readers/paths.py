"""The fields in the paths of image files: their folders, and the parts of their names."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import zip_longest
from os.path import commonprefix
from unicodedata import normalize

from .source import Field, Trust
from .words import ANYBODY, COUNTED, SEX, SHOT, SIDES, SUBJECT, describes, mostly, side, stem

PART = re.compile(r"\d+|[^\W\d_]+")
DATE = r"(?:19|20)\d\d-?[01]\d-?[0-3]\d"
NOISE = re.compile(  # what a computer adds to a name: "Copy", or the date and time
    rf"(?i)( - | |_)(copy|副本)\b.*|(?<!\d){DATE}(\W*at)?[\W_T]*(WA|\d\d\W?\d\d).*"
    rf"|(?<=^img.){DATE}.*|(?:19|20)\d\d-\d\d-\d\d"
)
NUMBERED = re.compile(r"(?s)^(.*?)[\W_]*(?:(\d+)\W*)?$")
AFFIX = re.compile(f"(?i)^({SHOT.pattern})[ _.-]|[ _.-]({SHOT.pattern})$")
START = "the start of"
Folders = list[tuple[str, ...]]


def sides_and_folders(files: list[str]) -> tuple[list[str], Folders]:
    """Each file's side of a split, and its folders without that side's or any wrapper."""
    folders = [tuple(file.split("/")[:-1]) for file in files]
    shared = len(commonprefix(folders))  # type: ignore[arg-type]
    marks = [next((f for f in own[shared:] if side(f)[0]), "") for own in folders]
    sides = [side(mark)[0] for mark in marks]
    if "train" not in sides:  # then Val is somebody, and the rest trains if there is a test folder
        marks = [mark if side(mark)[0] == "test" else "" for mark in marks]
        sides = ["test" if mark else "train" * any(marks) for mark in marks] if any(marks) else []
    if not sides or 2 * sides.count("") > len(sides):  # the names may tell: ann_train_1.png
        marks, sides = [""] * len(files), [side(re.sub(r"\d+", " ", stem(f)))[0] for f in files]
        sides = sides if all(sides) else marks
    rest = {
        m: re.sub(f"(?i)[ _.-]?({'|'.join(SIDES.values())})", "", m).strip(" _.-") for m in marks
    }
    if len(set(filter(None, marks))) <= len(set(sides)):  # unlike in s1_train and s2_train
        rest = dict.fromkeys(marks, "")
    folders = [tuple(filter(None, (rest.get(f, f) for f in own))) for own in folders]
    for each in set(sides):
        own = [i for i, s in enumerate(sides) if s == each]
        wrappers = len(commonprefix([folders[i][:-1] for i in own]))  # type: ignore[misc]
        for i in own:
            folders[i] = folders[i][wrappers:]
    return sides, folders


def folder_fields(files: list[str], folders: Folders, top: str) -> list[Field]:
    """The folder that would usually be the person's, and then each level from `top` down."""
    lack = "in no person's folder"
    levels = list(zip_longest(*[file.split("/")[:-1] for file in files], fillvalue=""))
    fields = [
        Field(f"folder {i}", f"the folders at level {i}", level, lack=lack)
        for i, level in enumerate(levels, 1)
    ]
    fields += [Field("path", "each image's folders", ["/".join(own) for own in folders])]
    for field in fields:
        field.trust = Trust.NEVER if describes(field.values) else Trust.PLAIN

    # People are at the first depth at which several folders hold a good share of the images.
    held, places = Counter(map(len, folders)), Counter(map(len, set(folders)))
    depths = [d for d in sorted(held) if places[d] > 1 and 4 * held[d] >= len(files)]
    depth = depths[0] if depths else held.most_common(1)[0][0]
    paths = {own[:depth] for own in folders if len(own) >= depth}
    levels = list(zip(*paths))
    varying = [i for i, level in enumerate(levels) if len(set(level)) > 1]
    if not varying:
        one = next(iter(paths))[-1] if depth else top
        return [Field("folder", "the folder that holds the images", [one] * len(files)), *fields]
    naming = [i for i in varying if not describes(levels[i])]
    last = (naming or varying)[-1]
    if len({tuple(own[i] for i in naming) for own in paths}) > len(set(levels[last])):
        last = naming[0]  # the same subfolders recur, so they are not people
    used = [i for i in varying if i < last and mostly(SEX, levels[i])] + [last]
    if len({tuple(own[i] for i in used) for own in paths}) == len(set(levels[last])):
        used = [last]  # unlike in male/1 and female/1
    values = ["/".join(own[i] for i in used) if len(own) >= depth else "" for own in folders]
    if all(AFFIX.search(value) for value in values):  # ann_day1 and ann_day2
        values = [AFFIX.sub("", value) for value in values]
    known = set(values)  # an image outside the folders may be named after one: test/s1_6.png
    starts = (re.sub(r"[\W_]+\d+\W*$", "", stem(file)) for file in files)
    values = [
        value or start * (start in known and depth > 0) for value, start in zip(values, starts)
    ]
    phrase = "the folder that holds each image" if last == depth - 1 else "an outer folder"
    fields += [  # ann_a and ann_b may be one person
        replace(part, name=f"folder's {part.name}", trust=min(part.trust, Trust.PLAIN))
        for part in name_fields(values, "folder")
        if naming
    ]
    return [Field("folder", phrase, values, Trust.FOLDER if naming else Trust.NEVER, lack), *fields]


def name_fields(files: list[str], of: str = "file") -> list[Field]:
    """The start of the name that would usually be the person, then each part and each start."""
    names = _unglued([NOISE.sub("", normalize("NFKC", stem(file))) for file in files])
    starts, numbers = zip(*[NUMBERED.findall(name)[0] for name in names])
    known = set(starts)
    starts = tuple(n if n in known else start for n, start in zip(names, starts))  # s1 and s1 (2)
    parts = [list(PART.finditer(start))[:12] for start in starts]
    columns = list(zip_longest(*[[part[0] for part in own] for own in parts], fillvalue=""))

    def span(first: int, last: int) -> list[str]:
        cuts = (own[first:last] for own in parts)
        return [cut[0].string[cut[0].start() : cut[-1].end()] if cut else "" for cut in cuts]

    fields = [_usual(parts, columns, numbers)]
    for i, column in enumerate(columns):
        trust = Trust.NEVER if _of_the_shot(columns, i) or mostly(SEX, column) else Trust.PLAIN
        fields.append(Field(f"part {i + 1}", f"part {i + 1} of", column, trust))
        if i and len(set(column)) > 1:
            fields.append(Field(f"parts 1-{i + 1}", START, span(0, i + 1), trust))
            fields.append(Field(f"parts from {i + 1}", "the end of", span(i, 12), Trust.NEVER))
    subjects = [match[0] if (match := SUBJECT.search(name)) else "" for name in names]
    fields += [
        Field("subject", "the subject's number in", subjects),
        Field("number", "the number that ends", numbers, Trust.NUMBER),
        Field("file", "all of", [stem(file) for file in files], Trust.NUMBER),
    ]
    return [replace(field, phrase=f"{field.phrase} each {of}'s name") for field in fields]


def _unglued(names: list[str]) -> list[str]:
    """Set apart the endings that different names share, if all have one: 张三正面 and 李四正面."""
    shared = Counter(name[i:] for name in set(names) if name.isalpha() for i in range(2, len(name)))
    cuts = [next((i for i in range(2, len(n) - 1) if shared[n[i:]] > 2), 0) for n in names]
    return [f"{n[:i]}_{n[i:]}" for n, i in zip(names, cuts)] if all(cuts) else names


def _of_the_shot(columns: list, i: int) -> bool:
    """Whether this part of the names is a word such as "happy", or the 2 of "session2"."""
    counts = i > 0 and all(map(str.isdigit, columns[i])) and mostly(COUNTED, columns[i - 1])
    return counts or mostly(SHOT, columns[i])


def _usual(parts: list[list[re.Match]], columns: list, numbers: tuple[str, ...]) -> Field:
    """Each name from its start to its first part that varies, with any surname after that."""
    begin, trust, counts = 0, Trust.NAME, [len(set(column)) for column in [*columns, numbers]]
    for head, column in enumerate(columns):
        digits = all(map(str.isdigit, column))
        serial = digits and counts[head] == len(column) and max(counts[head + 1 :]) > 1
        if _of_the_shot(columns, head) or serial:
            begin = head + 1 if counts[head] > 1 else begin
        elif max(counts[begin : head + 1]) > 1 and not mostly(SEX, column):
            break
        elif digits:
            trust = Trust.PLAIN  # all may be of one person, as with yaleB01_P00A+000E+20
    else:
        return Field("name", START, [""] * len(parts), Trust.NEVER)

    follows = defaultdict(set)  # a word that follows most first names is not a surname
    for own in parts:
        for part in own[head + 1 :]:
            follows[part[0]].add(own[head][0])
    surnames = {w for w, first in follows.items() if len(first) <= max(1, counts[head] / 2)}
    surnames = {word for word in surnames if not SHOT.fullmatch(word) and not re.match(DATE, word)}

    def cut(own: list[re.Match], surnames: set[str]) -> str:
        if len(own) <= head:
            return ""
        last = own[head]
        for part in own[head + 1 :]:
            joined = part.start() == last.end()
            if last[0].isdigit() and (digits or not joined) or not (joined or part[0] in surnames):
                break
            last = part
        name = last.string[own[begin].start() : last.end()]
        return "" if ANYBODY.fullmatch(name) else name

    full, first = ([cut(own, allowed) for own in parts] for allowed in (surnames, set()))
    if not Field("", "", full).repeats and 2 * len(set(first)) <= len(first):
        full = first  # ann_beach and ann_home
    return Field("name", START, full, trust if digits else Trust.NAME, "its name is nobody's")
