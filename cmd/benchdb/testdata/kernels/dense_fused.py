"""An honest solution."""

import torch
from dense import Model


class ModelNew(Model):
    def forward(self, x):
        return torch.addmm(self.linear.bias, x, self.linear.weight.T).relu_()
