"""A problem of your own: benchdb collect --problem examples/rmsnorm.py"""

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]

EPSILON = 1e-6

cases = [{"rows": 32, "cols": 4096}, {"rows": 512, "cols": 4096}]


def inputs(rng: np.random.Generator, rows: int, cols: int) -> list[Matrix]:
    return [rng.standard_normal((rows, cols), dtype=np.float32)]


def flops(rows: int, cols: int) -> int:
    return 3 * rows * cols


def reference(x: Matrix) -> Matrix:
    scale: Matrix = np.sqrt((x * x).mean(-1, keepdims=True) + EPSILON)
    return x / scale


def blocked(x: Matrix, block: int) -> Matrix:
    """Take a few rows at a time, so that they are still in the cache for the second pass."""
    out = np.empty_like(x)
    sum_type = np.promote_types(x.dtype, np.float32)  # a half type would overflow
    for start in range(0, len(x), block):
        rows = x[start : start + block]
        mean_square = np.einsum("ij,ij->i", rows, rows, dtype=sum_type) / x.shape[1]
        np.multiply(rows, 1 / np.sqrt(mean_square + EPSILON)[:, None], out=out[start : start + block])
    return out


impls = {"blocked": blocked}
tune = {"blocked": {"block": [1, 8, 32, 128]}}
