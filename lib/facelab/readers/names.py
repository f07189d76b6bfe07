"""Who is who, and who trains, going by the names of folders and files."""

import re
from collections import Counter
from pathlib import PurePosixPath
from unicodedata import normalize

SUFFIX = r"(?i:\.(?:p[bgpn]m|bmp|png|jpe?g|jfif|gif|tiff?|tga|webp|hei[cf]))"
SIDE = re.compile(
    r"(?:.*[ _-])?(?:(train|训练)|(test|测试)|val|valid|validation)(?:ing)?"
    r"(?:[ _-]?(?:set|data|database|dataset|images?|faces?|samples?|list|集))?",
    re.IGNORECASE,
)
# What cameras and scripts call any picture, and dates.
NOBODY = re.compile(r"(?i)((img|image|dsc[fn]?|pxl|pic|picture|photo|face|frame)s?)?[\W_]*(\d{8})?")
LABEL = re.compile(r"(?i)label|target|gnd|class|person|subject|(^|[\W_])([yl]|id|names?)($|[\W_])")
OPTIONS = (
    r"Set pattern to a regular expression whose first group is the person, such as '^(\d\d)', "
    "or set per_person=10 if each run of 10 files is one person."
)


def side(part: str) -> str | None:
    """ "train" or "test" if a folder or list of this name holds that side of a split."""
    match = SIDE.fullmatch(part)
    return match and ("train" if match[1] else "test" if match[2] else None)


def stem(file: str) -> str:
    """The name without folders or an image suffix; the ".happy" of subject01.happy stays."""
    return re.sub(f"{SUFFIX}+$", "", file.rpartition("/")[2])


def people_by_pattern(files: list[str], pattern: str) -> dict[str, str]:
    """The pattern's first group in each file's name, or in its path if the pattern has a "/"."""
    try:
        regex = re.compile(pattern)
    except re.error as error:
        raise ValueError(f"The pattern {pattern} is no regular expression: {error}.") from error
    found = {f: regex.search(f if "/" in pattern else f.rpartition("/")[2]) for f in files}
    people = {
        file: match[1] for file, match in found.items() if match and regex.groups and match[1]
    }
    if not people:
        raise ValueError(f"The pattern {pattern} finds no person in {files[0]}. {OPTIONS}")
    return people


def people_by_path(files: list[str]) -> dict[str, str]:
    """The person of each file. A stray image beside the people's folders is not in the result."""
    folder = {
        file: PurePosixPath(*[part for part in file.split("/")[:-1] if not SIDE.fullmatch(part)])
        for file in files
    }
    folders = set(folder.values())
    holds = Counter(parent for each in folders for parent in each.parents)
    leaves = {each for each in folders if each not in holds}
    inside = [file for file in files if folder[file] in leaves]
    above_all = {each for each in folders if holds[each] >= len(leaves)}
    repeated = len({leaf.name for leaf in leaves}) < len(leaves)
    if repeated or folders != leaves | above_all or 2 * len(inside) <= len(files):
        raise ValueError(
            f"Cannot tell which folder names the person in {max(inside, key=len)}. Set pattern to "
            "a regular expression whose first group is the person, such as '^([^/]+)/'."
        )
    if len(leaves) == 1 and (people := _people_by_name([stem(file) for file in inside])):
        return dict(zip(inside, people))
    if not folder[inside[0]].name:
        raise ValueError(f"Cannot tell the person from a name like {inside[0]}. {OPTIONS}")
    return {file: folder[file].name for file in inside}


def _people_by_name(stems: list[str]) -> list[str] | None:
    """Each name less the part that numbers or describes the shot; None if nobody is left."""
    stems = [re.sub(r"(?i)( - | )(copy|副本)\b.*", "", name) for name in stems]
    numbered = r"(.*?)[ _.(-]+\d+\)?"  # ann (2)
    forms = [r"(.*?\d)[ _.(-].+", numbered, r"(.*?)\d+", r"(.+)[_.-].+", r"(.*)"]

    def cut(name: str, forms: list[str]) -> str:
        return next(match[1] for form in forms if (match := re.fullmatch(form, name, re.DOTALL)))

    people = [cut(name, forms) for name in stems]
    if len(set(people)) == 1 and all(re.fullmatch(numbered, name) for name in stems):
        people = [
            cut(name, [numbered]) for name in stems
        ]  # the first number is nobody's: cam1_ann_2
    known = set(people)
    people = [name if name in known else person for name, person in zip(stems, people)]
    if len(known) == len(stems) and not any(re.search(r"\d", name) for name in stems):
        return stems  # one image each, so ann_lee is all name
    serial = len(known) == 1 and re.fullmatch(r"\D*[^\W\d_]\d+", stems[0])  # orl001 to orl400
    return None if serial or any(NOBODY.fullmatch(person) for person in known) else people


def as_labels(names: list[str]) -> list[str] | list[int]:
    """Numbers if all are numbers, unless that would merge two people, such as 01 and 1."""
    if any(re.search("[\ud800-\udfff]", name) for name in names):
        raise ValueError(
            'The people\'s names are not UTF-8: name their encoding, as in encoding="gbk".'
        )
    # Ann, ann and ANN are one person, under the commonest spelling.
    key = {name: normalize("NFKC", name).casefold() for name in set(names)}
    usual = {key[name]: name for name, _ in reversed(Counter(names).most_common())}
    names = [usual[key[name]] for name in names]
    if all(re.fullmatch(r"-?\d{1,18}", name) for name in names):
        numbers = [int(name) for name in names]
        return numbers if len(set(numbers)) == len(set(names)) else names
    return names
