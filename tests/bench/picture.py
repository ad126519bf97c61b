"""Draws full updates as SVG, from the simulator's timeline. A gap between two bars is the operator's own time."""

import re

PHASES = (
    ("Remove cells", r"tablet cell \S+ is being removed", r"tablet cell \S+ is gone", 0),
    ("Snapshot", r"builds a read-only snapshot", r"built snapshot", 0),
    ("Stop pods", r"pod ms-\d+ stopped", r"pod ms-\d+ stopped", "pod_stop"),
    ("Start masters", r"pod ms-\d+ started", r"pod ms-\d+ started", "pod_start"),
    ("Leave read-only", r"left read-only", r"left read-only", "job"),
    ("Start pods", r"pod tnd-\d+ started", r"pod tnd-\d+ started", "pod_start"),
    ("Start cells", r"tablet cell \S+ created", r"tablet cell \S+ is up", 0),
)
"""A title, the first event and the last, and the delay that comes before the first."""
LEFT, WIDTH, ROW = 120, 700, 15


def draw(outcomes, delays):
    scale = WIDTH / max(outcome.seconds for outcome in outcomes.values())
    parts, y = [], 8

    def bar(title, start, end, colour):
        nonlocal y
        x, width = LEFT + start * scale, (end - start) * scale
        parts.append(f'<text x="{LEFT - 8}" y="{y + 10}" text-anchor="end">{title}</text>')
        parts.append(f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="{ROW - 3}" fill="{colour}"/>')
        y += ROW

    for operator, outcome in outcomes.items():
        summary = f"{operator}: down for {outcome.downtime:.1f} s, running after {outcome.seconds:.1f} s"
        parts.append(f'<text x="{LEFT}" y="{y + 12}" font-weight="bold" font-size="13">{summary}</text>')
        y += 20
        events = [(at - outcome.edited, text) for at, text in outcome.report["timeline"] if at > outcome.edited]
        outage = [each for each in outcome.report["downtime_intervals"] if each["start"] > outcome.edited]
        bar("Whole update", 0, outcome.seconds, "#b8c0c8")
        bar("No writes", outage[0]["start"] - outcome.edited, outage[-1]["end"] - outcome.edited, "#d1493f")
        for title, first, last, delay in PHASES:
            start = next(at for at, text in events if re.search(first, text))
            ends = [at for at, text in events if re.search(last, text)]
            took = delays.get(delay, 0)
            start += took * (delay == "pod_stop")  # a server stops serving when its pod begins to stop
            bar(title, start - took, start if delay else ends[-1], "#3f76b5")
        y += 10
    for second in range(0, int(WIDTH / scale) + 1, 5):
        parts.append(f'<text x="{LEFT + second * scale:.1f}" y="{y + 6}" text-anchor="middle">{second} s</text>')
    size = f'width="{LEFT + WIDTH + 20}" height="{y + 16}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="11">'
    return "\n".join([head, f'<rect {size} fill="white"/>', *parts, "</svg>\n"])
