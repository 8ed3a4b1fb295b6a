"""Independent estimates of one thing: whether they differ, and their random-effects summary."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from heldout.common.vectors import Floats

_GRID, _FINER_GRID, _ZOOMS = 33, 9, 4
_MOST_STEPS, _SETTLED = 30, 0.01


@dataclass(frozen=True)
class Summary:
    tau: float
    mean: float
    margin: float  # of the mean
    reach: float  # of the true value in a new member of the population


def welch_p(values: Floats, variances: Floats, df: Floats) -> float:
    """Cochran's Q, with Welch's (1951) allowance for variances that are estimates themselves."""
    count, weights = len(values), 1 / variances
    shares = weights / weights.sum()
    q = weights @ (values - shares @ values) ** 2
    noise = np.sum((1 - shares) ** 2 / df) / (count**2 - 1)
    f = q / (count - 1) / (1 + 2 * (count - 2) * noise)
    return float(special.fdtrc(count - 1, 1 / (3 * noise), f))


def pearson_p(shares: Floats, sizes: Floats) -> float:
    """Pearson's χ² test that some shares are equal."""
    mean = float(np.average(shares, weights=sizes))
    if not np.ptp(shares):
        return 1.0
    return float(special.chdtrc(len(shares) - 1, sizes @ (shares - mean) ** 2 / (mean - mean**2)))


def random_effects(values: Floats, variances: Floats, level: float) -> Summary:
    """By REML, with Knapp and Hartung's interval, never narrowed, and Higgins's prediction one."""
    count, between = len(values), _between(values, variances)
    weights = 1 / (variances + between)
    mean = np.average(values, weights=weights)
    variance = max(1.0, weights @ (values - mean) ** 2 / (count - 1)) / weights.sum()
    of_mean, of_new = special.stdtrit([count - 1, count - 2], (1 + level) / 2)
    # A spread that the data could hardly have shown is not ruled out by an estimate of 0.
    unseen = np.sqrt(2 / np.sum(variances**-2.0))
    margin, reach = of_mean * np.sqrt(variance), of_new * np.sqrt(variance + max(between, unseen))
    return Summary(float(np.sqrt(between)), float(mean), float(margin), float(reach))


def of_counts(rates: Floats, sizes: Floats, level: float, *, are_shares: bool) -> Summary:
    """The summary of shares on the logit scale, or of other rates on the log scale.

    A count's own variance follows its luck, so weights from it bias the mean however many counts
    there are. Penalised quasi-likelihood (Breslow and Clayton 1993) takes each at its fitted rate.
    """
    link, inverse = (special.logit, special.expit) if are_shares else (np.log, np.exp)
    fitted = link((rates * sizes + 0.5) / (sizes + are_shares))
    for _ in range(_MOST_STEPS):
        rate = inverse(fitted)
        slope = rate * (1 - are_shares * rate)
        values, variances = fitted + (rates - rate) / slope, 1 / (sizes * slope)
        summary = random_effects(values, variances, level)
        trust = summary.tau**2 / (summary.tau**2 + variances)
        step = summary.mean + trust * (values - summary.mean) - fitted
        if np.abs(step).max() < _SETTLED:
            break
        fitted += step.clip(-1, 1)  # the tangent holds only nearby
    return summary


def _between(values: Floats, variances: Floats) -> float:
    """The restricted likelihood may have two peaks, so a grid finds the higher one first."""

    def fits(taus: Floats) -> tuple[Floats, Floats, Floats]:
        weights = 1 / (variances + taus[:, None] ** 2)
        total = weights.sum(axis=1)
        return weights, total, weights * (values - (weights @ values / total)[:, None]) ** 2

    taus = np.linspace(0, np.ptp(values), _GRID)
    weights, total, squares = fits(taus)
    best = int(np.argmax((np.log(weights) - squares).sum(axis=1) - np.log(total)))
    low, high = taus[max(best - 1, 0)], taus[min(best + 1, _GRID - 1)]
    for _ in range(_ZOOMS):
        taus = np.linspace(low, high, _FINER_GRID)
        weights, total, squares = fits(taus)
        slopes = (weights * (squares + weights / total[:, None])).sum(axis=1) - total
        if (past := int(np.argmax(slopes <= 0))) == 0:  # the peak is at an end
            return float(high if slopes[0] > 0 else low) ** 2
        low, high = taus[past - 1 : past + 1]
    return float(np.interp(0, -slopes[past - 1 : past + 1], [low**2, high**2]))
