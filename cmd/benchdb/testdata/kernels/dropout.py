"""A problem in KernelBench's form that draws random numbers, and has a tensor that is no weight."""

import torch

features = 64


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.mixing = torch.randn(features, features)

    def forward(self, x):
        return torch.nn.functional.dropout(x @ self.mixing)


def get_inputs():
    return [torch.rand(8, features)]
