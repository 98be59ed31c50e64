"""Draws the README's picture: the time to a usable page of each application, before and after."""

from html import escape

WIDTH, LEFT, RIGHT, TOP, BAR, ROW = 720, 130, 70, 56, 15, 40
PLAIN, OPTIMIZED, INK = "#b4bac2", "#1a6fd4", "#1f2328"


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def box(x: float, y: float, width: float, colour: str) -> str:
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.0f}" height="{BAR}" fill="{colour}"/>'


def draw(title: str, times: dict[str, list[float]]) -> str:
    """An SVG file with two bars for each site. The times are in milliseconds, and a plain copy has none."""
    scale = (WIDTH - LEFT - RIGHT) / max((time for pair in times.values() for time in pair), default=1)
    shapes = [text(LEFT, 20, title)]
    for x, colour, name in (LEFT, PLAIN, "as published"), (LEFT + 130, OPTIMIZED, "after hints optimize"):
        shapes += [box(x, 29, BAR, colour), text(x + BAR + 6, 41, name)]
    for row, (site, pair) in enumerate(times.items()):
        top = TOP + row * ROW
        shapes.append(text(LEFT - 10, top + BAR + 5, site, "end"))
        if not pair:
            shapes.append(text(LEFT, top + BAR + 5, "left as it is"))
        for y, colour, time in zip((top, top + BAR + 1), (PLAIN, OPTIMIZED), pair, strict=False):
            shapes += [box(LEFT, y, time * scale, colour), text(LEFT + time * scale + 6, y + 12, f"{time / 1e3:.1f} s")]
    size = f'width="{WIDTH}" height="{TOP + len(times) * ROW}"'
    start = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13" fill="{INK}">'
    return "\n".join([start, f'<rect {size} fill="white"/>', *shapes, "</svg>\n"])
