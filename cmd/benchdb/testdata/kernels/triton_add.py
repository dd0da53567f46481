"""The built-in op add in Triton. With no GPU, TRITON_INTERPRET=1 runs it."""

import torch
import triton
import triton.language as tl


@triton.jit
def add_kernel(a, b, out, n, block: tl.constexpr):
    at = tl.program_id(0) * block + tl.arange(0, block)
    inside = at < n
    tl.store(out + at, tl.load(a + at, mask=inside) + tl.load(b + at, mask=inside), mask=inside)


def add(a, b, block):
    out = torch.empty_like(a)
    add_kernel[(triton.cdiv(a.numel(), block),)](a, b, out, a.numel(), block)
    return out


tune = {"add": {"block": [64, 1024]}}
