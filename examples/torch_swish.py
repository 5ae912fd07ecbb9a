"""An activation function for PyTorch, with a kernel each way. It needs PyTorch on CUDA."""

from typing import Any

import torch

import gpuarray as ga

program = ga.Program("""
#include "cluda.h"
KERNEL void swish(ga_size n, GLOBAL_MEM const float *x, GLOBAL_MEM float *y) {
  const ga_size i = ga_global_id(0);
  if (i < n) y[i] = x[i] / (1 + exp(-x[i]));
}

KERNEL void swish_gradient(ga_size n, GLOBAL_MEM const float *x, GLOBAL_MEM const float *dy,
                           GLOBAL_MEM float *dx) {
  const ga_size i = ga_global_id(0);
  if (i >= n) return;
  const float sigmoid = 1 / (1 + exp(-x[i]));
  dx[i] = dy[i] * sigmoid * (1 + x[i] * (1 - sigmoid));
}
""")
swish, swish_gradient = program["swish"], program["swish_gradient"]


class Swish(torch.autograd.Function):
    """The kernels use the tensors' own memory, in the order of PyTorch's current stream."""

    @staticmethod
    def forward(context: Any, x: torch.Tensor) -> torch.Tensor:
        x = x.detach().contiguous()
        y = torch.empty_like(x)
        swish(x.numel(), x, y, n=x.numel())
        context.save_for_backward(x)
        return y

    @staticmethod
    def backward(context: Any, dy: torch.Tensor) -> torch.Tensor:
        (x,) = context.saved_tensors
        dx = torch.empty_like(x)
        swish_gradient(x.numel(), x, dy.contiguous(), dx, n=x.numel())
        return dx


x = torch.randn(1000, 1000, device="cuda", requires_grad=True)
ours, theirs = Swish.apply(x), torch.nn.functional.silu(x)
torch.testing.assert_close(ours, theirs)
torch.testing.assert_close(torch.autograd.grad(ours.sum(), x), torch.autograd.grad(theirs.sum(), x))
print("The values and gradients are those of torch.nn.functional.silu.")
