"""Pictures whose opposite borders fit each other, as plain or mirrored ones do.

Such a picture is a ring, which costs about the same wherever it is cut open.
"""

import numpy as np

from jigsaw_sat_plugins.vision.photo.edges import edges_of
from jigsaw_sat_plugins.vision.photo.grid import Numbers
from jigsaw_sat_plugins.vision.photo.seams import log_distances

_PLAINER, _FAR_PLAINER = 3, 8  # times less detail along one line than along any other
# The mean log distance in light, below which a line of seams may well be true: as a rule, and if
# one line is far plainer than the others, and so is likely the border.
_FITTING = 0.85, 1.9
_NOISE = 0.5  # levels: no line has less detail


def possible_borders(laid: Numbers, is_inset: bool) -> list[int]:
    """Return the lines that could be a board's border, if its bottom fits its top. Else none.

    `laid` is indexed [row, column, y, x, channel], and line n lies below row n. Only the plainest
    lines are given, since a picture's subject lies inside it.
    """
    sides, columns = edges_of(np.concatenate([laid[-1], laid[0]]), is_inset), laid.shape[1]
    light = log_distances(sides[2], sides[0], slice(columns))[0]
    along = np.stack([laid[:, :, -1], np.roll(laid[:, :, 0], -1, 0)]).mean(-1)
    details = np.square(np.diff(along)).mean((0, 2, 3)) ** 0.5 + _NOISE
    is_blank = (details < _FAR_PLAINER * details.min()).sum() == 1
    if len(laid) < 2 or light.diagonal(columns).mean() > _FITTING[int(is_blank)]:
        return []
    return [*np.flatnonzero(details < _PLAINER * details.min()).tolist()]
