"""The pictures on generated covers: SVG shapes for a field 200 wide and 200 high."""

from collections.abc import Callable, Iterator
from math import cos, pi, sin
from random import Random
from typing import NamedTuple


class Palette(NamedTuple):
    sky: str
    soft: str
    strong: str
    glow: str
    ground: str  # Behind the title
    lettering: str


Motif = Callable[[Random, Palette], Iterator[str]]


def circle(x: float, y: float, radius: float, fill: str) -> str:
    return f'<circle cx="{x:.0f}" cy="{y:.0f}" r="{radius:.1f}" fill="{fill}"/>'


def shape(path: str, fill: str, opacity: float = 1) -> str:
    return f'<path d="{path}" fill="{fill}" opacity="{opacity}"/>'


def figure(x: int, y: int, fill: str) -> str:
    """Draw a small person standing at (x, y)."""
    return circle(x, y - 35, 4, fill) + shape(f"M{x - 4} {y}l-1-15h-2l1-12q6-5 12 0l1 12h-2l-1 15z", fill)


def stars(rng: Random, fill: str) -> Iterator[str]:
    for _ in range(26):
        yield circle(rng.randint(4, 196), rng.randint(4, 170), rng.uniform(0.4, 1.2), fill)


def ridge(rng: Random, top: int, roughness: int, fill: str) -> str:
    peaks = (
        f"L{x + rng.randint(-12, 12)} {top + x // 40 % 2 * roughness + rng.randint(-9, 9)}"
        for x in range(-rng.randint(20, 90), 290, 40)
    )
    return shape(f"M-40 201{''.join(peaks)}V201z", fill)


def mountains(rng: Random, colours: Palette) -> Iterator[str]:
    yield circle(rng.randint(45, 155), rng.randint(50, 75), rng.randint(24, 38), colours.glow)
    yield ridge(rng, 82, 34, colours.soft)
    yield ridge(rng, 124, 24, colours.strong)
    yield ridge(rng, 168, 14, colours.ground)


def desert(rng: Random, colours: Palette) -> Iterator[str]:
    x = rng.randint(70, 130)
    for radius, fill in ((110, colours.soft), (82, colours.strong), (54, colours.glow)):
        yield circle(x, 150, radius, fill)
    yield shape(f"M0 201V{rng.randint(115, 140)}h24l7 26 20 17h100l12-14 5-24h20l12 22V201z", colours.ground)
    yield figure(x, 178, colours.ground)


def planet(rng: Random, colours: Palette) -> Iterator[str]:
    yield from stars(rng, colours.glow)
    x, y, radius = rng.randint(75, 125), rng.randint(70, 95), rng.randint(36, 52)
    ring = f'fill="none" stroke="{colours.glow}" stroke-width="3"'
    yield f'<g transform="translate({x} {y}) rotate({rng.randint(-35, 35)})">'
    yield f'<ellipse rx="{radius + 34}" ry="15" {ring}/>'
    yield circle(0, 0, radius, colours.strong)
    yield shape(
        f"M0-{radius}a{radius} {radius} 0 0 1 0 {2 * radius}q{radius}-{radius} 0-{2 * radius}", colours.soft
    )
    yield f'<path d="M-{radius + 34} 0a{radius + 34} 15 0 0 0 {2 * radius + 68} 0" {ring}/></g>'
    yield circle(rng.randint(60, 140), 470, 296, colours.ground)


def grid(rng: Random, colours: Palette) -> Iterator[str]:
    x, half = rng.randint(75, 125), rng.randint(44, 62)
    yield from stars(rng, colours.glow)
    yield circle(x, 92, half + 8, colours.strong)
    yield shape(
        rng.choice((f"M{x - half} 130l{half}-92 {half} 92z", f"M{x - 15} 130V48h30v82z")), colours.glow
    )
    yield shape("M0 130H200V201H0z", colours.ground)
    rails = "".join(f"M{x + step * 14} 130l{step * 34} 66" for step in range(-9, 10))
    ties = "".join(f"M0 {y}h200" for y in (130, 136, 145, 158, 175, 196))
    yield f'<path d="{rails}{ties}" stroke="{colours.strong}"/>'


def orbits(rng: Random, colours: Palette) -> Iterator[str]:
    x, y = rng.randint(60, 140), rng.randint(70, 130)
    yield circle(x, y, 30, colours.strong) + circle(x, y, 20, colours.glow)
    for radius in range(46, 170, 20):
        angle, fill = rng.uniform(0, 2 * pi), rng.choice((colours.strong, colours.glow))
        yield f'<circle cx="{x}" cy="{y}" r="{radius}" fill="none" stroke="{colours.soft}" stroke-width="2"/>'
        yield circle(x + radius * cos(angle), y + radius * sin(angle), rng.uniform(4, 10), fill)


def streaks(rng: Random, colours: Palette) -> Iterator[str]:
    yield circle(rng.randint(70, 130), rng.randint(75, 105), rng.randint(52, 68), colours.glow)
    yield f'<g transform="rotate({rng.choice((-32, -20, 152, 205))} 100 100)">'
    for y in range(20, 190, 15):
        fill = rng.choice((colours.soft, colours.strong, colours.strong, colours.ground))
        yield shape(f"M-60 {y}H{rng.randint(40, 220)}l-18 {rng.randint(5, 12)}H-60z", fill)
    yield "</g>"
    yield shape(rng.choice(("M0 201L200 160V201z", "M0 160L200 201H0z")), colours.ground)


def sights(rng: Random, colours: Palette) -> Iterator[str]:
    x, y = rng.randint(75, 125), rng.randint(85, 110)
    for radius, fill in ((120, colours.soft), (72, colours.ground), (66, colours.strong), (34, colours.glow)):
        yield circle(x, y, radius, fill)
    marks = "M-200 0h172M200 0H28M0-200v172M0 200V28M-50-5v10M50-5v10M-5-50H5M-5 50H5"
    place = f"translate({x} {y}) rotate({rng.randint(-20, 20)})"
    yield f'<path d="{marks}" transform="{place}" stroke="{colours.ground}" stroke-width="2"/>'
    yield figure(x, y + 20, colours.ground)


def road(rng: Random, colours: Palette) -> Iterator[str]:
    x, bend = rng.randint(65, 135), rng.randint(-70, 70)
    yield circle(x, 108, 80, colours.soft) + circle(x, 108, 46, colours.glow)
    yield shape("M0 116H200V201H0z", colours.strong)
    edge = f"Q{x + bend} 140"
    yield shape(f"M{x - 3} 116{edge} -10 201H210{edge} {x + 3} 116z", colours.ground)
    yield f'<path d="M{x} 116{edge} 100 196" fill="none" stroke="{colours.glow}" stroke-dasharray="9 7"/>'


def burst(rng: Random, colours: Palette) -> Iterator[str]:
    x, y, rays = rng.randint(60, 140), rng.randint(75, 120), rng.choice((9, 12, 16))

    def corner(step: int, reach: int) -> str:
        return f"{x + reach * cos(pi * step / rays):.0f} {y + reach * sin(pi * step / rays):.0f}"

    rays_path = "".join(f"M{x} {y}L{corner(i, 300)} {corner(i + 1, 300)}z" for i in range(0, 2 * rays, 2))
    yield shape(rays_path, colours.soft)
    for size, fill in ((62, colours.strong), (34, colours.glow)):
        points = (corner(i, size // 2 if i % 2 else size + rng.randint(-9, 12)) for i in range(2 * rays))
        yield shape(f"M{' '.join(points)}z", fill)


def skyline(rng: Random, colours: Palette) -> Iterator[str]:
    yield circle(rng.randint(45, 155), rng.randint(50, 75), rng.randint(26, 42), colours.glow)
    for low, high, fill in ((60, 120, colours.soft), (100, 150, colours.strong), (135, 185, colours.ground)):
        roofs = "".join(f"V{rng.randint(low, high)}h{rng.randint(14, 28)}" for _ in range(15))
        yield shape(f"M0 201{roofs}V201z", fill)


def vortex(rng: Random, colours: Palette) -> Iterator[str]:
    x, y, turn = rng.randint(75, 125), rng.randint(80, 110), rng.uniform(0, 2 * pi)
    for step, radius in enumerate(range(170, 20, -14)):
        angle = turn + step * 0.7
        fill = (colours.sky, colours.soft if step < 5 else colours.strong)[step % 2]
        yield circle(x + 9 * cos(angle), y + 9 * sin(angle), radius, fill)
    yield circle(x, y, 27, colours.glow)
    yield figure(x, y + 20, colours.ground)


def keyhole(rng: Random, colours: Palette) -> Iterator[str]:
    x, lean = rng.randint(70, 130), rng.randint(-14, 14)
    for scale, fill in ((2.4, colours.soft), (1.65, colours.strong), (1, colours.glow)):
        yield f'<g transform="translate({x} 92) rotate({lean}) scale({scale})">'
        yield circle(0, -14, 22, fill) + shape("M-9 0h18l12 56h-42z", fill) + "</g>"


def woods(rng: Random, colours: Palette) -> Iterator[str]:
    x, y = rng.randint(70, 130), rng.randint(65, 90)
    yield circle(x, y, 72, colours.soft) + circle(x, y, 50, colours.strong)
    for left in range(-6, 200, 15):
        tip = f"l{rng.randint(-2, 18)}-{rng.randint(30, 90) + abs(left - x)}"
        yield shape(f"M{left} 201{tip}L{left + 18} 201z", colours.ground)


def embrace(rng: Random, colours: Palette) -> Iterator[str]:
    radius, apart = rng.randint(48, 60), rng.randint(24, 34)
    half = round((radius**2 - apart**2) ** 0.5, 1)
    arc = f"A{radius} {radius} 0 0 1 0"
    yield f'<g transform="translate(100 98) rotate({rng.randint(-60, 60)})">'
    yield circle(-apart, 0, radius, colours.soft) + circle(apart, 0, radius, colours.strong)
    yield shape(f"M0-{half}{arc} {half}{arc}-{half}", colours.glow) + "</g>"


def tiles(rng: Random, colours: Palette) -> Iterator[str]:
    count = rng.choice((3, 4))
    pieces = (
        "M-5-5h10a10 10 0 0 1-10 10z",
        "M-5 0a5 5 0 0 0 10 0z",
        "M-4 0a4 4 0 1 0 0-.1z",
        "M-5-5h10L-5 5z",
    )
    for index in range(count * count):
        row, column = divmod(index, count)
        back, front = rng.sample(colours[:5], 2)
        place = f"scale({20 / count:.3f}) translate({column * 10 + 5} {row * 10 + 5})"
        yield f'<g transform="{place} rotate({rng.randrange(0, 360, 90)})">'
        yield shape("M-5-5H5V5H-5z", back) + shape(rng.choice(pieces), front) + "</g>"


def balloons(rng: Random, colours: Palette) -> Iterator[str]:
    knot = rng.randint(60, 140)
    spots = [(x + rng.randint(-9, 9), rng.randint(40, 120)) for x in rng.sample(range(36, 180, 26), 6)]
    for x, y in spots:
        yield f'<path d="M{x} {y}Q{x} 160 {knot} 200" fill="none" stroke="{colours.ground}"/>'
    for index, (x, y) in enumerate(spots):
        yield circle(x, y, rng.randint(19, 30), colours[1 + index % 3])


def doorway(rng: Random, colours: Palette) -> Iterator[str]:
    x, arch = rng.randint(65, 135), rng.choice((0, 1))
    for half, fill in ((66, colours.soft), (45, colours.strong), (24, colours.glow)):
        yield shape(f"M{x - half} 165V88a{half} {half * arch} 0 0 1 {2 * half} 0V165z" if arch else
                    f"M{x - half} 165V{88 - half}h{2 * half}V165z", fill)  # fmt: skip
    yield shape("M0 164H200V201H0z", colours.ground)
    yield shape(f"M{x - 24} 164h48l{rng.randint(0, 70)} 34h-112z", colours.glow, 0.45)
    yield figure(x + rng.randint(-8, 8), 165, colours.ground)


def sea(rng: Random, colours: Palette) -> Iterator[str]:
    x, horizon = rng.randint(55, 145), rng.randint(100, 125)
    yield circle(x, horizon - 12, 74, colours.soft) + circle(x, horizon - 12, 38, colours.glow)
    yield shape(f"M0 {horizon}H200V201H0z", colours.strong)
    for y in range(horizon + 5, 192, 10):
        half = (205 - y) // 3 + rng.randint(-6, 8)
        yield shape(f"M{x - half + rng.randint(-5, 5)} {y}h{2 * half}v3h-{2 * half}z", colours.glow)


def hills(rng: Random, colours: Palette) -> Iterator[str]:
    yield circle(rng.randint(40, 160), rng.randint(42, 66), rng.randint(16, 28), colours.glow)
    for y, fill in ((98, colours.soft), (136, colours.strong), (176, colours.ground)):
        swing = rng.choice((-1, 1)) * rng.randint(22, 44)
        yield shape(f"M0 201V{y}C70 {y + swing} 120 {y - swing} 200 {y + rng.randint(-9, 9)}V201z", fill)


def crescent(rng: Random, colours: Palette) -> Iterator[str]:
    x, y = rng.randint(60, 140), rng.randint(55, 70)
    yield circle(x, y, 36, colours.glow) + circle(x + rng.choice((-15, 15)), y - 9, 31, colours.sky)
    yield from stars(rng, colours.glow)
    for low, fill in ((125, colours.strong), (160, colours.ground)):
        for left in range(-rng.randint(0, 20), 200, 26):
            yield shape(f"M{left} 201V{low + rng.randint(0, 32)}h-3l14-28 14 28h-3V201z", fill)


def chords(rng: Random, colours: Palette) -> Iterator[str]:
    phase = rng.uniform(0, 2 * pi)
    for index, x in enumerate(range(20, 190, 20)):
        middle, half = 100 + 26 * sin(phase + index * 0.8), rng.randint(14, 52)
        stroke = f'stroke="{colours[1 + index % 3]}" stroke-width="14" stroke-linecap="round"'
        yield f'<path d="M{x} {middle - half:.0f}v{2 * half}" {stroke}/>'


def searchlights(rng: Random, colours: Palette) -> Iterator[str]:
    for x, fill in ((30, colours.strong), (170, colours.strong), (rng.randint(70, 130), colours.glow)):
        yield shape(f"M{x} 201L{170 - x + rng.randint(-40, 40)} 0h{rng.randint(40, 64)}z", fill, 0.7)
    yield ridge(rng, 172, 6, colours.ground)


def halftone(rng: Random, colours: Palette) -> Iterator[str]:
    centre = complex(rng.randint(50, 150), rng.randint(50, 150))
    for x in range(20, 190, 20):
        for y in range(20, 190, 20):
            distance = abs(complex(x, y) - centre)
            yield circle(
                x, y, max(1.5, 10 - distance / 15), colours.glow if distance < 42 else colours.strong
            )
