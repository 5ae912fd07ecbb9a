"""Sizes as people type and read them."""

import argparse
import re


def shape(word: str) -> tuple[int, ...]:
    """Reads 1000 or 640x480."""
    if not re.fullmatch(r"[0-9]+(x[0-9]+)*", word):
        raise argparse.ArgumentTypeError(f"{word!r} is not a size such as 1000 or 640x480")
    return tuple(map(int, word.split("x")))


def shape_text(sizes: tuple[int, ...]) -> str:
    return "x".join(map(str, sizes))


def bytes_text(count: int) -> str:
    power = min(max(count.bit_length() - 1, 0) // 10, 4)
    return f"{count / 1024**power:.1f} {' KMGT'[power]}iB" if power else f"{count} B"
