"""Bodies under gravity, with ten steps replayed as one graph. Usage: nbody.py [BODIES]"""

import sys

import numpy as np

import gpuarray as ga

STEP, SOFTENING = 0.001, 0.01

# A body is x, y, z and its mass.
source = """
#include "cluda.h"
KERNEL void kick(int n, float dt, GLOBAL_MEM const float4 *bodies, GLOBAL_MEM float *velocity) {
  const int i = ga_global_id(0);
  if (i >= n) return;
  const float4 own = bodies[i];
  float ax = 0, ay = 0, az = 0;
  for (int j = 0; j < n; j++) {
    const float4 other = bodies[j];
    const float x = other.x - own.x, y = other.y - own.y, z = other.z - own.z;
    const float inverse = rsqrt(x * x + y * y + z * z + SOFTENING);
    const float pull = other.w * inverse * inverse * inverse;
    ax += pull * x, ay += pull * y, az += pull * z;
  }
  velocity[3 * i] += dt * ax, velocity[3 * i + 1] += dt * ay, velocity[3 * i + 2] += dt * az;
}

KERNEL void drift(int n, float dt, GLOBAL_MEM const float *velocity, GLOBAL_MEM float4 *bodies) {
  const int i = ga_global_id(0);
  if (i >= n) return;
  bodies[i].x += dt * velocity[3 * i];
  bodies[i].y += dt * velocity[3 * i + 1];
  bodies[i].z += dt * velocity[3 * i + 2];
}
"""


def energies(bodies: np.ndarray, velocity: np.ndarray) -> tuple[float, float]:
    """Kinetic and potential, computed on the host."""
    places, masses = bodies[:, :3].astype(float), bodies[:, 3].astype(float)
    squares = ((places[:, None] - places) ** 2).sum(axis=2)
    pairs = np.triu(np.outer(masses, masses) / np.sqrt(squares + SOFTENING), 1)
    return float(masses @ (velocity**2).sum(axis=1) / 2), float(-pairs.sum())


n = int(sys.argv[1]) if len(sys.argv) > 1 else 1024
cloud = np.column_stack([np.random.default_rng(0).normal(size=(n, 3)), np.full(n, 1 / n)])
bodies, velocity = ga.asarray(cloud, "float32"), ga.zeros((n, 3), "float32")
program = ga.Program(source, defines={"SOFTENING": f"{SOFTENING}f"})
kick, drift = program["kick"], program["drift"]

with ga.Graph() as ten_steps:  # recorded, and not run
    for _ in range(10):
        drift(n, STEP / 2, velocity, bodies, n=n)
        kick(n, STEP, bodies, velocity, n=n)
        drift(n, STEP / 2, velocity, bodies, n=n)

print("time  kinetic    total")
for replays in range(101):
    if replays % 25 == 0:
        kinetic, potential = energies(bodies.numpy(), velocity.numpy())
        print(f"{replays * 10 * STEP:4.2f} {kinetic:8.5f} {kinetic + potential:8.5f}")
    ten_steps.launch()
