"""The growth chart: a pair of bars, old and new, at each step of one dimension."""

from equivalence import GrowthRow
from migrate.reports.check.markup import Markup, tag
from migrate.reports.check.runs import DIMENSIONS

WIDTH, HEIGHT = 240, 150
TOP, FLOOR = 18, 130
MAX_BAR_WIDTH = 28


def growth_chart(varies: str, rows: list[GrowthRow], highest: int) -> Markup:
    """Draw one series as bars. Charts with the same `highest` count share a scale."""
    step = WIDTH / len(rows)
    width = min(MAX_BAR_WIDTH, step / 2 - 4)
    marks = [tag("line.axis", x1=0, x2=WIDTH, y1=FLOOR, y2=FLOOR)]
    for index, row in enumerate(rows):
        middle = step * (index + 0.5)
        marks += _bar("old", row.old.messages, highest, middle - width - 1, width)
        marks += _bar("new", row.new.messages, highest, middle + 1, width)
        marks.append(tag("text.step", str(getattr(row, varies)), x=round(middle), y=HEIGHT - 4))
    title = DIMENSIONS[varies]
    description = f"Messages by {title}: " + "; ".join(
        f"at {getattr(row, varies)}, {row.old.messages} old and {row.new.messages} new"
        for row in rows
    )
    picture = tag("svg", marks, viewBox=f"0 0 {WIDTH} {HEIGHT}", role="img", aria_label=description)
    return tag("figure", picture, tag("figcaption", title))


def _bar(side: str, count: int, highest: int, left: float, width: float) -> list[Markup]:
    height = round((FLOOR - TOP) * count / max(highest, 1))
    top = FLOOR - height
    return [
        tag(f"rect.{side}", x=round(left), y=top, width=round(width), height=height, rx=2),
        tag("text", str(count), x=round(left + width / 2), y=top - 5),
    ]
