"""A problem in PyTorch with two outputs, an index tensor and a plain number."""

import torch

cases = [{"rows": 8, "cols": 100}]


def inputs(rng, rows, cols):
    return [torch.randn(rows, cols), torch.randint(rows, (rows,)), 0.5]


def reference(x, order, scale):
    chosen = x[order] * scale
    return chosen.sigmoid(), chosen.amax(-1)


impls = {"compiled": torch.compile(reference)}
