"""How the camera saw each sheet: from what height, at what tilt and in what light.

A first guess comes from the sheet's own pieces, which are all about square and of one size. Seams
that are plainly true then show the rest, as gaps and as steps of colour that should not be there.
"""

import cv2
import numpy as np

from jigsaw_sat_plugins.vision.scan import curves
from jigsaw_sat_plugins.vision.scan.comparison.contacts import Contacts
from jigsaw_sat_plugins.vision.scan.comparison.distances import Seams
from jigsaw_sat_plugins.vision.scan.curves import Floats, Indices, Points

BLACK = 20  # RGB levels that are added before a logarithm, since dark colours are noisy

# The thresholds and weights were tuned on the public sets of pictures in docs/performance.md.

# A view is a row of numbers, all 0 for a flat scan. Each is given here with how large it may well
# be: the scale's logarithm; a squeeze and a perspective, each in two directions; the lens's bulge;
# and by how much shadows and side walls thicken an outline, everywhere and by direction.
_PRIORS = np.array([0.02, 0.015, 0.015, 0.04, 0.04, 0.02, 0.5, 0.3, 0.3, 0.5, 0.5])
# Likewise for the light's logarithm: its level, two slopes, and a vignette.
_LIGHT_PRIORS = np.array([0.15, 0.15, 0.15, 0.1])
_TILT = 0.12  # how large a squeeze or a perspective may be, before anything is known
_CLEAR = 3  # standard errors: a smaller difference of scale may be the pieces' own
_MOST_SPREAD = 0.08  # of the logarithms of one box's widths: with more, the camera has moved
_POINTS_PER_FACT = 12  # so many neighbouring points of a side err together, and count as one
_LEAST_DEPTH = 0.2  # of the middle's depth: it keeps a wild perspective from dividing by zero
_FEWEST_FOR_TILT, _FEWEST_FOR_SPREAD = 6, 5  # pieces on a sheet
_TILT_STEPS, _DELTA = 4, 1e-4  # Gauss-Newton steps, and the step of their finite differences
_DEVIATION = (1.5, 0.005)  # of residuals: so many times their median size, plus so much
_CAUCHY = 2.5  # deviations: the scale of the Cauchy weights
_CHANCE_TILT = 10  # a tilt's squared Mahalanobis distance from 0: up to this, it is taken for none
_MEDIAN_ERROR = 1.25  # a median's standard error over a mean's, for a normal distribution


def flattened(points: Points, view: Floats) -> Points:
    """Return the points with a view's lens distortion, squeeze, perspective and scale undone.

    They then lie as seen from straight above. Both are measured from the picture's middle. `view`
    has one more axis than the points have, or a single one.
    """
    scale, a, b, c, d, bulge = np.moveaxis(view, -1, 0)[:6]
    points = points * (1 + bulge * abs(points) ** 2)
    squeezed = points + (a + 1j * b) * points.conj()
    depth = np.maximum(1 + c * points.real + d * points.imag, _LEAST_DEPTH)
    return np.asarray(np.exp(scale) * squeezed / depth)


def to_picture(view: Floats, middle: complex) -> Floats:
    """Return the homography that best undoes `flattened`, to the pixels of a picture.

    `middle` is that picture's, in those pixels.
    """
    axis = np.linspace(-0.7, 0.7, 4)
    offsets: Points = np.add.outer(1j * axis * middle.imag, axis * middle.real).ravel()
    flat = curves.as_pairs(flattened(offsets / abs(middle), view))
    return np.asarray(cv2.findHomography(flat, curves.as_pairs(offsets + middle))[0], np.float64)


def corrected(sides: Points, views: Floats) -> Points:
    """Return the pieces' true sides, with each one's view and the thickening by shadows undone.

    `sides` is [piece, side, point], and `views` has a row for each piece.
    """
    views = views[:, None, None]
    flat, normals = flattened(sides, views), curves.outward(sides)
    even, a, b, outer, walled = np.moveaxis(views, -1, 0)[6:]
    away = (normals * curves.unit(sides).conj()) ** 2
    thickness = even + ((a + 1j * b) * normals**2).real + abs(sides) * (outer + walled * away.real)
    return np.asarray(flat - thickness * curves.outward(flat))


def first_views(corners: list[Points], aspects: list[Floats], units: Floats) -> Floats:
    """Return a first guess at each sheet's view, from its pieces' corners alone.

    `corners` has [piece, corner] for each sheet, and `units` each sheet's unit of length in pixels,
    since a picture may be cropped. The views are [sheet, number], and make a piece 100 wide.
    `aspects` has the logarithm of each piece's height over its width, or 0 if that is not known.
    """
    views = np.array([*map(_tilt_of, corners, aspects)])
    widths = [_log_widths(flattened(it, view)) for it, view in zip(corners, views, strict=True)]
    in_pixels = [own + np.log(unit) for own, unit in zip(widths, units, strict=True)]
    views[:, 0] = np.log(100 * units) - _usual_widths(in_pixels)
    return views


def _log_widths(corners: Points) -> Floats:
    """Return the logarithm of each piece's width, from the area between its four corners."""
    one, other = (corners[:, 2:] - corners[:, :2]).T  # the diagonals
    return np.asarray(np.log(abs((one.conj() * other).imag) / 2) / 2)


def log_shapes(corners: Points) -> Points:
    """Return the logarithm of each piece's height over its width, plus its shear times 1j."""
    across, down = corners @ [-1, 1, 1, -1], corners @ [-1, -1, 1, 1]
    return np.asarray(np.log(down / across / 1j))


def _tilt_of(corners: Points, aspects: Floats) -> Floats:
    """Return the view whose squeeze and perspective make a sheet's pieces most alike and square.

    It is fitted to `corners`, [piece, corner], by Gauss-Newton steps with iteratively reweighted
    least squares. A piece with one of `aspects` should have that shape instead.
    """

    def flaws(view: Floats) -> Floats:
        flat = flattened(corners, view)
        shape, widths = log_shapes(flat) - aspects, _log_widths(flat)
        return np.stack([widths - widths.mean(), shape.imag, shape.real])

    view = np.zeros(len(_PRIORS))
    for _ in range(_TILT_STEPS if len(corners) >= _FEWEST_FOR_TILT else 0):
        now, nudges = flaws(view), _DELTA * np.eye(len(view))[1:5]
        spreads = _DEVIATION[0] * np.median(abs(now), 1, keepdims=True) + _DEVIATION[1]
        weights = (1 / spreads / np.sqrt(1 + np.square(now / spreads / _CAUCHY))).ravel()
        jacobian = np.array([(flaws(view + it) - now).ravel() * weights / _DELTA for it in nudges])
        hessian = jacobian @ jacobian.T + np.eye(4) / _TILT**2
        pulls = jacobian @ (now.ravel() * weights) + view[1:5] / _TILT**2
        view[1:5] -= np.linalg.solve(hessian, pulls)
    # A flat sheet's pieces show a small tilt by chance.
    clearness = view[1:5] @ hessian @ view[1:5] if view.any() else 0
    return view * max(0, 1 - _CHANCE_TILT / max(clearness, 1))


def _usual_widths(widths: list[Floats]) -> Floats:
    """Return the usual log width of a piece on each sheet, from those of all its pieces.

    The sheets share one value unless they clearly differ.
    """
    overall = float(np.median(np.concatenate(widths)))
    gaps = [own - np.median(own) for own in widths if len(own) >= _FEWEST_FOR_SPREAD]
    spread = _MEDIAN_ERROR * np.concatenate(gaps or [np.concatenate(widths) - overall]).std()
    spread = spread if gaps or spread < _MOST_SPREAD else 0
    usual, counts = np.array([(np.median(own), len(own)) for own in widths]).T
    return np.where(abs(usual - overall) > _CLEAR * spread / counts**0.5, usual, overall)


def view_changes(
    sides: Points,
    views: Floats,
    sheet_of: Indices,
    seams: Seams,
    met: Contacts,
    drift: Floats,
) -> Floats:
    """Return the change of each sheet's view that best closes the gaps of these seams.

    It is one Gauss-Newton step, as [sheet, number]. `met` has the seams' contacts, and `drift` is
    the change so far, which the prior draws back.
    """
    own = corrected(sides, views[sheet_of])
    normals = curves.outward(own)
    nudged = (corrected(sides, views[sheet_of] + it) - own for it in np.diag(_PRIORS) / 100)
    # [side, point, number]: how far each number moves each point outwards.
    pushes = np.stack([100 * (it * normals.conj()).real for it in nudged], -1)
    pushes = pushes.reshape(-1, *pushes.shape[2:])
    jacobian = np.concatenate([pushes[seams[0], 1:-1], pushes[seams[1][:, None], met.facing]], 2)
    jacobian -= met.jacobian.swapaxes(1, 2) @ (
        np.linalg.pinv(met.jacobian.swapaxes(1, 2)) @ jacobian
    )
    sheets = [sheet_of[it // 4] for it in seams]
    changes = _robust_least_squares(jacobian, met.widths, sheets, drift / _PRIORS)
    return np.asarray(_PRIORS * changes)


def light_terms(sides: Points) -> Floats:
    """Return the terms of the light's model at each point: a level, two slopes and a vignette."""
    terms = [np.ones(sides.shape), sides.real, sides.imag, abs(sides) ** 2]
    return np.asarray(np.stack(terms, -1) * _LIGHT_PRIORS)


def lights(
    sides: Points, colours: Floats, sheet_of: Indices, seams: Seams, met: Contacts
) -> Floats:
    """Fit each sheet's light to the steps of colour across these seams.

    The result is [sheet, term, channel]: the coefficients of `light_terms` in the light's
    logarithm.
    """
    terms = light_terms(sides).reshape(-1, sides.shape[2], len(_LIGHT_PRIORS))
    logs = np.log(colours + BLACK).reshape(len(terms), -1, 3)
    one, other = np.s_[seams[0], 1:-1], np.s_[seams[1][:, None], met.facing]
    jacobian, steps = np.concatenate([terms[one], -terms[other]], 2), logs[one] - logs[other]
    sheets = [sheet_of[it // 4] for it in seams]
    none = np.zeros((sheet_of.max() + 1, terms.shape[2]))
    channels = [_robust_least_squares(jacobian, steps[..., n], sheets, none) for n in range(3)]
    return np.stack(channels, -1)


def _robust_least_squares(
    jacobian: Floats, errors: Floats, sheets: list[Indices], drift: Floats
) -> Floats:
    """Solve for each sheet's parameters by weighted least squares, with a Gaussian prior.

    Each seam's `errors` depend on the parameters of its two `sheets`. A seam with large errors may
    be false, and counts less. The result is [sheet, number], in units of the priors.
    """
    squares = np.square(errors).mean(1)
    weights = 1 / (squares + np.median(squares) + 1e-9) * 2 / _POINTS_PER_FACT
    count = drift.shape[1]
    places = np.hstack([count * it[:, None] + np.arange(count) for it in sheets])
    hessian, pulls = np.eye(drift.size), -drift.ravel()
    weighted = jacobian.swapaxes(1, 2) * weights[:, None, None]
    np.add.at(hessian, (places[:, :, None], places[:, None]), weighted @ jacobian)
    np.add.at(pulls, places, (weighted @ errors[..., None])[..., 0])
    return np.linalg.solve(hessian, pulls).reshape(drift.shape)
