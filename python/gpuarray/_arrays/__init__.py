"""Array, and NumPy's spellings of what can be done with one."""
