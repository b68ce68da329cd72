"""A distance between sides that is learnt from true seams."""

import numpy as np

from jigsaw_sat_plugins.vision.scan.curves import Floats, Indices, Mask

# The thresholds and weights were tuned on the public sets of pictures in docs/performance.md.

NOISE_SHARE = 0.3  # of a true seam's usual distance: a smaller one is no better
_OUTLIER = 2  # times the median squared difference of mates: a larger one is scaled down to it
_SHRINKAGE = (0.2, 100)  # of a covariance's trace: always so much, and so much over the samples

# Pairs of sides, as [2, seam].
Seams = Indices


class Mahalanobis:
    """A squared distance between the features of one side and the mirrored features of another.

    It is Euclidean at first, and a Mahalanobis distance after `learn`.
    """

    def __init__(self, own: Floats, mirrored: Floats, least: float) -> None:
        """Keep each side's features, and the same as its mate would have them.

        `least` is the squared noise of one feature, which sets a floor under the distances.
        """
        self._plain = own.reshape(len(own), -1), mirrored.reshape(len(own), -1)
        self._own, self._mirrored = (it.astype(np.float32) for it in self._plain)
        self._noise = self._least = least * self._own.shape[1]

    def learn(self, seams: Seams, is_shown: Mask) -> None:
        """Fit the distance to these true seams, so that their usual differences count less.

        A Wiener filter then damps the directions in which the sides that show differ no more than
        mates do.
        """
        (own, mirrored), ones, others = self._plain, seams.ravel(), seams[::-1].ravel()
        gaps = own[ones] - mirrored[others]
        matrix = whitening(gaps, self._least)
        spreads, axes = np.linalg.eigh(
            np.cov((np.r_[own[is_shown], mirrored[is_shown]] @ matrix).T)
        )
        matrix = matrix @ axes
        noises = np.median(np.square(gaps @ matrix), 0)
        matrix *= (1 - noises / (spreads + noises + 1e-9)) ** 2
        self._own, self._mirrored = ((it @ matrix).astype(np.float32) for it in self._plain)
        self._noise = self._least + NOISE_SHARE * float(np.median(self._squares(seams)))

    def band(self, rows: slice, columns: slice) -> Floats:
        """Return the logarithms of the squared distances between two slices of the sides."""
        own, mirrored = self._own[rows], self._mirrored[columns]
        squares = (-2 * own) @ mirrored.T
        squares += np.square(own).sum(1)[:, None] + np.float32(self._noise)
        squares += np.square(mirrored).sum(1)
        return np.asarray(np.log(np.maximum(squares, self._noise, out=squares), out=squares))

    def pairs(self, seams: Seams) -> Floats:
        """Return the logarithm of each seam's squared distance."""
        return np.asarray(np.log(self._squares(seams) + self._noise))

    def _squares(self, seams: Seams) -> Floats:
        gaps = self._own[seams[0]] - self._mirrored[seams[1]]
        return np.asarray(np.einsum("ij,ij->i", gaps, gaps))


def whitening(gaps: Floats, least: float) -> Floats:
    """Return the whitening matrix of a Mahalanobis distance, from the differences of true mates.

    `gaps` has a row for each pair. Outliers are scaled down, and the covariance is shrunk towards
    the identity, by at least the noise `least`.
    """
    squares = np.square(gaps).sum(1) + least
    gaps = gaps * np.minimum(1, _OUTLIER * np.median(squares) / squares)[:, None] ** 0.5
    covariance = gaps.T @ gaps / len(gaps)
    shrinkage = np.trace(covariance) * (_SHRINKAGE[0] + _SHRINKAGE[1] / len(gaps)) + least
    sizes, axes = np.linalg.eigh(covariance / shrinkage * len(covariance) + np.eye(len(covariance)))
    return np.asarray(axes / sizes**0.5)
