"""Train one of the two networks that find the pieces, on drawn scenes alone, and write it as ONNX.

usage: python -m tests.training.train pieces|laid [STEPS [SEED]]

Training goes on from the network's file if that exists, and else `laid` starts from `pieces`.
"""

import copy
import sys
import time
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import onnx
import torch
from torch import nn
from torch.nn import functional

from jigsaw_sat_plugins.vision.scan import detection
from jigsaw_sat_plugins.vision.scan.detection.network import ground_of, inputs_of
from tests.training.scenes import SIZE, scene


class Recipe(NamedTuple):
    """What differs between the two networks."""

    knows_laid: bool
    inputs: int
    outputs: int
    crop: int  # pixels
    batch: int
    steps: int


RECIPES = {
    "pieces": Recipe(False, 6, 2, 128, 14, 18_000),
    "laid": Recipe(True, 7, 4, 160, 9, 48_000),
}
_CHANNELS = (16, 32, 48, 64, 96)  # at a half of the picture's size, a quarter, and so on
_POOL = 400  # scenes to crop from. Each step replaces the oldest
_EDGE_WEIGHT = 4
_LAID_SHARE = 0.4  # of the scenes have a large laid part. In half of those the ground is known
# The heat maps of the corners and of the centres: a peak's sigma in widths, and the loss's weight.
_SIGMAS, _PEAK_WEIGHTS = (0.04, 0.12), (4, 1.5)
_GROUND_LIKE, _DOUBTFUL_SHARE = 14, 0.2  # RGB levels from the ground, and the weight of such pixels
_RATE = 0.003


class Layer(nn.Module):
    """A convolution whose weights are kept as a matrix, as the optimiser Muon needs them."""

    def __init__(self, before, after, side=3, stride=1):
        super().__init__()
        self.shape, self.stride = (after, side, side, before), stride
        self.matrix = nn.Parameter(torch.randn(after, before * side**2) / (before * side**2) ** 0.5)
        self.norm = nn.BatchNorm2d(after, momentum=0.03)

    def weights(self):
        return self.matrix.view(self.shape).permute(0, 3, 1, 2)

    def forward(self, x):
        x = functional.conv2d(x, self.weights(), None, self.stride, (self.shape[1] - 1) // 2)
        return self.norm(x).relu_()


class UNet(nn.Module):
    """A U-Net from `inputs_of` a picture to the logits that `detection/network.py` describes."""

    def __init__(self, recipe):
        super().__init__()
        pairs = list(pairwise(_CHANNELS))
        self.first = nn.Sequential(
            Layer(recipe.inputs, _CHANNELS[0], 4, 2), Layer(*_CHANNELS[:1] * 2)
        )
        self.down = nn.ModuleList(nn.Sequential(Layer(a, b, 3, 2), Layer(b, b)) for a, b in pairs)
        self.narrow = nn.ModuleList(Layer(b, a, 1) for a, b in pairs)
        self.up = nn.ModuleList(
            nn.Sequential(*(Layer(a, a) for _ in range(2 if a in (32, 48) else 1)))
            for a, _ in pairs
        )
        self.last = nn.ConvTranspose2d(_CHANNELS[0], recipe.outputs, 4, 2, 1)
        nn.init.constant_(self.last.bias, -4)  # most pixels of a heat map are near 0

    def forward(self, x):
        levels = [self.first(x)]
        for down in self.down:
            levels.append(down(levels[-1]))
        x = levels.pop()
        for narrow, up in zip(self.narrow[::-1], self.up[::-1], strict=True):
            x = up(levels.pop() + functional.interpolate(narrow(x), scale_factor=2.0))
        return self.last(x)


class Muon(torch.optim.Optimizer):
    """The optimiser Muon (Jordan et al.): momentum, with each matrix's step made orthogonal.

    It learns faster. PyTorch's own works in bfloat16, which takes longer than the network on most
    processors.
    """

    @torch.no_grad()
    def step(self):
        [group] = self.param_groups
        for matrix in group["params"]:
            speed = self.state[matrix].setdefault("speed", torch.zeros_like(matrix))
            move = matrix.grad.lerp(speed.lerp_(matrix.grad, 0.05), 0.95)
            move /= move.norm() + 1e-7
            for _ in range(5):
                square = move @ move.T
                move = 3.4445 * move + (2.0315 * square @ square - 4.775 * square) @ move
            matrix -= group["lr"] * (0.2 * matrix.shape[1] ** 0.5 * move + 0.03 * matrix)


def example(recipe, seed):
    """Return a drawn scene as [row, column, channel]: the inputs, the targets and their weights."""
    rng = np.random.default_rng([*seed, 1])
    has_laid_part = recipe.knows_laid and rng.random() < _LAID_SHARE
    drawn = scene(seed, has_laid_part, recipe.knows_laid)
    if is_known := recipe.knows_laid and rng.random() < (0.5 if has_laid_part else 0.25):
        # It is measured elsewhere in the picture, in other light.
        colour = drawn.ground * np.exp(rng.normal(0, 0.1) + rng.normal(0, 0.02, 3))
        ground = np.full_like(drawn.pixels, colour.clip(0, 255))
    else:
        ground = ground_of(drawn.pixels)
    is_near_edge = cv2.morphologyEx(drawn.mask, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))
    # The join of two pieces that touch is rare and small, and matters much.
    is_join = cv2.erode(drawn.mask - drawn.core, np.ones((5, 5), np.uint8)) > 0.5
    weight = 1 + _EDGE_WEIGHT * (is_near_edge + 2 * cv2.dilate(is_join * np.float32(1), None))
    peaks = [
        heat_map(points.ravel(), max(1.5, sigma * drawn.width))
        for points, sigma in zip((drawn.corners, drawn.corners.mean(1)), _SIGMAS, strict=True)
    ]
    # Far inside a laid part, what looks like the ground counts little, or ground would seem laid.
    depth = cv2.distanceTransform(np.uint8(drawn.mask > 0.5), cv2.DIST_L2, 3) / drawn.width
    gaps = cv2.blur(cv2.absdiff(drawn.pixels, ground).max(2), (9, 9))
    share = np.where((depth > 0.6) & (gaps < _GROUND_LIKE), _DOUBTFUL_SHARE, 1)
    weights = [share * it for it in (weight, weight, *_PEAK_WEIGHTS)]
    inputs = inputs_of(drawn.pixels, ground, [is_known])[: recipe.inputs]
    targets = [drawn.mask, drawn.core, *peaks][: recipe.outputs]
    return np.dstack([*inputs, *targets, *weights[: recipe.outputs]]).astype(np.float32)


def heat_map(points, sigma):
    """Return a picture with a Gaussian peak of height 1 at each point."""
    heat, reach = np.zeros((SIZE, SIZE), np.float32), 3.5 * sigma
    for point in points:
        x, y = (
            np.arange(*np.clip([int(it - reach), int(it + reach) + 1], 0, SIZE))
            for it in (point.real, point.imag)
        )
        peak = np.exp(-((x - point.real) ** 2 + (y[:, None] - point.imag) ** 2) / (2 * sigma**2))
        heat[np.ix_(y, x)] = np.maximum(heat[np.ix_(y, x)], peak)
    return heat


def crop(rng, pool, side):
    """Return a random square of a random example in the pool, randomly flipped and turned."""
    top, left = rng.integers(0, SIZE - side + 1, 2)
    part = pool[rng.integers(len(pool))][top : top + side, left : left + side]
    return np.rot90(part[:: rng.choice([1, -1])], rng.integers(4))


def batch_of(recipe, rng, pool):
    """Return the inputs, the targets and the weights of a batch of random crops, as tensors."""
    crops = np.stack([crop(rng, pool, recipe.crop) for _ in range(recipe.batch)])
    batch = torch.from_numpy(crops).permute(0, 3, 1, 2)
    inputs, targets, weights = batch.split([recipe.inputs, recipe.outputs, recipe.outputs], 1)
    return inputs.contiguous(memory_format=torch.channels_last), targets, weights


@torch.no_grad()
def load(network, path):
    """Give the network the weights that `export` wrote to `path`. Added channels keep their own."""
    graph, own = onnx.load(path).graph, network.state_dict()
    saved = {it.name: torch.tensor(onnx.numpy_helper.to_array(it)) for it in graph.initializer}
    for convolution, norm in pairwise(graph.node):
        if norm.op_type == "BatchNormalization":  # a convolution's weights have lost their name
            layer = network.get_submodule(norm.input[1].removesuffix(".norm.weight"))
            own[convolution.input[1]] = layer.weights()
    for name in saved.keys() & own.keys():
        own[name][tuple(map(slice, saved[name].shape))] = saved[name]


def export(recipe, network, path):
    """Write the network to `path` as ONNX, for pictures of any size."""
    torch.onnx.export(
        copy.deepcopy(network).eval(),
        (torch.zeros(1, recipe.inputs, recipe.crop, recipe.crop),),
        path,
        input_names=["inputs"],
        output_names=["logits"],
        dynamic_axes={name: {2: "rows", 3: "columns"} for name in ("inputs", "logits")},
        opset_version=13,
        dynamo=False,
    )


def train(name, steps=None, seed=1):
    """Train the network of that name, and write its file every 500 steps and at the end."""
    recipe, path = RECIPES[name], Path(detection.__file__).with_name(f"{name}.onnx")
    steps = steps or recipe.steps
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(1)
    rng, network = np.random.default_rng(seed), UNet(recipe)
    pool = [example(recipe, [seed, 0, number]) for number in range(_POOL // 4)]
    if start := next(filter(Path.exists, (path, path.with_stem("pieces"))), None):
        load(network, start)
    matrices = [it for it in network.parameters() if it.ndim == 2]
    others = [it for it in network.parameters() if it.ndim != 2]
    optimisers = [
        Muon(matrices, {"lr": _RATE}),
        torch.optim.AdamW(others, _RATE, weight_decay=0),
    ]
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(it, lambda n: min((n + 1) / 200, 1.01 - n / steps))
        for it in optimisers
    ]
    losses, began = [], time.monotonic()
    for step in range(1, steps + 1):
        pool = [*pool[-_POOL:], example(recipe, [seed, step])]
        inputs, targets, weights = batch_of(recipe, rng, pool)
        with torch.autocast("cpu", enabled=torch.cpu._is_avx512_bf16_supported()):
            logits = network(inputs)
        loss = functional.binary_cross_entropy_with_logits(logits.float(), targets, weights)
        network.zero_grad()
        loss.backward()
        for stepper in (*optimisers, *schedules):
            stepper.step()
        losses.append(loss.item())
        if step % 500 == 0 or step == steps:
            minutes = (time.monotonic() - began) / 60
            print(f"step {step}: loss {np.mean(losses[-500:]):.4f}, {minutes:.1f} min", flush=True)
            export(recipe, network, path)


if __name__ == "__main__":
    train(sys.argv[1], *map(int, sys.argv[2:]))
