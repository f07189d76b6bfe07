"""What is too much to load, refused before the work starts."""

import psutil

MAX_IMAGES = 100_000
MAX_PHOTO_PIXELS = 150_000_000
MAX_SET_PIXELS = 1_000_000_000


class TooLarge(ValueError):
    """Past a limit, which does not make a file damaged."""


def check_count(name: str, count: int) -> None:
    if count > MAX_IMAGES:
        raise TooLarge(f"{name} holds over {MAX_IMAGES:,} files or images: use a part of it.")


def check_memory(name: str, needed: int, advice: str = "save a part of it") -> None:
    free = psutil.virtual_memory().available
    if needed > free:
        raise TooLarge(
            f"{name} needs {needed / 1e9:.1f} GB of memory and {free / 1e9:.1f} GB is free: "
            f"{advice}."
        )


def check_set(name: str, count: int, shape: tuple[int, int]) -> None:
    check_count(name, count)
    what = f"{name} ({count:,} images of {shape[0]} x {shape[1]})"
    advice = "ask for a smaller size, such as size=(56, 46)"
    pixels = count * shape[0] * shape[1]
    if pixels > MAX_SET_PIXELS:
        raise TooLarge(f"{what} has over {MAX_SET_PIXELS:,} pixels: {advice}.")
    check_memory(what, 3 * 8 * pixels, advice)  # floats, and the two copies that fitting makes
