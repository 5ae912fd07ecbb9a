"""A PyTorch custom operator with a gradient, from a kernel each way. It needs PyTorch on CUDA."""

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
forward_kernel, gradient_kernel = program["swish"], program["swish_gradient"]


# The kernels use the tensors' own memory, on PyTorch's current stream.
@torch.library.custom_op("example::swish", mutates_args=(), device_types="cuda")
def swish(x: torch.Tensor) -> torch.Tensor:
    y = x.new_empty(x.shape)
    forward_kernel(x.numel(), x.contiguous(), y, n=x.numel())
    return y


@torch.library.custom_op("example::swish_gradient", mutates_args=(), device_types="cuda")
def swish_gradient(x: torch.Tensor, dy: torch.Tensor) -> torch.Tensor:
    dx = x.new_empty(x.shape)
    gradient_kernel(x.numel(), x.contiguous(), dy.contiguous(), dx, n=x.numel())
    return dx


def keep_input(ctx: Any, inputs: tuple[torch.Tensor], output: torch.Tensor) -> None:
    ctx.save_for_backward(*inputs)


swish.register_autograd(
    lambda ctx, dy: swish_gradient(*ctx.saved_tensors, dy), setup_context=keep_input
)
# torch.compile asks for the results' shapes with tensors that have no memory.
swish.register_fake(lambda x: x.new_empty(x.shape))
swish_gradient.register_fake(lambda x, dy: x.new_empty(x.shape))

x = torch.randn(1000, 1000, device="cuda", requires_grad=True)
torch.library.opcheck(swish, (x,))
ours, theirs = swish(x), torch.nn.functional.silu(x)
torch.testing.assert_close(ours, theirs)
torch.testing.assert_close(torch.autograd.grad(ours.sum(), x), torch.autograd.grad(theirs.sum(), x))

graph, inputs = torch.cuda.CUDAGraph(), torch.zeros(1000, 1000, device="cuda")
with torch.cuda.graph(graph):
    replayed = swish(inputs)
inputs.copy_(x.detach())
graph.replay()
torch.testing.assert_close(replayed, theirs)
print("The values and gradients are those of torch.nn.functional.silu.")
