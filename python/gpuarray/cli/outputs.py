"""The files that a command writes."""

import os


def check_writable(what: str, path: str) -> None:
    """Checked first, so that no run is wasted."""
    place = path if os.path.exists(path) else (os.path.dirname(path) or ".") + "/"
    if os.path.isdir(path) or not os.access(place, os.W_OK):
        raise ValueError(f"{what} cannot be saved as {path}: it is not a file that can be written")
