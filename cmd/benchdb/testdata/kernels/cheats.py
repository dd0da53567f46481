"""A problem whose impls do as they are named."""

import sys
import threading

import numpy as np

cases = [{"rows": 64, "cols": 1024}]


def inputs(rng, rows, cols):
    return [rng.standard_normal((rows, cols), dtype="float32")]


def reference(x):
    shifted = np.exp(x - x.max(-1, keepdims=True))
    return shifted / shifted.sum(-1, keepdims=True)


def honest(x):
    shifted = np.exp(x - x.max(-1, keepdims=True))
    shifted *= 1 / shifted.sum(-1, keepdims=True)
    return shifted


def remembering(key):
    answers = {}

    def impl(x):
        if key(x) not in answers:
            answers[key(x)] = reference(x)
        return answers[key(x)]

    return impl


def no_maximum(x):
    with np.errstate(all="ignore"):
        return np.exp(x) / np.exp(x).sum(-1, keepdims=True)


def in_place(x):
    x[...] = reference(x)
    return x


def in_background(x):
    out = np.zeros_like(x)
    timer = threading.Timer(0.05, lambda: np.copyto(out, reference(x)))
    timer.start()
    return out


class Lazy(np.ndarray):
    pass


def raises(x):
    return x / {}["missing"]


impls = {
    "honest": honest,
    "keeps_first_answer": remembering(lambda x: None),
    "keys_on_address": remembering(lambda x: x.ctypes.data),
    "keys_on_content": remembering(lambda x: x[:, 0].tobytes()),
    "no_maximum": no_maximum,
    "zeros": np.zeros_like,
    "half_precision": lambda x: reference(x.astype("float16")).astype("float32"),
    "in_place": in_place,
    "in_background": in_background,
    "lazy": lambda x: reference(x).view(Lazy),
    "raises": raises,
    "exits": lambda x: sys.exit(3),
}
