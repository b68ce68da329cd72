"""Finding the likeliest places of each piece on a rectified lid, by template matching.

A piece's lightness is correlated with the whole lid at once. The best few places are then aligned
with the piece by an affine Gauss-Newton fit (inverse compositional Lucas-Kanade), in colour.
"""

from typing import NamedTuple

import cv2
import numpy as np
from cv2.typing import MatLike

from jigsaw_sat_plugins.vision.scan import curves
from jigsaw_sat_plugins.vision.scan.curves import Floats, Indices, Points
from jigsaw_sat_plugins.vision.scan.locating.patches import FINE, GRID, Lid, Patches, masked_blur

SIZES = (0.93, 1, 1.075)  # at which a piece is tried, if its size on the lid is only roughly known
CHANCE_COST = -0.3  # a piece seldom finds a place that costs less on another puzzle's lid

# The thresholds and weights were tuned on the public sets of pictures in docs/performance.md.

_COARSE = (7, 14)  # pixels to a piece's width in the correlation, at least and at most
_PIXELS = (80_000, 200_000)  # of the lid in the correlation: for many templates, and for few
_FEW, _MANY, _SAMPLE = 2, 50, 600  # pieces; and the templates whose components are taken
_RANK = (32, 64)  # principal components that stand for all templates: of a few pieces, and of many
_CHOICES = (16, 100)  # places of one piece that are aligned, at least and at most
_BAND = 2_000_000  # scores that are held at a time
_PLAIN = 3.0  # Lab units: a contrast below this is noise, and is not stretched to match a pattern
_REACH, _BLUR = 0.75, 0.35  # of a template: widths from its middle, and a sigma in its pixels
_ENERGY, _OUTSIDE = 0.8, 100  # what a place loses: if it is not plain, and if it is off the picture
_MEAN_SPREADS = (110, 40)  # Lab units between mean colours: before the lid is tinted, and after
_NOISE = 0.06  # a smaller distance is no better
_APART = 0.55  # of a width: nearer places are the same
_MARGIN = 0.2  # widths: a piece's middle is at least so far inside the picture
_STEPS = 4  # of the Gauss-Newton fit
_STIFFNESS = (25, 10)  # the cost of a squared distortion: at a known size, and at one of SIZES
_DAMPING = 1.0  # of the shift's step
_PATTERN = np.array([1, 0.6, 0.6], np.float32)  # prints differ in the hues of their patterns too
_SHARPEN = (2, 0.1)  # the gain, and the sigma in widths


class Places(NamedTuple):
    """Each piece's candidate places on the lid, as [piece, choice] with the best first.

    A point `z` of the upright piece, once turned, lies at `where + zoom * z + skew * conj(z)`.
    """

    where: Points
    turns: Indices  # quarter turns clockwise, from having its first side on top
    costs: Floats  # logarithms of distances. A repeat of a better choice costs infinity
    zooms: Points
    skews: Points

    @property
    def leads(self) -> Floats:
        """How much less each piece's best place costs than its second best, and than chance."""
        return (np.minimum(self.costs[:, 1], CHANCE_COST) - self.costs[:, 0]).clip(0, 1)

    def ranked(self) -> "Places":
        """Return the places with each piece's cheapest first, and its repeats last."""
        found = Places._make(np.take_along_axis(it, self.costs.argsort(1), 1) for it in self)
        is_same = abs(found.where[:, :, None] - found.where[:, None]) < _APART
        is_same &= found.turns[:, :, None] == found.turns[:, None]
        found.costs[np.tril(is_same, -1).any(2)] = np.inf
        return Places._make(np.take_along_axis(it, found.costs.argsort(1), 1) for it in found)


def places_of(patches: Patches, lid: Lid, sizes: tuple[float, ...], tries: int = 16_000) -> Places:
    """Return the likeliest places and turns of each piece on the lid, with their costs.

    Each is sought at all the `sizes`. About `tries` places are aligned in all.
    """
    colours, least = lid.colours(FINE), lid.corners()[0]
    colours = _sharpened(colours, np.ones_like(colours[..., 0]))
    patches = patches._replace(colours=np.array([*map(_sharpened, *patches)]))
    spread, stiffness = _MEAN_SPREADS[lid.tint is not None], _STIFFNESS[len(sizes) > 1]
    starts = zip(*patches, *_peaks(patches, lid, colours, sizes, tries), strict=True)
    fits = [_aligned(colours, *start, spread, stiffness) for start in starts]
    found = Places._make(map(np.array, zip(*fits, strict=True)))
    found.where[:] += least
    found.costs[~lid.shows(found.where, _MARGIN)] = np.inf
    return found.ranked()


def _sharpened(colours: Floats, mask: Floats) -> Floats:
    """Return the colours after unsharp masking, since fine detail seldom matches by chance."""
    gain, sigma = _SHARPEN
    return colours + gain * (colours - masked_blur(colours, mask[..., None], sigma * FINE))


def _peaks(
    patches: Patches, lid: Lid, colours: Floats, sizes: tuple[float, ...], tries: int
) -> tuple[Points, Indices, Floats]:
    """Return each piece's best few places in the lid's `colours`, with their turns and sizes.

    The score is the normalised cross-correlation of lightness, less the squared difference of the
    mean colours. Only the templates' principal components are correlated with the lid, so a score
    is a dot product. For one turn, no two places lie in the same block, which is one piece wide.
    """
    count, cells = len(patches.masks), colours[..., 0].size / FINE**2
    width = int(np.clip((_PIXELS[count <= _FEW] / cells) ** 0.5, *_COARSE))
    templates, window = _templates(patches, width, sizes)
    small = cv2.resize(colours, None, None, width / FINE, width / FINE, cv2.INTER_AREA)
    half, (high, wide) = len(window) // 2, (-(-it // width) for it in small.shape[:2])
    bottom, right = half + high * width - small.shape[0], half + wide * width - small.shape[1]
    channels = cv2.split(cv2.copyMakeBorder(small, half, bottom, half, right, cv2.BORDER_REPLICATE))

    def in_blocks(values: MatLike) -> Floats:
        """Return a picture's values in the order of their place in a block, and then by block."""
        return np.asarray(values.reshape(high, width, wide, width).transpose(1, 3, 0, 2).ravel())

    def correlated(values: MatLike, kernel: Floats) -> Floats:
        return in_blocks(cv2.matchTemplate(values, kernel.reshape(window.shape), cv2.TM_CCORR))

    sample = templates[:: len(templates) // _SAMPLE * 4 + 1]
    basis = np.linalg.svd(sample, full_matrices=False)[2][: _RANK[count > _MANY]]
    means = np.array([correlated(it, window) for it in channels])
    variance = (correlated(np.square(channels[0]), window) - np.square(means[0])).clip(0)
    gain, spread = (variance + _PLAIN**2) ** -0.5, _MEAN_SPREADS[lid.tint is not None]
    rows, columns = map(in_blocks, np.indices((high * width, wide * width), np.float32) + 0.5)
    places = (columns + 1j * rows) / width - (0.5 + 0.5j) / FINE
    losses = (np.square(means / spread).sum(0) + _ENERGY * variance * gain**2) / 2
    losses[~lid.shows(places + lid.corners()[0], _MARGIN)] = _OUTSIDE
    seen = np.array([*(gain * correlated(channels[0], it) for it in basis), *means, -losses])
    tints = np.repeat(patches.means / spread**2, 4 * len(sizes), 0)
    own = np.c_[templates @ basis.T, tints, np.ones_like(tints[:, 0])]

    step = max(_SAMPLE // 10, _BAND // len(places))
    bands = (own[at : at + step] @ seen for at in range(0, len(own), step))
    best = np.concatenate([it.reshape(len(it), width**2, -1).max(1) for it in bands])
    best = best.reshape(count, len(sizes), -1)  # [piece, size, turn and block]
    choices = min(best.shape[2] - 1, np.clip(tries // count, *_CHOICES))
    kept = np.argpartition(-best.max(1), choices)[:, :choices]
    size, (turns, blocks) = np.take_along_axis(best.argmax(1), kept, 1), divmod(kept, high * wide)
    chosen = own.reshape(count, len(sizes), 4, -1, 1)[np.c_[:count], size, turns]
    by_block = np.ascontiguousarray(seen.reshape(len(seen), width**2, -1).T)
    inner = [(by_block[a] @ b).argmax(1)[:, 0] for a, b in zip(blocks, chosen, strict=True)]
    return places.reshape(width**2, -1)[inner, blocks], turns, np.array(sizes)[size]


def _templates(patches: Patches, width: int, sizes: tuple[float, ...]) -> tuple[Floats, Floats]:
    """Return the pieces' normalised patterns of lightness, and the mean of their masks.

    They have `width` pixels to a piece. The patterns are a row for each piece, size and turn.
    """
    axis = np.arange(-(half := round(_REACH * width)), half + 1) / width
    points = FINE * ((axis + 1j * axis[:, None]) / np.c_[sizes].reshape(-1, 1, 1) - GRID[0, 0])
    found = []
    for colours, mask in zip(*patches, strict=True):
        both = np.pad(np.dstack([colours[..., 0] * mask, mask]), ((1, 1), (1, 1), (0, 0)))
        soft = cv2.GaussianBlur(both, (0, 0), _BLUR * FINE / width)
        found.append(curves.sampled(soft, np.vstack(points) + 1 + 1j).reshape(*points.shape, 2))
    turned = np.stack([np.rot90(np.array(found), -turn, (2, 3)) for turn in range(4)], 2)
    weighted, masks = turned.reshape(-1, len(axis) ** 2, 2).transpose(2, 0, 1)
    lightness, masks = weighted / (masks + 1e-6), masks**2 / (masks**2).sum(1, keepdims=True)
    lightness -= (lightness * masks).sum(1, keepdims=True)
    scales = np.sqrt((lightness**2 * masks).sum(1, keepdims=True) + _PLAIN**2)
    return lightness * masks / scales, masks.mean(0).reshape(len(axis), -1)


def _aligned(
    lid: Floats,
    colours: Floats,
    mask: Floats,
    where: Points,
    turns: Indices,
    sizes: Floats,
    spread: float,
    stiffness: float,
) -> tuple[Points, Indices, Floats, Points, Points]:
    """Fit one piece to some places in the lid's colours, and return its row of Places.

    The cost is the logarithm of the squared distance between the two normalised patterns and
    between their means, plus a price for the distortion.
    """
    is_on, turn = mask > 0.5, (1j**turns)[:, None]
    points = GRID[is_on]
    share = np.full(len(points), 1 / len(points), np.float32)
    own_mean = share @ colours[is_on]
    own = ((colours[is_on] - own_mean) * _PATTERN).ravel()
    scale = np.sqrt(own @ own + len(points) * _PLAIN**2)
    # How each point moves with the six parameters: a shift, a zoom and a skew, each complex.
    moves = np.array([np.ones_like(points), points, points.conj()], np.complex64)
    filled = np.where(is_on[..., None], colours, masked_blur(colours, mask[..., None], 1))
    down, across = (FINE * it[is_on] / scale for it in np.gradient(filled, axis=(0, 1)))
    slopes = (across + 1j * down) * moves.conj()[..., None]
    slopes = (
        ((slopes - slopes.mean(1, keepdims=True)) * _PATTERN).astype(np.complex64).reshape(3, -1)
    )
    jacobian = np.stack([slopes.real, slopes.imag], 1).reshape(6, -1)
    hessian, prior = jacobian @ jacobian.T, np.repeat([0, stiffness, stiffness], 2)

    weights = np.tile(_PATTERN, len(points))
    fit = np.zeros((len(where), 3), np.complex64)
    fit[:, 1], numbers = sizes - 1, fit.view(np.float32)
    for step in range(_STEPS + 1):
        places = FINE * turn * np.c_[where / turn[:, 0] + fit[:, 0], 1 + fit[:, 1], fit[:, 2]]
        seen = curves.sampled(lid, places.astype(np.complex64) @ moves)
        means = share @ seen
        seen = (seen.reshape(len(seen), -1) - np.tile(means, len(points))) * weights
        seen /= np.sqrt(np.einsum("ij,ij->i", seen, seen) + len(points) * _PLAIN**2)[:, None]
        errors = own / scale - seen
        distances = np.einsum("ij,ij->i", errors, errors) + _NOISE
        distances += np.square((means - own_mean) / spread).sum(1)
        if step < _STEPS:
            pulls = errors @ jacobian.T / distances[:, None] - prior * numbers
            curvature = hessian / distances[:, None, None] + np.diag(prior + _DAMPING)
            numbers += np.linalg.solve(curvature, pulls[..., None])[..., 0]
    costs = np.log(distances) + np.square(numbers) @ prior
    return places[:, 0] / FINE, turns, costs, 1 + fit[:, 1], fit[:, 2] * turn[:, 0] ** 2
