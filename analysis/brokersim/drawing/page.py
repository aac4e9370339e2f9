"""A page: a heading, a key, a grid of panels and notes.

The layout is reckoned in inches from the top. matplotlib's own layout engines would draw each
figure twice, which doubles the wait.
"""

import io
import math
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from PIL import Image

from brokersim.drawing.style import MUTED

DOTS_PER_INCH = 150
WIDTH, MARGIN, LINE = 10.0, 0.25, 0.2
KEY_HANDLE = 0.65
# Round each panel, for its title, ticks and axis labels.
LEFT, ABOVE, BELOW = 0.85, 0.35, 0.55


class ShownFigure(Figure):  # type: ignore[misc]
    def _repr_png_(self) -> bytes:
        """A notebook shows a plain figure only after pyplot has been used."""
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=100)
        return image.getvalue()


class Page:
    def __init__(
        self,
        title: str,
        subtitle: str,
        key: Sequence[tuple[Any, str]] = (),
        notes: Sequence[str] = (),
    ) -> None:
        self.figure = ShownFigure(figsize=(WIDTH, 1), dpi=DOTS_PER_INCH)
        self._renderer = FigureCanvasAgg(self.figure).get_renderer()
        self._title, self._subtitle, self._key = title, subtitle, key
        self._notes = [line for note in notes for line in self._wrap(note)]

    def width_of(self, texts: Sequence[str]) -> float:
        """Of the widest, in inches."""
        measure = self._renderer.get_text_width_height_descent
        return (
            max((float(measure(text, FontProperties(), False)[0]) for text in texts), default=0)
            / DOTS_PER_INCH
        )

    def panels(
        self,
        count: int = 1,
        columns: int = 1,
        height: float = 3.8,
        row_labels: Sequence[str] = (),
        margins: tuple[float, float] = (0, 0),
        headroom: float = 0,
    ) -> list[Any]:
        """Lays the page out. Each panel has a row for each of `row_labels`, if any.

        `margins` is further room on the left and the right, and `headroom` above the first row.
        """
        key_columns = self._key_columns()
        top = 0.8 + headroom + LINE * math.ceil(len(self._key) / key_columns)
        row_height = ABOVE + height + BELOW
        total = top + row_height * math.ceil(count / columns) + LINE * len(self._notes) + 0.15
        self.figure.set_size_inches(WIDTH, total)
        self._write(self._title, total - 0.35, size=13, weight="bold")
        self._write(self._subtitle, total - 0.6, color=MUTED)
        self._draw_key(total - 0.75, key_columns)
        for from_bottom, note in enumerate(reversed(self._notes)):
            self._write(note, 0.15 + LINE * from_bottom, size=8.5, color=MUTED)

        start = MARGIN + self.width_of(row_labels) if row_labels else 0.15 + margins[0]
        gap = 0.3 if row_labels else LEFT
        column_width = (WIDTH - MARGIN - 0.1 - margins[1] - start) / columns
        panels = []
        for index in range(count):
            row, column = divmod(index, columns)
            left = start + column * column_width + gap
            bottom = total - top - (row + 1) * row_height + BELOW
            axes = self.figure.add_axes(
                (left / WIDTH, bottom / total, (column_width - gap) / WIDTH, height / total)
            )
            # Left to itself, the label would measure every tick's text at each drawing.
            axes.xaxis.set_label_coords(0.5, -0.3 / height)
            if row_labels:
                name_rows(axes, row_labels, shown=column == 0)
            panels.append(axes)
        return panels

    def save(self, stem: Path) -> None:
        # savefig() would spend longer on an alpha channel and on compressing than on drawing.
        self.figure.canvas.draw()
        image = Image.fromarray(np.asarray(self.figure.canvas.buffer_rgba())).convert("RGB")
        image.save(stem.with_suffix(".png"), dpi=(DOTS_PER_INCH,) * 2, compress_level=3)
        # By the creator, sim/results/result_folder.cpp tells our plots from the user's.
        svg = {"Creator": "brokersim", "Date": None}
        self.figure.savefig(stem.with_suffix(".svg"), metadata=svg)

    def _write(self, text: str, y: float, **style: Any) -> None:
        self.figure.text(MARGIN / WIDTH, y / self.figure.get_figheight(), text, **style)

    def _wrap(self, note: str) -> list[str]:
        fitting = int(len(note) * (WIDTH - 2 * MARGIN) / self.width_of([note]))
        return textwrap.wrap(note, fitting, subsequent_indent="     ")

    def _key_columns(self) -> int:
        entries = [self.width_of([label]) + KEY_HANDLE for _, label in self._key]
        room = WIDTH - 2 * MARGIN
        return max(1, len(entries) if sum(entries) <= room else int(room / max(entries)))

    def _draw_key(self, y: float, columns: int) -> None:
        if not self._key:
            return
        # A legend fills its columns first, and people read rows.
        key = [entry for column in range(columns) for entry in self._key[column::columns]]
        legend = self.figure.legend(
            [handle for handle, _ in key],
            ["label"] * len(key),
            loc="upper left",
            bbox_to_anchor=(MARGIN / WIDTH, y / self.figure.get_figheight()),
            ncol=columns,
            borderaxespad=0,
            borderpad=0,
            handlelength=2.4,
            columnspacing=1.5,
        )
        # Set afterwards, because legend() drops a label that begins with an underscore.
        for text, (_, label) in zip(legend.get_texts(), key, strict=True):
            text.set_text(label)


def name_rows(axes: Any, labels: Sequence[str], shown: bool) -> None:
    axes.set_yticks(range(len(labels)) if shown else [], labels if shown else [])
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0, labelcolor="black")
    axes.yaxis.set_label_coords(0, 0)
    axes.grid(visible=False, axis="y")


def say_empty(axes: Any, message: str) -> None:
    axes.text(0.5, 0.5, message, transform=axes.transAxes, ha="center", va="center", color=MUTED)
