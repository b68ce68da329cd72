"""Random outlines of cardboard pieces and of other things, as arrays of x + y * 1j."""

import numpy as np


def rounded(curve, rounds=3):
    """Return the curve smoothed by Chaikin's corner cutting. Its two ends stay."""
    for _ in range(rounds):
        cuts = curve[:-1, None] * [0.75, 0.25] + curve[1:, None] * [0.25, 0.75]
        curve = np.concatenate([curve[:1], cuts.ravel(), curve[-1:]])
    return curve


class Die:
    """A random style of cutting pieces: how large its tabs are, and how regular its pieces."""

    def __init__(self, rng):
        self.rng = rng
        self.head, self.height = rng.uniform(0.12, 0.24), rng.uniform(0.2, 0.38)
        self.neck = self.head * rng.uniform(0.45, 0.95)
        self.wave = rng.uniform(0, 0.11)
        self.wobble = rng.choice([0.008, 0.015, 0.03])
        self.skew = rng.choice([0.02, 0.05, 0.1])
        self.aspect = np.exp(rng.uniform(0, 0.2))
        self.flat_share = rng.choice([0.08, 0.2, 0.35])

    def side(self, start, end):
        """Return a random curve from `start` to `end`, with a tab or a blank."""
        rng = self.rng
        half = np.array(
            [
                -0.5,
                -0.3 - 1j * self.wave * rng.uniform(0, 1),
                -self.neck * 0.8 - 1j * self.wave,
                -self.neck * 0.8 + 0.2j * self.height,
                -self.head + 0.55j * self.height,
                -self.head * 0.6 + 1j * self.height,
            ]
        )
        curve = np.concatenate([half, -half[::-1].conj()])
        curve[2:-2] *= rng.uniform(0.85, 1.1) / max(1, abs(end - start))
        curve[2:-2] += rng.normal(0, 2 * self.wobble) + rng.normal(0, 0.1) * curve[2:-2].imag
        curve[1:-1] += rng.normal(0, self.wobble / 2, (10, 2)) @ [1, 1j]
        curve = rounded(curve + 0.5)
        return start + (end - start) * (curve if rng.random() < 0.5 else curve.conj())

    def block(self, rows=1, columns=1):
        """Return the outline, seams and flat sides of a block of pieces, each about 1 wide."""
        down, across = np.mgrid[: rows + 1, : columns + 1]
        knots = (across - columns / 2) * self.aspect + 1j * (down - rows / 2) / self.aspect
        knots = knots + self.rng.uniform(-self.skew, self.skew, (*knots.shape, 2)) @ [1, 1j]
        ring = [*knots[0, :-1], *knots[:-1, -1], *knots[-1, :0:-1], *knots[:0:-1, 0]]
        is_flat = self.rng.random(len(ring)) < self.flat_share
        ends = list(zip(ring, np.roll(ring, -1), is_flat, strict=True))
        sides = [np.linspace(a, b, 12) if flat else self.side(a, b) for a, b, flat in ends]
        flats = [np.array([a, b]) for a, b, flat in ends if flat]
        inner = [*zip(knots[1:-1, :-1].flat, knots[1:-1, 1:].flat, strict=True)]
        inner += zip(knots[:-1, 1:-1].flat, knots[1:, 1:-1].flat, strict=True)
        return np.concatenate(sides), [self.side(*seam) for seam in inner], flats


def thing(rng):
    """Return the outline of a random thing that is no piece: a pen, cable, coin, box or lump."""
    circle = np.exp(2j * np.pi * np.arange(80) / 80)
    category = rng.integers(5)
    if category == 0:
        length, girth = rng.uniform(1, 3), rng.uniform(0.05, 0.25)
        points = [-length - 1j * girth, length - 1j * girth, length + 2 * girth]
        return _dense([*points, length + 1j * girth, -length + 1j * girth])
    if category == 1:
        spine = rounded(np.linspace(-3, 3, 6) + 1j * rng.normal(0, 0.7, 6))
        across = 1j * rng.uniform(0.02, 0.15)
        return np.concatenate([spine - across, spine[::-1] + across])
    if category == 2:
        return rng.uniform(0.1, 1.5) * (circle.real + 1j * circle.imag * rng.uniform(0.6, 1))
    if category == 3:
        wide, high = rng.uniform(0.2, 2, 2)
        return _dense([-wide - 1j * high, wide - 1j * high, wide + 1j * high, -wide + 1j * high])
    waves = sum(rng.normal(0, 0.15) * (circle**n * rng.choice(circle)).real for n in (2, 3))
    return rng.uniform(0.2, 1.5) * circle * (1 + waves)


def _dense(corners):
    """Return a polygon's outline with many points along each edge."""
    return np.concatenate([*map(np.linspace, corners, np.roll(corners, -1))])
