"""Other libraries' tensors and streams."""
