"""What the words in the names of folders, files, columns and arrays usually mean."""

import re
from collections.abc import Iterable
from functools import lru_cache
from unicodedata import normalize


def one_of(words: str) -> re.Pattern[str]:
    return re.compile("|".join(words.split()), re.IGNORECASE)


SUFFIX = r"(?i:\.(?:p[bgpn]m|bmp|png|jpe?g|jfif|gif|tiff?|tga|webp|hei[cf]))"
PERSON = one_of("persons? people subj(ect)?s? identit(y|ies) gnd who pid 姓名 人名 学号")
LABEL = one_of(r"\w*labels? lbls? \w*targets? class(es)? names? ids? [yl] 标签 类别")
SEX = one_of("[mfw] (fe)?males? (wo)?m[ae]n boys? girls? [男女][生性]?")
COUNTED = one_of(  # things that are numbered, and are not people
    """session sess day visit pose view angle cam camera shot take fold batch light lighting lamp
    illum illumination expr expression emotion 姿态 角度 光照 表情"""
)
SHOT = one_of(  # what a picture shows, or how it was made: anything but who
    rf"({COUNTED.pattern})s?[\W_]?\d* "
    r"""(left|right|cent(er|re))(light)? front(al)?
    profile straight up down neutral normal happy sad angry anger smil(e|ing) surprised? sleepy wink
    fear disgust (no|sun)?glasses scarf mask(ed)? f[abc] b[a-k] dup\d small medium large
    thumb(nail)?s? originals? resized cropped aligned raw gr[ae]y colou?r \d+x\d+
    [正侧左右][面脸] 微笑 眼镜 (19|20)\d\d(\W\d\d){1,2} train(ing)? test(ing)? gallery probe"""
)
ASIDE = one_of(  # of a column or an array that is not about who
    r"""files? filenames? paths? index idx order age
    gender sex race split partition date year pred\w* results? submissions? clusters? scores?
    性别 年龄 序号 班级 文件名"""
)
ANYBODY = one_of(  # what cameras and people call any picture, or any folder of them
    r"""(img|image|dsc[fn]?|pxl|pic|picture|photo|face|frame|file|sample|data(set|base)?|set)s?
    微信图片 图片 图像 照片 人脸库? 数据集? (?:)"""
)
LETTERED = re.compile(r"(?s).*[^\W\d_].*")
CODED = re.compile(r"[^\W\d]+[ -]?\d+")  # s1, yaleB01, FERET-001
SUBJECT = one_of(r"(?<![^\W_])(s|subj|subject|person|id|user)[\W_]?\d+")
NAMELIKE = one_of(rf".*[^\W\d_]{{3}}.* .*[一-鿿]{{2}}.* {SUBJECT.pattern}")  # unlike c05 or L2
ANGLE = re.compile(r"\D*\d?\d?[05]")  # 045, -30, Rafd090
SIDES = {
    "train": "train(?:ing)?|gallery|enrol+(?:ment)?|训练",
    "test": "test(?:ing)?|probes?|query|测试",
    "val": "val(?:id|idation)?|dev|验证",
}
THINGS = r"[xy]|fea|gnd|set|data|base|db|im(?:g|age)|face|pic|sample|list|label|idx|ind|s"
SHORT = {"train": "trn?", "test": "te|ts?t|ts", "val": "va"}  # only of arrays, as in Xtr


def words_of(name: str) -> list[str]:
    """Split at marks, digits and capitals: trainIdx_2 is train and Idx."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))


def has(kind: re.Pattern[str], name: str) -> bool:
    return any(map(kind.fullmatch, words_of(name)))


def is_label(name: str) -> bool:
    """Whether a file, column or array is named like labels: gnd, y_train or Subject ID."""
    rest = side(name, short=True)[1]
    return has(LABEL, rest) or has(PERSON, rest)


def mostly(kind: re.Pattern[str], values: Iterable[str]) -> bool:
    """Whether over half of the different values are words of this kind."""
    values = set(values) - {""}
    return 2 * sum(bool(kind.fullmatch(value)) for value in values) > len(values)


def describes(values: Iterable[str]) -> bool:
    """Whether the values tell of the shot or of a person's sex, and so are not names."""
    return mostly(SHOT, values) or mostly(SEX, values)


@lru_cache(4096)
def side(name: str, short: bool = False) -> tuple[str, str]:
    """The side of a split that a name stands for, or "", and the name's other words."""
    words, found = words_of(name), {}
    for key, form in SIDES.items():
        form += f"|{SHORT[key]}" * short
        form = f"(?i)((?:{THINGS}|[^a-z])*)(?:{form})((?:{THINGS}|[^a-z])*)"
        for i, word in enumerate(words):
            if match := re.fullmatch(form, word):
                found[key] = " ".join([*words[:i], *filter(None, match.groups()), *words[i + 1 :]])
    return found.popitem() if len(found) == 1 else ("", name)


def base(path: str) -> str:
    """A file's name less its folders, or an array's less its file's."""
    return path.rpartition("/")[2]


def array_side(key: str) -> str:
    return side(base(key), short=True)[0] or side(key, short=True)[0]


def spelling(value: str) -> str:
    """The same for Ann, ann and a full-width ANN."""
    return " ".join(normalize("NFKC", value).casefold().split())


def stem(file: str) -> str:
    """The name without folders or an image suffix; the ".happy" of subject01.happy stays."""
    return re.sub(f"{SUFFIX}+$", "", base(file))
