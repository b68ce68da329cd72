"""Finding the grid of a shuffled picture.

Across a seam of the shuffle the picture changes far more than it does nearby. So along each axis
the mean change has peaks, one period apart: a comb. Laying the periods on top of one another then
shows what lies between two tiles: nothing, a line, a gutter, or the blur of a zoom.
"""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Numbers: TypeAlias = NDArray[np.integer[Any] | np.floating[Any]]  # pixels, or what comes of them

_LEAST_PERIOD = 6  # pixels
_ROWS = 400  # so many rows of the picture are enough for the mean
_CLEAR = 0.3  # a tooth's usual height, where 0.7 is twice the change nearby
_EDGE_SHARE = 0.22  # of a seam's own peak: a change so large is part of the seam
_JPEG_BLOCKS = 0.8  # the most height of their teeth
_LIGHT = np.array([0.299, 0.587, 0.114], np.float32)
_LAGS = 8  # likely periods that are fitted closely


class Axis(NamedTuple):
    """Where the tiles lie along one axis of a picture, in pixels.

    Tile n begins at `start + n * period`, and is `size` long.
    """

    start: float
    period: float
    size: float
    cells: int
    inset: int = 0  # so much at each end of a tile is a line or a blur, and not its picture

    def spans(self) -> list[tuple[float, float]]:
        """Return where each tile begins and ends."""
        starts = (self.start + number * self.period for number in range(self.cells))
        return [(start, start + self.size) for start in starts]


class Comb(NamedTuple):
    """Evenly spaced peaks of change, its teeth, which may be the seams between tiles."""

    period: float
    phase: float  # where a tooth is: the change from pixel x - 1 to pixel x is at x
    score: float
    height: float  # of a typical tooth

    def teeth(self, length: int) -> NDArray[np.intp]:
        """Return the pixel positions of the teeth in a picture of this length."""
        places = np.rint(np.arange(self.phase % self.period, length, self.period)).astype(np.intp)
        return np.asarray(places[(places > 0) & (places < length)])


class Changes:
    """How much a picture changes from each column to the next. For rows, give it turned."""

    def __init__(self, pixels: Numbers) -> None:
        self.length, self._step = pixels.shape[1], -(-len(pixels) // _ROWS)
        self._some = np.ascontiguousarray(pixels[:: self._step].transpose(2, 0, 1), np.float32)
        # Light is sharp even in a JPEG. The root keeps one strong edge from outweighing a seam.
        is_grey = len(self._some) < 3
        light = self._some.mean(0) if is_grey else np.tensordot(_LIGHT, self._some[:3], 1)
        self._each = np.sqrt(abs(np.diff(light, axis=1, prepend=light[:, :1])))
        self.mean = self._each.mean(0) ** 2
        self.peaks = _peaks(self.mean)
        # The two edges of a margin must not outweigh the seams between them.
        if (highest := np.sort(self.peaks)[-5:])[0] > 2 * _CLEAR:
            self.peaks = self.peaks.clip(0, highest[-3:][0])

    def combs(self, tile: int | None) -> list[Comb]:
        """Return the combs that fit the peaks of change, the best first.

        There is one for each likely period; or if the `tile`'s size is known, for each width of
        gutter.
        """
        if tile is None:
            found = [self._near(lag) for lag in self._likely_lags()]
        else:
            found = [self._fitted(tile + gutter) for gutter in range(max(8, tile // 3) + 1)]
        return sorted(found, key=lambda comb: -comb.score)

    def _likely_lags(self) -> list[int]:
        """Return the likeliest periods in whole pixels, from the peaks' autocorrelation."""
        wide = np.convolve(self.peaks, [1, 1, 1], "same")
        echoes = np.fft.irfft(abs(np.fft.rfft(wide - wide.mean(), 2 * self.length)) ** 2)
        lags = np.arange(_LEAST_PERIOD, self.length // 2 + 2)
        tops = lags[(echoes[lags] >= echoes[lags - 1]) & (echoes[lags] > echoes[lags + 1])]
        halves = [self.length // 2] if self.length >= 2 * _LEAST_PERIOD else []  # one seam: no echo
        return [*map(int, tops[np.argsort(-echoes[tops])[:_LAGS]]), *halves]

    def _near(self, lag: int) -> Comb:
        """Return the best comb whose period is within a pixel of `lag`.

        Whole periods are far the commonest, so a fraction must do clearly better.
        """
        whole = max(map(self._fitted, (lag, lag - 1, lag + 1)), key=lambda comb: comb.score)
        periods = np.arange(lag - 1, lag + 1, min(0.25, 0.3 * lag / self.length))
        best = max(map(self._fitted, periods), key=lambda comb: comb.score)
        return best if best.score > 1.05 * whole.score else whole

    def _fitted(self, period: float) -> Comb:
        """Return the comb of this period whose phase fits the peaks best."""
        phases = np.arange(0, period, 1 if period == round(period) else 0.25)
        places = np.rint(phases[:, None] + np.arange(0, self.length, period)).astype(int)
        heights = self.peaks.take(places, mode="clip")
        counts = ((places > 0) & (places < self.length - 1)).sum(1)
        # The root makes twice the period, and half of it, score less.
        scores = heights.sum(1) / np.sqrt(np.maximum(counts, 1))
        best = int(scores.argmax())
        height = float(np.sort(heights[best])[-(counts[best] + 1) // 2])
        return Comb(float(period), float(phases[best]), float(scores[best]), height)

    def axis(self, comb: Comb, tile: int | None) -> Axis:
        """Return where the tiles lie, if this comb marks their seams.

        A gutter lies between two tiles. A line is drawn over both, and so counts as part of them.
        """
        before, after, middle = self._seam(comb)
        period, band = comb.period, after - before
        is_zoomed, is_edge_to_edge = period != round(period), (self.length + 1) % period <= 2
        may_be_gutter = band > 2 * is_zoomed and not is_edge_to_edge
        if tile < period if tile else may_be_gutter and self._is_flat(comb, before, after):
            size = tile or period - band
            start = comb.phase + (before + after + period - size) / 2
            inset = math.ceil(max(0, band - period + size) / 2)
        else:
            size, inset = period, math.ceil(band / 2)
            start = comb.phase + (middle if is_zoomed else (before + after) / 2)
        if not is_zoomed:
            start = math.floor(start + 0.5)
        slack = inset + 1 if inset or is_zoomed else 0  # the outermost line may be cropped
        start = (start + slack) % period - slack
        cells = int((self.length + slack - start - size) // period) + 1
        return Axis(start, period, size, cells, inset)

    def _seam(self, comb: Comb) -> tuple[int, int, float]:
        """Return the start, end and middle of the change at a seam, in pixels from a tooth."""
        reach = int(comb.period / 3)
        offsets, teeth = np.arange(-reach, reach + 1), comb.teeth(self.length)
        if not len(teeth):
            return 0, 0, 0
        folded = np.median(self.mean.take(teeth[:, None] + offsets, mode="clip"), axis=0)
        rises = folded - np.median(folded)
        is_part = (rises > _EDGE_SHARE * rises[reach]) & (folded > 1.5 * np.median(folded))
        parts = offsets[is_part | (offsets == 0)]
        # A tile's own picture may have an edge at the same place in most tiles, if they are few.
        if parts[-1] - parts[0] > 4 and not self._is_flat(comb, parts[0] + 1, parts[-1] - 1):
            parts = parts[abs(parts) <= 3]
        weights = np.maximum(rises[parts + reach], 1e-9)
        return int(parts[0]), int(parts[-1]), float(parts @ weights / weights.sum())

    def _is_flat(self, comb: Comb, before: int, after: int) -> bool:
        """Return whether the middle of each seam has about one colour all along, as a gutter."""
        middles = self._some.take(comb.teeth(self.length) + (before + after) // 2, 2, mode="clip")
        return bool(np.median(abs(middles - np.median(middles, (1, 2), keepdims=True))) < 8)

    def strengths(self, comb: Comb, across: Axis) -> Numbers:
        """Return how clearly the comb shows within each strip of tiles of the other axis."""
        spans = np.rint(np.array(across.spans()) / self._step).astype(int)
        strips = (np.median(self._each[max(0, a) : b + 1], axis=0) ** 2 for a, b in spans)
        return np.array([_peaks(it)[comb.teeth(self.length)].mean() for it in strips])


def _peaks(changes: Numbers) -> Numbers:
    """Return how far each change stands out: the logarithm of its ratio to the median nearby.

    It is never below 0, and is 0 at both ends.
    """
    near = np.lib.stride_tricks.sliding_window_view(np.pad(changes, 5, "reflect"), 11)
    peaks: Numbers = np.log((changes + 1) / (np.sort(near)[:, 5] + 1)).clip(0, 2.5)
    peaks[[0, -1]] = 0
    # JPEG's own blocks of 8 pixels make a faint comb.
    if len(peaks) > 32 and (faint := np.percentile(peaks[8::8], 30)) < _JPEG_BLOCKS:
        peaks[8::8] = np.maximum(peaks[8::8] - faint, 0)
    return peaks


class Unclear(Exception):
    """No grid stands out. The argument lists the likeliest sizes of a tile."""


def find_grid(pixels: Numbers, tile: tuple[int, int] | None = None) -> tuple[Axis, Axis]:
    """Return where the tiles lie across and down a shuffled picture, or raise Unclear.

    `pixels` is indexed [row, column, channel]. `tile` is a tile's width and height, if known.
    """
    changes, sizes = (Changes(pixels), Changes(pixels.swapaxes(0, 1))), tile or (None, None)
    tries = [*map(Changes.combs, changes, sizes)]
    if not all(combs and combs[0].height > _CLEAR for combs in tries):
        pairs = zip(*tries, strict=False)
        raise Unclear([*dict.fromkeys((round(a.period), round(b.period)) for a, b in pairs)])
    best = [combs[0] for combs in tries]
    across, down = map(Changes.axis, changes, best, sizes)
    if min(across.cells, down.cells) < 1:
        raise Unclear([])
    strengths = changes[1].strengths(best[1], across), changes[0].strengths(best[0], down)
    return _without_margins(across, strengths[0]), _without_margins(down, strengths[1])


def _without_margins(axis: Axis, strengths: Numbers) -> Axis:
    """Return the axis less the cells at its ends that are margin.

    A strip of cells that the other axis's seams don't cross is margin, however wide.
    """
    kept = np.flatnonzero(strengths >= 0.3 * np.percentile(strengths, 75))
    start, cells = axis.start + kept[0] * axis.period, int(kept[-1] - kept[0]) + 1
    return axis._replace(start=start, cells=cells)
