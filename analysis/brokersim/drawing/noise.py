"""Averages a time series whose ups and downs are chance, so that its level shows."""

from statistics import fmean, pvariance

from brokersim.drawing.marks import RunCurves
from brokersim.drawing.units import block_means, known
from brokersim.results.tables import Curve

CALM_POINTS = 60


def is_mostly_noise(curve: Curve) -> bool:
    """A change that replications agree on makes the curve vary by more than its intervals."""
    values, intervals = known(curve.value), known(curve.ci95)
    if len(set(values)) < 2:
        return True
    if not intervals:
        return False
    level, usual = fmean(values), fmean(intervals)
    has_spike = any(
        abs(value - level) > 2 * (ci95 + usual)
        for value, ci95 in zip(curve.value, curve.ci95, strict=True)
    )
    return not has_spike and pvariance(values) < 0.4 * fmean(ci95**2 for ci95 in intervals)


def calmed(panels: list[RunCurves]) -> tuple[list[RunCurves], list[str]]:
    """The panels of one page, and a note if they were changed."""
    curves = [curve for panel in panels for _, curve in panel]
    size = max(len(curve.x) for curve in curves) // CALM_POINTS
    is_flat = all(len(set(known(curve.value))) < 2 for curve in curves)
    if size < 2 or is_flat or not all(map(is_mostly_noise, curves)):
        return panels, []

    def calm(curve: Curve) -> Curve:
        # The mean of the intervals is never narrower than the interval of the mean.
        return Curve(*(block_means(part, size) for part in (curve.x, curve.value, curve.ci95)))

    note = f"Each point is the mean of {size} intervals, and its band is that of one interval."
    return [[(run, calm(curve)) for run, curve in panel] for panel in panels], [note]
