"""Cleveland's lowess without robustness steps, as rms draws it, for a batch of curves at once.

A line is fitted at each anchor, and the curve is straight between anchors. What a cell adds to a
line is its kernel weight times a linear function of its risk, so every sum is a product of the
kernel with a few powers of the risks.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from heldout.common.vectors import Array, Bools, Floats, Ints

_SPAN = 2 / 3  # of the weight, in each local line
_LEAST_SPREAD = 1e-3  # of a line's risks, over the range of all; with less it is given no slope


@dataclass(frozen=True, eq=False)
class Lowess:
    """Arrays are `[curve, cell]`. A short curve repeats its last cell, with no mass."""

    is_anchor: Bools  # the first and the last cell are
    risk: Floats  # the mean prediction, rising
    mass: Floats
    residual: Floats  # the observed share less `risk`
    squared_mass: Floats
    noise: Floats  # the sum of the squared, weighted residuals

    def mean(self, values: Floats) -> Floats:
        """Over each curve's rows."""
        return np.asarray((values * self.mass).sum(1) / self.mass.sum(1))

    @cached_property
    def gap(self) -> Floats:
        """The curve less the predicted risk."""
        level, slope = self._lines[1]
        return self._at_cells(level + slope * self._at_anchors(self._x))

    @property
    def error(self) -> Floats:
        """The curve's standard error for independent rows, a little high where it is far off."""
        return self._at_cells(np.sqrt(self._by_squared_weights(self.noise)))

    @property
    def rows(self) -> Floats:
        """How many equal rows each point of the curve is worth."""
        return 1 / self._at_cells(self._by_squared_weights(self.squared_mass))

    def pull(self) -> Floats:
        """Weight moves the mean absolute gap by the first, plus the second times its residual."""
        (base, tilt), (level, slope) = self._lines
        left, right, onward = self._between
        signed = np.sign(self.gap) * self.mass
        sway = sum(
            np.bincount(anchor.ravel(), (signed * share).ravel(), base.size).reshape(base.shape)
            for anchor, share in ((left, 1 - onward), (right, onward))
        )
        terms = [base, tilt, base * level, base * slope + tilt * level, tilt * slope]
        sums = (np.stack([sway * term for term in terms], 1) @ self._kernel).swapaxes(0, 1)
        x, size = self._x, np.abs(self.gap)
        own = size - self.mean(size)[:, None] - (sums[2] + x * (sums[3] + x * sums[4]))
        return np.asarray(np.array([own, sums[0] + x * sums[1]]) / self.mass.sum(1, keepdims=True))

    @cached_property
    def _x(self) -> Floats:
        """The risks, centred and scaled so that their powers lose no digits."""
        width = self.risk[:, -1:] - self.risk[:, :1]
        return np.asarray((self.risk - self.mean(self.risk)[:, None]) / np.where(width, width, 1))

    @cached_property
    def _anchors(self) -> Ints:
        """`[curve, anchor]`: their cells. Those past a curve's own are never read."""
        return (~self.is_anchor).argsort(1, kind="stable")[:, : self.is_anchor.sum(1).max()]

    def _at_anchors(self, at_cells: Array) -> Array:
        return np.take_along_axis(at_cells, self._anchors, 1)

    @cached_property
    def _between(self) -> tuple[Ints, Ints, Floats]:
        """For each cell, the flat places of the anchors on either side, and how far along it is."""
        curves, anchors = self._anchors.shape
        left = self.is_anchor.cumsum(1) - 1 + anchors * np.arange(curves)[:, None]
        right = np.minimum(left + 1, left[:, -1:])
        start, stop = self._at_anchors(self.risk).take([left, right])
        return left, right, (self.risk - start) / np.where(stop > start, stop - start, np.inf)

    def _at_cells(self, at_anchors: Floats) -> Floats:
        left, right, onward = self._between
        start, stop = at_anchors.take([left, right])
        return np.asarray(start + (stop - start) * onward)

    def _reach(self, anchors: Floats) -> Floats:
        """From each anchor to the far end of the nearest window that holds the span."""
        curves, cells = self.mass.shape
        share = self.mass / self.mass.sum(1, keepdims=True)
        # Each curve is set apart from the last, so that one search serves them all.
        below = share.cumsum(1) + 2 * np.arange(curves)[:, None]
        last = below.ravel().searchsorted(below - share + _SPAN * (1 - 1e-9))
        fits = last < cells * np.arange(1, curves + 1)[:, None]
        ends = np.where(fits, self.risk.take(last, mode="clip"), np.inf)
        windows = slice(fits.sum(1).max())
        starts, ends = (each.T[windows, :, None] for each in (self.risk, ends))
        return np.asarray(np.maximum(anchors - starts, ends - anchors).min(0))

    @cached_property
    def _kernel(self) -> Floats:
        """`[curve, anchor, cell]`: the tricube weights."""
        anchors = self._at_anchors(self.risk)
        near = self.risk[:, None] - anchors[..., None]
        np.abs(near, out=near)
        near /= np.maximum(self._reach(anchors), 1e-300)[..., None]
        np.minimum(near, 1, out=near)
        kernel = near * near
        kernel *= near
        np.subtract(1, kernel, out=near)
        np.multiply(near, near, out=kernel)
        kernel *= near
        return np.asarray(kernel)

    def _moments(self, kernel: Floats, of_cells: Floats) -> Floats:
        """`[power, curve, anchor]`: the weighted sums of something times 1, x and x²."""
        terms = np.stack([of_cells, of_cells * self._x, of_cells * self._x**2], -1)
        return np.moveaxis(kernel @ terms, -1, 0)

    @cached_property
    def _lines(self) -> tuple[Floats, Floats]:
        """As `[intercept or slope in x, curve, anchor]`: what a unit of the kernel's weight adds
        to a line's height, and the line itself."""
        total, *powers = self._moments(self._kernel, self.mass)
        level, product, _ = self._moments(self._kernel, self.mass * self.residual) / total
        centre, square = powers / total
        spread = square - centre**2
        spread[spread <= _LEAST_SPREAD**2] = np.inf
        tilt = (self._at_anchors(self._x) - centre) / spread
        slope = (product - centre * level) / spread
        return np.array([1 - tilt * centre, tilt]) / total, np.array(
            [level - slope * centre, slope]
        )

    def _by_squared_weights(self, of_cells: Floats) -> Floats:
        base, tilt = self._lines[0]
        sums = self._moments(self._squared_kernel, of_cells)
        return np.asarray(base**2 * sums[0] + 2 * base * tilt * sums[1] + tilt**2 * sums[2]).clip(0)

    @cached_property
    def _squared_kernel(self) -> Floats:
        return np.square(self._kernel)
