"""Draws shares of the peer's cost as an SVG bar chart."""

from xml.sax.saxutils import escape

LEFT, SCALE, ROW, TOP = 150, 420, 26, 44


def bar_chart(title: str, shares: dict[str, float]) -> str:
    bottom = TOP + ROW * len(shares)
    width = LEFT + SCALE * max(1, *shares.values()) + 60
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{bottom + 28}" '
             'font-family="sans-serif" font-size="13">',
             '<rect width="100%" height="100%" fill="#fff"/>',
             f'<text x="10" y="24" font-weight="bold">{escape(title)}</text>']
    for share, label in [(0.5, "half"), (1, "grpc++")]:
        x = LEFT + SCALE * share
        parts += [f'<path d="M{x} {TOP - 6}V{bottom}" stroke="#888" stroke-dasharray="3"/>',
                  f'<text x="{x}" y="{bottom + 16}" text-anchor="middle">{label}</text>']
    for row, (name, share) in enumerate(shares.items()):
        y, length = TOP + ROW * row, SCALE * share
        parts += [f'<text x="{LEFT - 8}" y="{y + 13}" text-anchor="end">{escape(name)}</text>',
                  f'<rect x="{LEFT}" y="{y}" width="{length:.0f}" height="18" fill="#36c"/>',
                  f'<text x="{LEFT + length + 6:.0f}" y="{y + 13}">{share:.2f}</text>']
    return "\n".join([*parts, "</svg>\n"])
