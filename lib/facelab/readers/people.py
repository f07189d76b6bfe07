"""The one place that chooses the person and the split among a source's fields."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from . import words
from .pictures import Pictures
from .source import Field, Source, Trust
from .words import has, mostly, side, spelling, words_of

ENOUGH = 24  # with fewer images, the pictures cannot be expected to bear a field out
ONE_PERSON = 30  # more images than this with no names are seldom one person's


def column(name: str, where: str, values: list[str]) -> Field:
    """A field that has a name of its own to go by."""
    meaning = name.rpartition("/")[2]
    own_id = re.search(r"(?i)(image|img|photo|sample|row)[\W_]?(id|name)", meaning)
    aside = own_id or has(words.ASIDE, meaning) or has(words.SHOT, meaning)
    if has(words.PERSON, meaning) and not has(words.ASIDE, meaning):
        trust = Trust.PERSON
    elif has(words.LABEL, meaning) and not aside:
        trust = Trust.LABEL
    else:
        trust = Trust.NEVER if aside or words.describes(values) else Trust.PLAIN
    return Field(re.sub(r'["\\\s]+', " ", name).strip(), where, values, trust)


def take_sides(source: Source) -> None:
    """A field of train and test words, or a yes-or-no one that is named so, gives the split."""
    for field in source.fields:
        values, named = set(field.values) - {""}, side(field.name)[0]
        if named and set(map(spelling, values)) in ({"0", "1"}, {"true", "false"}):
            rest = "test" if named == "train" else "train"
            sides = [named if v.lower() in ("1", "true") else rest for v in field.values]
        elif {"train"} < (found := {side(value)[0] for value in values}) and "" not in found:
            sides = [side(value)[0] for value in field.values]
        else:
            continue
        source.fields = [
            other for other in source.fields if other is not field or field.name == "folder"
        ]
        source.sides = source.sides if any(source.sides) else np.array(sides)
    if "test" not in source.sides:
        source.sides = np.where(source.sides == "val", "test", source.sides)


def distinct(fields: list[Field]) -> list[Field]:
    """Of the fields that group the images alike, the most trusted."""
    ranked = sorted(fields, key=lambda field: -field.trust)
    kept = {field.groups.tobytes(): field for field in reversed(ranked)}
    return [field for field in ranked if field in kept.values()]


def usual(fields: list[Field]) -> Field | None:
    """The field that names and places alone would make the person, if there is just one."""
    able = [
        f for f in fields if f.trust >= Trust.NAME and 3 * (f.values != "").sum() > len(f.values)
    ]
    if any(f.repeats and f.trust >= Trust.PLAIN for f in fields):  # then a row's id is no label
        able = [f for f in able if f.repeats or (f.varies and f.trust <= Trust.FOLDER)]
    best = [field for field in distinct(able) if field.trust == max(f.trust for f in able)]
    return best[0] if len(best) == 1 else None


def named(source: Source, name: str) -> Field:
    for field in source.fields:
        if spelling(field.name) == spelling(name) and any(field.values):
            return field
    raise ValueError(f"{source.name} has no field {name!r}. {offers(source.fields)}")


def offers(fields: list[Field], pictures: Pictures | None = None) -> str:
    """Each field that could be the person, as a setting to paste; the likeliest first."""
    able = [f for f in fields if f.repeats or (f.varies and f.trust >= Trust.NAME)]
    able += [field for field in fields if field.name == "folder" and field not in able]
    able, lines = distinct(able), []
    if pictures:
        able.sort(key=lambda field: -pictures.support(field.groups).weight)
    for field in able[:8]:
        values = [" ".join(value.split())[:30] for value in dict.fromkeys(field.values) if value]
        some = ", ".join(values[:3]) + ", ..." * (len(values) > 3)
        lines.append(f'person="{field.name}" ({len(values)}: {some})')
    return f"Put one of these in load_faces or lab.toml: {'; '.join(lines)}." if lines else ""


def choose(source: Source, first: Field | None, pictures: Pictures) -> Field | None:
    """The person, or None for a set with no labels. The pictures may veto `first`."""
    rivals = distinct([f for f in source.fields if f.trust and f.repeats])
    plain = [field for field in rivals if field.trust >= Trust.PLAIN]
    if not first and len(plain) == 1:
        borne_out = len(pictures.images) < ENOUGH or pictures.support(plain[0].groups).real
        first = plain[0] if borne_out else None
    if source.files and not first and not rivals and named(source, "folder").varies:
        return named(source, "folder")  # such as happy and sad
    if first:
        alike = [field for field in source.fields if np.array_equal(field.groups, first.groups)]
        agreed = [field for field in alike if field.trust >= Trust.NAME]
        others = [field for field in rivals if field not in alike]
        doubts = (contests(field, first) or vetoes(field, first, pictures) for field in others)
        unsplit = not spans(first, source) and any(spans(field, source) for field in plain)
        if len(agreed) > 1 or not (unsplit or any(doubts)):
            guessed = first.trust < Trust.FOLDER and first.repeats and len(first.values) >= ENOUGH
            if guessed and not pictures.support(first.groups).real:
                source.notes.append(
                    f"Going by {first.phrase}, one person's images are no more alike than any "
                    "others. If that does not name the person, set person or pattern."
                )
            return first
    else:
        for field in rivals:
            if overwhelms(field, [f for f in rivals if f is not field], pictures):
                return field
        if source.files is None and not plain:
            if offered := offers(source.fields):
                source.notes.append(f"Nothing seems to name the person. {offered}")
            return None
    run = best_run(source, pictures) if not plain else None
    if source.files and not first and not run and is_one_person(source, rivals):
        folder = named(source, "folder")
        source.notes.append(f"All the images are taken to be of one person, {folder.values[0]}.")
        return folder
    other = (
        r"pattern to a regular expression whose first group is the person, such as '^(\d\d)', or "
    )
    raise ValueError(
        f"Cannot tell who is who in {source.name}. {offers(source.fields, pictures)} Or set "
        f"{other * bool(source.files)}per_person={run or 10} if each run of so many is one person."
    )


def spans(field: Field, source: Source) -> bool:
    """Whether anyone that the field names is on both sides of the data's own split."""
    train, test = (field.groups[source.sides == its] for its in ("train", "test"))
    return bool(np.isin(test, train).any())


def overwhelms(field: Field, rivals: list[Field], pictures: Pictures) -> bool:
    """Whether the pictures leave no doubt. A lamp or a pose often wins, so its rivals must lose."""
    own = pictures.support(field.groups)
    beaten = (
        field.count >= rival.count
        and own.bits >= 1.5 * pictures.support(rival.groups).bits
        and (own.kappa >= 0.9 or not pictures.support(rival.groups, across=field.groups).real)
        for rival in rivals
    )
    return own.real and own.kappa >= 0.5 and own.bits >= 2 and all(beaten)


def contests(rival: Field, first: Field) -> bool:
    """Whether names alone make the rival as likely. Extreme poses fool the pictures."""
    if first.trust >= Trust.LABEL or rival.count < 3 or not all(rival.values):
        return False
    if first.count > 2 and all(map(words.ANGLE.fullmatch, first.values)):
        return True
    if rival.trust == Trust.NUMBER or not mostly(words.NAMELIKE, rival.values):
        return False
    pairs = set(zip(first.groups, rival.groups))
    if len(pairs) == first.count:  # people and their albums, or classes and their people?
        albums = np.bincount([its for _, its in pairs])
        return 2 <= int(np.quantile(albums, 0.25)) <= max(rival.count, 5)
    if len(pairs) == rival.count:  # the same doubt, the other way round
        return rival.trust >= Trust.NAME and rival.count >= 2 * first.count
    most = max(first.count, 7) if mostly(words.NAMELIKE, first.values) else first.count // 2 - 1
    return len(pairs) >= 2 * rival.count and rival.count > most


def vetoes(rival: Field, first: Field, pictures: Pictures) -> bool:
    """Whether the pictures make the rival about as likely to be the person."""
    number, lettered = rival.trust == Trust.NUMBER, mostly(words.LETTERED, first.values)
    if number and lettered and first.repeats and first.count >= max(8, rival.count):
        return False  # many named people, with numbered shots
    its, own = pictures.support(rival.groups), pictures.support(first.groups)
    across = pictures.support(rival.groups, across=first.groups)
    holds = pictures.support(first.groups, across=rival.groups).kappa >= 2 / 3
    pairs = len(set(zip(first.groups, rival.groups)))
    if first.trust < Trust.LABEL:
        if pairs == first.count:  # the rival only joins some of its people
            return first.count - rival.count > 2 and its.real and across.kappa >= 2 / 3
        if len(first.values) >= ENOUGH and rival.trust >= Trust.NAME and not (holds or own.real):
            return True
        doubted = not mostly(words.CODED, first.values) and not (number and lettered)
        if doubted and rival.count > first.count and across.real and across.kappa >= 0.25:
            return True
    strong = its.real and its.kappa >= (0.5 if number else 0.25)
    within = pairs == rival.count or number  # it may be a person's visits, or their shots
    return strong and its.bits >= 1.25 * own.bits and not (within and holds)


def is_one_person(source: Source, rivals: list[Field]) -> bool:
    folder, names = named(source, "folder"), named(source, "file").values
    name = folder.values[0]
    if folder.varies or "test" in source.sides:
        return False
    if words.CODED.fullmatch(name) and all(re.match(rf"{re.escape(name)}[\W_]", n) for n in names):
        return True  # yaleB01/yaleB01_P00A+000E+00.pgm
    joined = all(n.isdecimal() and int(n) > 9 for n in names)  # 101.bmp may be person 1, shot 1
    titled = all(words_of(n) == words_of(name) for n in names) and words.LETTERED.fullmatch(name)
    few = len(names) <= ONE_PERSON or bool(titled and not words.ANYBODY.fullmatch(name))
    return few and not joined and not rivals


def best_run(source: Source, pictures: Pictures) -> int | None:
    """The number of images in a row that the pictures show to be one person's, if any."""
    n = len(pictures.images)
    runs = {
        r: pictures.support(np.arange(n) // r) for r in range(2, min(n, 130) // 2 + 1) if n % r == 0
    }
    runs = {r: score for r, score in runs.items() if score.real and score.kappa >= 0.75}
    return max(runs, key=lambda r: runs[r].weight, default=None)


def counted(source: Source, run: int, pictures: Pictures) -> Field:
    """Each run of images is a person. With a split, the runs may lie within each side."""
    sides, n = source.sides, len(source.sides)
    if run < 1 or (n % run and "test" not in sides):
        raise ValueError(f"per_person = {run} does not divide {n} images.")
    ways = [np.arange(n) // run] * (n % run == 0)
    if "test" in sides and "train" in sides:
        ways = [way for way in ways if np.isin(way[sides == "test"], way[sides == "train"]).all()]
        by_side = pd.Series(sides).groupby(sides)
        place, count = by_side.cumcount().to_numpy(), by_side.transform("size").to_numpy()
        for people in n / run, (sides == "train").sum() / run:
            if people % 1 == 0 and not (count % people).any():
                ways.append(place * int(people) // count)
        ways = list({way.tobytes(): way for way in ways}.values())
        if len(ways) > 1:
            scored = [(pictures.support(way), way) for way in ways]
            score, way = max(scored, key=lambda pair: pair[0].weight)
            ways = [way] * bool(score.real)
    if not ways:
        raise ValueError(
            f"per_person = {run} does not tell who is who in both the training and the test "
            f"images of {source.name}: name the person in each file, folder or label."
        )
    return Field("", f"the order of the images (per_person = {run})", (ways[0] + 1).astype(str))


def by_pattern(files: list[str], pattern: str) -> Field:
    """The pattern's first group in each file's name, or in its path if the pattern has a "/"."""
    try:
        regex = re.compile(pattern)
    except re.error as error:
        raise ValueError(f"The pattern {pattern} is no regular expression: {error}.") from error
    found = [regex.search(f if "/" in pattern else f.rpartition("/")[2]) for f in files]
    values = [(match[1] or "") if match and regex.groups else "" for match in found]
    if not any(values):
        raise ValueError(f"The first group of the pattern {pattern} finds nobody in {files[0]}.")
    return Field("", f"the pattern {pattern}", values, lack="does not match the pattern")


def as_labels(values: np.ndarray, sides: np.ndarray) -> list[str] | list[int]:
    """One label for all the spellings of a name: numbers, if all are and none would merge."""
    if any(re.search("[\ud800-\udfff]", value) for value in set(values)):
        raise ValueError(
            "The people's names are not UTF-8: name their encoding, as in "
            'encoding="gbk" (Chinese) or encoding="cp437" (a zip of Western names).'
        )
    key = {value: spelling(value) for value in set(values)}
    bare = {value: re.sub(r"(?<!\d)0+(?=\d)", "", word) for value, word in key.items()}
    pairs = set(zip(values, sides))
    if len({(bare[v], s) for v, s in pairs}) == len({(key[v], s) for v, s in pairs}):
        key = bare  # s1 trains and s01 is tested; side by side they are two people
    commonest = {key[value]: value for value, _ in reversed(Counter(values).most_common())}
    names = [" ".join(commonest[key[value]].split()) for value in values]
    if all(re.fullmatch(r"-?\d{1,18}", name) for name in set(names)):
        numbers = [int(name) for name in names]
        return numbers if len(set(numbers)) == len(set(names)) else names
    return names
