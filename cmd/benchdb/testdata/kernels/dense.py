"""A problem in KernelBench's form, with weights, and a size that is derived from another."""

import torch

batch_size = 32
features = 4096
hidden = features // 2


class Model(torch.nn.Module):
    def __init__(self, features, hidden):
        super().__init__()
        self.linear = torch.nn.Linear(features, hidden)

    def forward(self, x):
        return torch.relu(self.linear(x))


def get_inputs():
    return [torch.rand(batch_size, features)]


def get_init_inputs():
    return [features, hidden]
