"""Users' names as plain text: never mathematics, never too long, and in a font that has them."""

import unicodedata
from collections.abc import Iterable
from itertools import accumulate

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

MAIN_FONT = "DejaVu Sans"


def columns_of(character: str) -> int:
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def shortened(name: str, most_columns: int) -> str:
    """A long name loses its middle, because names that are alike tend to differ at the end."""
    name = "".join(" " if unicodedata.category(c) in ("Cc", "Cs", "Cn") else c for c in name)
    widths = [columns_of(character) for character in name]
    if sum(widths) > most_columns:
        half = (most_columns - 1) // 2
        head = sum(width <= half for width in accumulate(widths))
        tail = sum(width <= half for width in accumulate(reversed(widths)))
        name = f"{name[:head]}…{name[-tail:]}"
    return name


def plain(name: str, most_columns: int = 40) -> str:
    return shortened(name, most_columns).replace("$", r"\$")


def fonts_for(names: Iterable[str]) -> tuple[list[str], set[str]]:
    """The font families that the names need, and the characters that no font has."""
    missing = {c for name in names for c in name if c.isprintable() and not c.isascii()}
    families = [MAIN_FONT]
    if missing:
        missing -= characters_in(FT2Font(font_manager.findfont(MAIN_FONT)), missing)
    # matplotlib's own list is a cache, which misses fonts that were installed since.
    paths = font_manager.findSystemFonts() if missing else []
    for path in sorted(paths, key=lambda path: ("Sans" not in path, "Regular" not in path, path)):
        try:
            font = FT2Font(path)
            if found := characters_in(font, missing):
                font_manager.fontManager.addfont(path)
                families.append(font.family_name)
                missing -= found
        except (OSError, RuntimeError):
            continue  # such as a font of coloured bitmaps
    return families, missing


def characters_in(font: FT2Font, characters: set[str]) -> set[str]:
    return {character for character in characters if font.get_char_index(ord(character))}
