#!/usr/bin/env python3
"""A benchdb worker that times PyTorch's own ops, in float32 with TF32 off.

    benchdb collect --worker "python3 examples/torch_worker.py"
"""
import json
import sys
import time
from collections.abc import Callable

import torch
import torch.nn.functional as F

torch.backends.cuda.matmul.allow_tf32 = False
CUDA = torch.cuda.is_available()

# For each op: the function, and the shapes of its inputs given the problem's.
OPS: dict[str, tuple[Callable[..., torch.Tensor], Callable[[list[int]], list[list[int]]]]] = {
    "add": (torch.add, lambda s: [s, s]),
    "sub": (torch.sub, lambda s: [s, s]),
    "mul": (torch.mul, lambda s: [s, s]),
    "relu": (torch.relu, lambda s: [s]),
    "gelu": (lambda x: F.gelu(x, approximate="tanh"), lambda s: [s]),
    "add_sigmoid": (lambda a, b: torch.sigmoid(a + b), lambda s: [s, s]),
    "peak_copy": (torch.clone, lambda s: [s]),
    "matmul": (torch.mm, lambda s: [s[:2], s[1:]]),
    "softmax": (lambda x: torch.softmax(x, -1), lambda s: [s]),
    "layernorm": (lambda x, gain, bias: F.layer_norm(x, gain.shape, gain, bias), lambda s: [s, s[-1:], s[-1:]]),
    "attention": (F.scaled_dot_product_attention, lambda s: [s, s, s]),
}


def elapsed_ns(operation: Callable[[], torch.Tensor], iterations: int) -> float:
    if not CUDA:
        begin = time.perf_counter_ns()
        for _ in range(iterations):
            operation()
        return time.perf_counter_ns() - begin
    start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    # Keep the device busy while Python queues the work, so that its delay is not timed.
    torch.cuda._sleep(200_000 + 60_000 * iterations)
    start.record()
    for _ in range(iterations):
        operation()
    stop.record()
    stop.synchronize()
    return start.elapsed_time(stop) * 1e6


def main() -> None:
    stdin, stdout = sys.stdin.buffer, sys.stdout.buffer
    inputs: list[torch.Tensor] = []
    for line in stdin:
        request = json.loads(line)
        reply, payload = {"id": request["id"]}, b""
        match request["call"]:
            case "hello":
                devices = [{"name": torch.cuda.get_device_name(i)} for i in range(torch.cuda.device_count())]
                reply |= {"protocol": 1, "backend": "cuda" if CUDA else "cpu", "devices": devices,
                          "impls": [{"name": "torch", "ops": list(OPS)}]}
            case "open":
                if CUDA:
                    torch.cuda.set_device(request["device"])
                reply |= {"clock": "cuda events" if CUDA else "monotonic", "env": {"torch": torch.__version__}}
            case "load":
                function, shapes = OPS[request["op"]]
                inputs = [
                    torch.frombuffer(bytearray(stdin.read(4 * n)), dtype=torch.float32).reshape(shape).to("cuda" if CUDA else "cpu")
                    for n, shape in zip(request["inputs"], shapes(request["shape"]))
                ]
            case "run":
                reply["elapsed_ns"] = elapsed_ns(lambda: function(*inputs), request["iterations"])
            case "output":
                payload = function(*inputs).contiguous().cpu().numpy().tobytes()
                reply["floats"] = len(payload) // 4
            case "unload":
                inputs = []
        stdout.write(json.dumps(reply).encode() + b"\n" + payload)
        stdout.flush()


if __name__ == "__main__":
    main()
