"""`fuse`: traces a function, guards what it read, and replays it as few kernels."""
