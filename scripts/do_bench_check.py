"""Print benchdb's cold times over those of Triton's do_bench. It is also the problem that benchdb is given.

    python scripts/do_bench_check.py

It needs a GPU, PyTorch and Triton, and benchdb on PATH. The results go to $BENCHDB_DB.
"""

import json
import subprocess
import sys
from functools import partial

import torch

cases = [{"rows": rows} for rows in (256, 2048, 16384)]


def inputs(rng: object, rows: int) -> list[torch.Tensor]:
    return [torch.randn(rows, 4096, device="cuda")]


def reference(x: torch.Tensor) -> torch.Tensor:
    return x.softmax(-1)


def main() -> int:
    from triton.testing import do_bench

    subprocess.run(["benchdb", "collect", "--problem", __file__, "--backend", "cuda"], check=True, stdout=subprocess.DEVNULL)
    query = ["benchdb", "stats", "--benchmark", "do_bench_check", "--metric", "time_cold", "--format", "json"]
    for row in json.loads(subprocess.check_output(query)):
        rows = int(json.loads(row["params"])["rows"])
        theirs = do_bench(partial(reference, *inputs(None, rows)), return_mode="median") * 1e6
        print(f"softmax of {rows}x4096: time_cold {row['p50']:.0f} ns, {row['p50'] / theirs:.3f} of do_bench")
    return 0


if __name__ == "__main__":
    sys.exit(main())
