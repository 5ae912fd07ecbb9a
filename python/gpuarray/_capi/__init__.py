"""The C library: loading it, its declarations, its handles and its errors."""
