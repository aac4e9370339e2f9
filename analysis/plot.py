"""Draws the plots and the report of a result folder. Usage: plot.py FOLDER [DRAFT]

With DRAFT it writes only there. brokersim, which holds the folder, then moves the files into place.
"""

import gc
import sys
from importlib.util import find_spec
from pathlib import Path

from brokersim import entry


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit("usage: plot.py FOLDER [DRAFT]")
    entry.prepare_to_draw()
    folder = Path(sys.argv[1])
    # A few plots leave little garbage. Looking for it slows imports, and makes forks copy pages.
    gc.disable()

    from brokersim.figures.gallery import draw_gallery, load
    from brokersim.results.summary import read_summary

    def draw() -> None:
        summary = read_summary(folder)
        results = load(folder, summary)
        with entry.draft_for(folder, *sys.argv[2:]) as draft:
            plots = draw_gallery(results, draft)
            if not find_spec("jinja2"):
                print("No report.html: install Jinja2 (python3-jinja2), and run `brokersim plot`.")
                return
            from brokersim.report.document import write_report

            write_report(summary, plots, folder, draft)

        # Python would collect once more as it exits.
        gc.freeze()

    entry.run(draw)


if __name__ == "__main__":
    main()
