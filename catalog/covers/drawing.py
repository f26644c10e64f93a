"""A film's picture: its TMDB poster where there is one, or else a cover drawn from its title and genres."""

import re
import unicodedata
import zlib
from collections.abc import Iterator
from random import Random
from typing import NamedTuple
from xml.sax.saxutils import escape

from catalog.covers import motifs
from catalog.covers.motifs import Motif, Palette
from catalog.models import Movie
from recsite.core.addresses import path_to

DESIGN = 1  # Raise it when the drawing changes, as browsers keep a cover for a year.
LINE_WIDTH, BLOCK_HEIGHT, LEADING = 170, 68, 1.08
SIZES = (32, 28, 25, 22, 20, 18, 16, 14, 12)

DARK = (
    Palette("#14233c", "#24456b", "#d9482f", "#f6d9a0", "#0b1322", "#f6ead2"),
    Palette("#0f2f33", "#1b5559", "#2f9189", "#f2c45a", "#081a1d", "#f1ecd9"),
    Palette("#2a1438", "#522466", "#c2407a", "#ffcf8a", "#170a20", "#fbe9dc"),
    Palette("#26262b", "#45454d", "#c8322b", "#efe6d4", "#111114", "#efe6d4"),
    Palette("#101c4a", "#233c8c", "#4f86d9", "#e8f1f2", "#090f2b", "#e8f1f2"),
    Palette("#b5301f", "#8c2019", "#55151a", "#f7c873", "#1c0d10", "#f9e7c8"),
    Palette("#e8a02a", "#d5751f", "#a23520", "#fbeec9", "#1f1612", "#fbeec9"),
)
BRIGHT = (
    Palette("#f9d648", "#f59e3b", "#e2483d", "#fff8e6", "#1d3557", "#fff8e6"),
    Palette("#8fd3cd", "#3ba5a3", "#ef6a4c", "#fff3d1", "#17434d", "#fff3d1"),
    Palette("#f9c9c0", "#f08f86", "#cf3b52", "#fff4e4", "#5b1a3a", "#fff4e4"),
    Palette("#2f62c4", "#7fb0ee", "#f2684a", "#ffd95e", "#fbf3e0", "#1b2f66"),
    Palette("#ee6a3c", "#f7a35c", "#1f6f6b", "#ffe9b0", "#fcf2dc", "#27302f"),
    Palette("#cdbcf0", "#9a80d8", "#e8568a", "#fff0b8", "#33246b", "#fff6dc"),
    Palette("#2c8a62", "#8cc78a", "#f4a6a0", "#ffe28a", "#fbf4e2", "#174534"),
)
MUTED = (
    Palette("#efdfc0", "#dfa968", "#b4532f", "#fffaf0", "#33221f", "#f6ead2"),
    Palette("#c5d5d8", "#7fa3ad", "#3b6577", "#fff1cf", "#182b38", "#f3eee0"),
    Palette("#dfdcb8", "#a3ad78", "#56724f", "#fff9e3", "#1f3028", "#f3efd6"),
    Palette("#e9c5b4", "#c98a84", "#82475c", "#fff1dc", "#2f1d30", "#fbe9dc"),
    Palette("#34486b", "#63709a", "#c97f6e", "#fadfae", "#171f35", "#f6ead2"),
    Palette("#6b2530", "#963c38", "#cf7845", "#f8dfa6", "#2a1117", "#f9e7c8"),
    Palette("#27524f", "#4c8070", "#c9a24d", "#f9efcf", "#122726", "#f3efd6"),
)


class Lettering(NamedTuple):
    family: str
    capitals: bool


HANGUL_SERIF = "'Noto Serif KR','Noto Serif CJK KR','Apple SD Gothic Neo','Malgun Gothic',serif"
HANGUL_SANS = "'Apple SD Gothic Neo','Malgun Gothic','Noto Sans KR','Noto Sans CJK KR',sans-serif"
SERIF = Lettering(
    "'Iowan Old Style','Palatino Linotype',Palatino,P052,Georgia," + HANGUL_SERIF, capitals=False
)
ROUND = Lettering("Futura,'Century Gothic','URW Gothic','Trebuchet MS'," + HANGUL_SANS, capitals=False)
BLOCK = ROUND._replace(capitals=True)
CARVED = SERIF._replace(capitals=True)


class Style(NamedTuple):
    motifs: tuple[Motif, ...]
    palettes: tuple[Palette, ...]
    lettering: Lettering


PLAIN = Style((motifs.doorway, motifs.sea, motifs.hills), MUTED, SERIF)
# The most telling genres come first: a film takes its look from the first two that it has.
STYLES = {
    "Animation": Style((motifs.balloons, motifs.tiles, motifs.hills), BRIGHT, ROUND),
    "Western": Style((motifs.desert,), MUTED, CARVED),
    "Horror": Style((motifs.woods, motifs.woods, motifs.keyhole), DARK, CARVED),
    "Sci-Fi": Style((motifs.planet, motifs.grid, motifs.orbits), DARK + MUTED[4:], BLOCK),
    "Documentary": Style((motifs.halftone,), MUTED + DARK, ROUND),
    "Musical": Style((motifs.chords,), BRIGHT, SERIF),
    "War": Style((motifs.searchlights,), MUTED, CARVED),
    "Film-Noir": Style((motifs.skyline, motifs.doorway), DARK, BLOCK),
    "Fantasy": Style((motifs.crescent, motifs.mountains), DARK + MUTED, SERIF),
    "Adventure": Style((motifs.mountains, motifs.mountains, motifs.road), MUTED + DARK, CARVED),
    "Action": Style((motifs.streaks, motifs.burst, motifs.sights, motifs.road), DARK, BLOCK),
    "Crime": Style((motifs.skyline,), DARK + MUTED, BLOCK),
    "Mystery": Style((motifs.keyhole, motifs.vortex), DARK, SERIF),
    "Thriller": Style((motifs.vortex,), DARK, BLOCK),
    "Romance": Style((motifs.embrace, motifs.embrace, motifs.sea), BRIGHT + MUTED, SERIF),
    "Children": Style((motifs.balloons,), BRIGHT, ROUND),
    "Comedy": Style((motifs.tiles, motifs.tiles, motifs.burst), BRIGHT, ROUND),
}


def cover_url(movie: Movie) -> str:
    return movie.poster_url or f"{path_to('cover', movie.pk)}?v={cover_version(movie)}"


def cover_version(movie: Movie) -> str:
    """Sum up all that the drawing depends on, so that an edited film gets a new address."""
    return f"{zlib.crc32(repr((DESIGN, movie.local_title, movie.year, movie.genre_names)).encode()):x}"


def draw_cover(movie: Movie) -> str:
    rng = Random(f"{movie.title} {movie.year}")
    styles = [style for genre, style in STYLES.items() if genre in movie.genre_names][:2] or [PLAIN]
    colours = rng.choice(styles[0].palettes)
    motif = rng.choice([motif for style in (styles[0], *styles) for motif in style.motifs])
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 200 300" width="200" height="300">'
        + motifs.shape("M0 0H200V201H0z", colours.sky)
        + "".join(motif(rng, colours))
        + motifs.shape("M0 200H200V300H0z", colours.ground)
        + "".join(_letter(movie, styles[0].lettering, colours.lettering))
        + "</svg>"
    )


def _letter(movie: Movie, lettering: Lettering, fill: str) -> Iterator[str]:
    # XML forbids control characters, even escaped.
    title = re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", movie.local_title)
    size, lines = fit_title(title.upper() if lettering.capitals else title)
    top = 205 + (BLOCK_HEIGHT - len(lines) * size * LEADING) / 2
    yield f'<g font-family="{lettering.family}" font-weight="700" text-anchor="middle" fill="{fill}">'
    for index, line in enumerate(lines):
        y = top + size * (0.85 + index * LEADING)
        yield f'<text x="100" y="{y:.0f}" font-size="{size}">{escape(line)}</text>'
    yield f'<text x="101" y="288" font-size="9" letter-spacing="3" opacity=".8">{movie.year or ""}</text></g>'


def fit_title(title: str) -> tuple[int, list[str]]:
    """Find the largest type in which the title fits. Words are split or cut only when nothing else does."""
    words = title.split()
    # Chinese and Japanese have no spaces, and may break anywhere. Korean has them.
    longest = max(
        (text_width(word) for word in words if not _is_wide(word[0]) or "가" <= word[0] <= "힣"), default=0
    )
    for size in SIZES:
        lines, room = _wrap(words, LINE_WIDTH / size), int(BLOCK_HEIGHT / size / LEADING)
        if len(lines) <= room and (longest * size <= LINE_WIDTH or size == SIZES[-1]):
            return size, lines
    return size, [*lines[: room - 1], lines[room - 1][:-1] + "…"]


def _wrap(words: list[str], width: float) -> list[str]:
    lines: list[str] = []
    for word in words:
        if lines and text_width(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
            continue
        lines.append("")
        for letter in word:
            if text_width(lines[-1] + letter) > width:
                lines.append("")
            lines[-1] += letter
    return lines


def text_width(text: str) -> float:
    """Estimate a width in ems, on the generous side, as the font is whichever the reader has."""
    return sum(map(_letter_width, text))


def _letter_width(letter: str) -> float:
    if unicodedata.combining(letter):
        return 0
    if letter in " iIjlft.,:;!'’()":
        return 0.35
    if letter in "mwMW" or _is_wide(letter):
        return 1
    return (0.76 if letter.isupper() else 0.6) + (0 if letter.isascii() else 0.1)


def _is_wide(letter: str) -> bool:
    return unicodedata.east_asian_width(letter) in ("W", "F")
