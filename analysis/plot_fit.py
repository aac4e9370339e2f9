"""Draws fit.png and fit.svg from the fit.json of a capture's folder. Usage: plot_fit.py FOLDER"""

import sys
from pathlib import Path

from brokersim import entry


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit("usage: plot_fit.py FOLDER")
    entry.prepare_to_draw()
    folder = Path(sys.argv[1])

    from brokersim.drawing.style import apply_style_for
    from brokersim.figures.observed import observed_and_simulated
    from brokersim.results.fit import read_fit

    def draw() -> None:
        fit = read_fit(folder)
        apply_style_for([fit.scenario, *(queue.name for queue in fit.queues)], "fit")
        with entry.draft_for(folder) as draft:
            observed_and_simulated(fit).save(draft / "fit")

    entry.run(draw)


if __name__ == "__main__":
    main()
