# shellcheck shell=bash
# What the scripts beside this file share: getting the machine ready, and building.
# All that they make or download goes under build/, but for system packages and the caches that
# pip, micromamba and ccache keep for the user.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/build/venv
original=$root/build/original
llvm=$root/build/llvm

say() { printf '==> %s\n' "$*"; }

fail() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
  exit 1
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# alone NAME COMMAND...: waits until no other stage runs a command under that name.
alone() {
  local lock
  mkdir -p "$root/build/locks"
  exec {lock}>"$root/build/locks/$1"
  flock "$lock"
  "${@:2}"
  exec {lock}>&-
}

apt_get() {
  alone apt as_root env DEBIAN_FRONTEND=noninteractive apt-get -y -qq --no-install-recommends "$@"
}

# install_packages GROUP...: installs what is missing of those groups of packages.txt.
install_packages() {
  local group package missing=()
  if ! command -v dpkg-query >/dev/null; then
    say "This is not Debian or Ubuntu: install the equivalents of scripts/packages.txt yourself"
    return
  fi
  while read -r group package; do
    [[ " $* " == *" $group "* ]] || continue
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done <"$root/scripts/packages.txt"
  ((${#missing[@]})) || return 0

  ((EUID == 0)) || command -v sudo >/dev/null ||
    fail "there is no sudo. As root, run: apt-get install ${missing[*]}"
  say "Installing with apt-get: ${missing[*]}"
  apt_get update
  apt_get install "${missing[@]}"
}

# create_conda_prefix FOLDER PACKAGE...
create_conda_prefix() {
  command -v micromamba >/dev/null ||
    fail "$2 is taken from conda-forge, and there is no micromamba on the PATH"
  say "Installing into ${1#"$root"/} with micromamba: ${*:2}"
  alone conda micromamba create --quiet --yes --prefix "$1" --override-channels \
    --channel conda-forge "${@:2}"
}

# This Clang compiles for the sanitizers in little more than half of GCC's time, and its clang-tidy
# leaves out the system's headers.
install_llvm() {
  [[ ! -e $llvm/installed ]] || return 0
  rm -rf "$llvm"
  create_conda_prefix "$llvm" clang-22 clang-tools=22.1 llvm-tools-22
  touch "$llvm/installed"
}

make_venv() {
  [[ ! -x $venv/bin/pip ]] || return 0
  install_packages venv
  python3 -m venv "$venv"
}

install_python_tools() {
  make_venv
  cmp -s "$root/scripts/requirements.txt" "$venv/requirements.txt" && return
  say "Installing into build/venv with pip: $(xargs <"$root/scripts/requirements.txt")"
  "$venv/bin/pip" install --quiet --disable-pip-version-check -r "$root/scripts/requirements.txt"
  cp "$root/scripts/requirements.txt" "$venv/"
}

has_nvidia_driver() { [[ $(/sbin/ldconfig -p) == *libcuda.so.1* ]]; }

# Points CUDA_HOME at the machine's toolkit or, with none, at NVIDIA's wheels.
provide_cuda() {
  local home wheels=(nvidia-{cuda-{cccl,crt,nvrtc,runtime},nvjitlink}'==13.0.*')
  for home in "${CUDA_HOME:-/usr/local/cuda}" /usr; do
    if [[ -f $home/include/cuda.h && -f $home/include/nvrtc.h ]]; then
      export CUDA_HOME=$home
      return
    fi
  done
  export CUDA_HOME=$root/build/cuda/nvidia/cu13
  export LD_LIBRARY_PATH=$CUDA_HOME/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  # A driver for CUDA 12 cannot load what NVRTC 13 makes. The library takes the one that suits.
  if has_nvidia_driver; then
    wheels+=(nvidia-{cuda-{cccl,nvcc,nvrtc,runtime},nvjitlink}-cu12)
    LD_LIBRARY_PATH+=:$root/build/cuda/nvidia/cuda_nvrtc/lib:$root/build/cuda/nvidia/nvjitlink/lib
  fi
  [[ ! -f $CUDA_HOME/include/nvJitLink.h ]] || return 0
  make_venv
  say "There is no CUDA toolkit. Installing into build/cuda with pip: ${wheels[*]}"
  "$venv/bin/pip" install --quiet --disable-pip-version-check --no-deps --upgrade \
    --target "$root/build/cuda" "${wheels[@]}"
}

# unpack_original PACKAGE...: puts Debian's packages in build/original, where nothing finds them
# by accident.
unpack_original() {
  local package
  mkdir -p "$original"
  for package; do
    [[ ! -e $original/usr/share/doc/$package ]] || continue
    say "Unpacking into build/original, without installing it: $package"
    (cd "$original" && apt-get download -qq "$package" && dpkg -x "$package"_*.deb .) || return
  done
}

# fetch_original BUILD: puts libgpuarray 0.7.6, and bench/classic.c built against it alone, where
# the benchmarks of that build folder look.
fetch_original() {
  local peer=$1/share/gpuarray-bench/peer
  unpack_original libgpuarray3 libgpuarray-dev || return
  install -D "$original/usr/lib/libgpuarray.so.3" "$peer/libgpuarray-0.7.6.so"
  "${CC:-cc}" -O2 -Wall -Wextra -I "$original/usr/include" "$root/bench/classic.c" \
    "$original/usr/lib/libgpuarray.so.3" -o "$peer/classic"
}

# Lets every build with the same flags, the Python package's too, share one compilation.
use_ccache() {
  export CMAKE_C_COMPILER_LAUNCHER=ccache CMAKE_CXX_COMPILER_LAUNCHER=ccache
  export CC=${CC:-cc} CXX=${CXX:-c++} CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1
}

# python_on BUILD ARGUMENT...: runs Python with the checkout's package on that build's library.
python_on() {
  PYTHONPATH=$root/python GPUARRAY_LIBRARY=$root/build/$1/lib/libgpuarray.so.3 \
    "$venv/bin/python" "${@:2}"
}

# build NAME [CMAKE OPTION]...: configures and builds in build/NAME.
build() {
  cmake -S "$root" -B "$root/build/$1" -G Ninja "${@:2}"
  cmake --build "$root/build/$1" -j "$(nproc)"
}
