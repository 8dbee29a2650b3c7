"""Find a stored panel, and draw it on the caller's axes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from verification._report import opening
from verification._report.methods import with_methods
from verification._results import CurvePanel, Panel, Results

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def stored_panel(
    results: Results, name: str, panel: int, methods: str | Sequence[str] | None = None
) -> Panel:
    if not isinstance(results, Results):
        raise ValueError(f"results must come from verify or Results.load, got {results!r}")
    figures = [*results.figures, *results.spare_figures]
    if name == opening.NAME and (made := opening.opening_figure(results)):
        figures = [made]
    panels = [stored for figure in figures if figure.name == name for stored in figure.panels]
    if not panels:
        raise ValueError(f"these results have no figure {name!r}")
    if panel not in range(len(panels)):
        raise ValueError(f"panel is {panel!r}, and these results have {len(panels)} of {name!r}")
    chosen = panels[panel]
    if methods is None or not isinstance(chosen, CurvePanel):
        return chosen
    return with_methods(chosen, name, methods)


def drawn(panel: Panel, ax: "Axes | None") -> "Axes":
    import matplotlib.pyplot as plt

    from verification._report.drawing import draw_panel, plain_text

    with plain_text():
        ax = ax or plt.subplots(layout="constrained")[1]
        handles = draw_panel(panel, ax)
        ax.legend(handles.values(), handles.keys(), fontsize="x-small")
    return ax
