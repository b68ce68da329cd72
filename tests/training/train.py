"""Train the network that finds the pieces, on drawn scenes alone, and write it as ONNX.

usage: python -m tests.training.train OUTPUT.onnx [STEPS [SEED]]
"""

import copy
import sys
import time
from itertools import pairwise

import cv2
import numpy as np
import torch
from torch import nn
from torch.nn import functional

from jigsaw_sat_plugins.vision.scan.detection.network import ground_of, inputs_of
from tests.training.scenes import SIZE, scene

STEPS = 18_000
_CHANNELS = (16, 32, 48, 64, 96)  # at a half of the picture's size, a quarter, and so on
_CROP, _BATCH = 128, 14
_POOL = 400  # scenes to crop from. Each step replaces the oldest
_EDGE_WEIGHT = 4


class Layer(nn.Module):
    """A convolution whose weights are kept as a matrix, as the optimiser Muon needs them."""

    def __init__(self, before, after, side=3, stride=1):
        super().__init__()
        self.shape, self.stride = (after, side, side, before), stride
        self.matrix = nn.Parameter(torch.randn(after, before * side**2) / (before * side**2) ** 0.5)
        self.norm = nn.BatchNorm2d(after, momentum=0.03)

    def forward(self, x):
        weights = self.matrix.view(self.shape).permute(0, 3, 1, 2)
        x = functional.conv2d(x, weights, None, self.stride, (self.shape[1] - 1) // 2)
        return self.norm(x).relu_()


class UNet(nn.Module):
    """A U-Net from `inputs_of` a picture to each pixel's logits of the mask and of the core."""

    def __init__(self):
        super().__init__()
        pairs = list(pairwise(_CHANNELS))
        self.first = nn.Sequential(Layer(6, _CHANNELS[0], 4, 2), Layer(*_CHANNELS[:1] * 2))
        self.down = nn.ModuleList(nn.Sequential(Layer(a, b, 3, 2), Layer(b, b)) for a, b in pairs)
        self.narrow = nn.ModuleList(Layer(b, a, 1) for a, b in pairs)
        self.up = nn.ModuleList(
            nn.Sequential(*(Layer(a, a) for _ in range(2 if a in (32, 48) else 1)))
            for a, _ in pairs
        )
        self.last = nn.ConvTranspose2d(_CHANNELS[0], 2, 4, 2, 1)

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


def example(seed):
    """Return a drawn scene as [row, column, channel]: six inputs, two targets and a loss weight."""
    drawn = scene(seed)
    is_near_edge = cv2.morphologyEx(drawn.mask, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))
    # The join of two pieces that touch is rare and small, and matters much.
    is_join = cv2.erode(drawn.mask - drawn.core, np.ones((5, 5), np.uint8)) > 0.5
    weight = 1 + _EDGE_WEIGHT * (is_near_edge + 2 * cv2.dilate(is_join * np.float32(1), None))
    return np.dstack(
        [*inputs_of(drawn.pixels, ground_of(drawn.pixels)), drawn.mask, drawn.core, weight]
    )


def crop(rng, pool):
    """Return a random square of a random example in the pool, randomly flipped and turned."""
    top, left = rng.integers(0, SIZE - _CROP + 1, 2)
    part = pool[rng.integers(len(pool))][top : top + _CROP, left : left + _CROP]
    return np.rot90(part[:: rng.choice([1, -1])], rng.integers(4))


def export(network, path):
    """Write the network to `path` as ONNX, for pictures of any size."""
    torch.onnx.export(
        copy.deepcopy(network).eval(),
        (torch.zeros(1, 6, _CROP, _CROP),),
        path,
        input_names=["inputs"],
        output_names=["odds"],  # the logits, by their name in pieces.onnx
        dynamic_axes={name: {2: "rows", 3: "columns"} for name in ("inputs", "odds")},
        opset_version=13,
        dynamo=False,
    )


def train(path, steps=STEPS, seed=1):
    """Train a new network, and export it to `path` every 500 steps and at the end."""
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(1)
    rng, network, pool = np.random.default_rng(seed), UNet(), []
    matrices = [it for it in network.parameters() if it.ndim == 2]
    others = [it for it in network.parameters() if it.ndim != 2]
    optimisers = [
        Muon(matrices, {"lr": 0.004}),
        torch.optim.AdamW(others, 0.004, weight_decay=0),
    ]
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(it, lambda n: min((n + 1) / 50, 1.01 - n / steps))
        for it in optimisers
    ]
    losses, began = [], time.monotonic()
    for step in range(1, steps + 1):
        pool = [*pool[-_POOL:], example([seed, step])]
        batch = np.stack([crop(rng, pool) for _ in range(_BATCH)]).astype(np.float32, copy=False)
        inputs, targets, weights = torch.from_numpy(batch).permute(0, 3, 1, 2).split([6, 2, 1], 1)
        logits = network(inputs.contiguous(memory_format=torch.channels_last))
        loss = functional.binary_cross_entropy_with_logits(logits, targets, weights)
        network.zero_grad()
        loss.backward()
        for stepper in (*optimisers, *schedules):
            stepper.step()
        losses.append(loss.item())
        if step % 500 == 0 or step == steps:
            minutes = (time.monotonic() - began) / 60
            print(f"step {step}: loss {np.mean(losses[-500:]):.4f}, {minutes:.1f} min", flush=True)
            export(network, path)


if __name__ == "__main__":
    train(sys.argv[1], *map(int, sys.argv[2:]))
