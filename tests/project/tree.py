"""The source tree, the build that ctest names in the environment, and tools that run on them."""

import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BUILD_DIR", ROOT / "build/release"))
HEADERS = sorted((ROOT / "include/gpuarray").glob("*.h"))
CC = os.environ.get("CC", "cc")
CXX = os.environ.get("CXX", "c++")
CUDA_INCLUDE = os.environ.get("CUDA_INCLUDE_DIR", "/usr/local/cuda/include")
INCLUDE_FLAGS = ["-I", ROOT / "include", "-isystem", CUDA_INCLUDE]


def run(*command, **options):
    """The output of a command that must succeed."""
    result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    if result.returncode != 0:
        raise AssertionError(f"{command} gave {result.returncode}\n{result.stdout}{result.stderr}")
    return result.stdout


def without_comments(path):
    return re.sub(r"/\*.*?\*/|//[^\n]*", " ", path.read_text(), flags=re.DOTALL)
