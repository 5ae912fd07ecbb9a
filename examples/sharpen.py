"""Sharpens a picture, and saves it. Usage: sharpen.py [PICTURE [RESULT]]. It needs Pillow."""

import sys

import numpy as np
from PIL import Image, ImageFilter

import gpuarray as ga

# An unsharp mask: each value moves away from the mean of the 5 x 5 pixels around it.
source = """
#include "cluda.h"
KERNEL void sharpen(int width, int height, float amount, GLOBAL_MEM const ga_ubyte *picture,
                    GLOBAL_MEM ga_ubyte *result) {
  const int x = ga_global_id(0), y = ga_global_id(1);
  if (x >= width || y >= height) return;

  for (int colour = 0; colour < 3; colour++) {
    float sum = 0;
    for (int row = y - 2; row <= y + 2; row++)
      for (int column = x - 2; column <= x + 2; column++) {
        const int pixel = min(max(row, 0), height - 1) * width + min(max(column, 0), width - 1);
        sum += picture[3 * pixel + colour];
      }
    const int at = 3 * (y * width + x) + colour;
    const float value = picture[at] + amount * (picture[at] - sum / 25);
    result[at] = rint(fmin(fmax(value, 0.0f), 255.0f));
  }
}
"""

if len(sys.argv) > 1:
    image = Image.open(sys.argv[1])
else:
    image = Image.effect_mandelbrot((900, 600), (-2.2, -1, 0.8, 1), 60).filter(ImageFilter.BLUR)
picture = np.asarray(image.convert("RGB"))
result = np.empty_like(picture)

# NumPy arrays are copied in, and `result` is copied back, since its pointer is not to const.
sharpen = ga.Kernel(source, "sharpen")
sharpen(image.width, image.height, 2.0, picture, result, n=image.size)

path = sys.argv[2] if len(sys.argv) > 2 else "sharpened.png"
Image.fromarray(result).save(path)
print(f"saved {path}")
