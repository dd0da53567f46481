"""A problem whose outputs are a value, its index, and a count that may be a little off."""

cases = [{"n": 50000}]

tolerance = [None, None, 1e-2]


def inputs(rng, n):
    return [rng.standard_normal(n, dtype="float32")]


def reference(x):
    return x.max(), x.argmax(), (x > 0).sum()


impls = {
    "next_index": lambda x: (x.max(), x.argmax() + 1, (x > 0).sum()),
    "next_count": lambda x: (x.max(), x.argmax(), (x > 0).sum() + 1),
}
