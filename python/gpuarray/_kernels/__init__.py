"""Programs, kernels, their arguments, tuning and graphs."""
