"""Figures as Markdown."""

from statistics import median, quantiles


def number(value):
    """Three significant digits, or more before the point."""
    return (
        f"{value:,.0f}"
        if abs(value) >= 99.5
        else f"{value:.1f}"
        if abs(value) >= 9.95
        else f"{value:.2f}"
    )


def summary(values):
    """The median, and after "±" half of the range that the middle half of the values lie in."""
    values = list(values)
    if len(values) < 3:
        return number(median(values))
    low, middle, high = quantiles(values, method="inclusive")
    return f"{number(middle)} ±{number((high - low) / 2)}"


def times(ratio):
    return f"{number(ratio)}x"


def print_table(title, header, rows):
    lines = [header, ["---", *["--:"] * (len(header) - 1)], *rows]
    print(f"\n{title}\n")
    for line in lines:
        print("|", " | ".join(map(str, line)), "|", flush=True)
