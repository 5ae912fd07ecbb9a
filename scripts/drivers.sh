# shellcheck shell=bash
# OpenCL drivers other than the system's. Source it after setup.sh. They are kept in build/drivers,
# where no program finds them by accident.

all_drivers=(rusticl intel pocl7)
drivers=${root:?}/build/drivers

# The package itself would register the driver with the loader, so only what it needs is installed.
unpack_rusticl() {
  command -v apt-get >/dev/null || fail "rusticl is taken from Debian, and there is no apt-get"
  say "Unpacking into build/drivers, and installing what it depends on: mesa-opencl-icd"
  mkdir -p "$1"
  apt_get update
  (cd "$1" && apt-get download -qq mesa-opencl-icd)
  apt_get satisfy "$(dpkg-deb -f "$1"/mesa-opencl-icd_*.deb Depends)"
  dpkg -x "$1"/mesa-opencl-icd_*.deb "$1"
}

check_driver_name() {
  [[ " ${all_drivers[*]} " == *" $1 "* ]] || fail "no driver is called $1, of: ${all_drivers[*]}"
}

fetch_driver() {
  local folder=$drivers/$1
  check_driver_name "$1"
  [[ ! -e $folder/installed ]] || return 0
  rm -rf "$folder"
  case $1 in
  rusticl) unpack_rusticl "$folder" ;;
  intel) create_conda_prefix "$folder" intel-opencl-rt ;;
  pocl7) create_conda_prefix "$folder" pocl-cpu=7 ;;
  esac
  touch "$folder/installed"
}

# install_driver NAME: does nothing if it is there.
install_driver() { alone drivers fetch_driver "$1"; }

# use_driver NAME: makes it the only platform of this shell, so call it in a subshell.
use_driver() {
  local folder=$drivers/$1
  check_driver_name "$1"
  [[ -e $folder/installed ]] || fail "the driver $1 is not installed"
  export GPUARRAY_DEVICE=opencl0:0
  export POCL_CACHE_DIR=$folder/cache MESA_SHADER_CACHE_DIR=$folder/cache
  if [[ $1 == rusticl ]]; then
    OCL_ICD_VENDORS=$(compgen -G "$folder/usr/lib/*/libRusticlOpenCL.so.1")
    export OCL_ICD_VENDORS RUSTICL_ENABLE=llvmpipe LP_CL=1
  else
    export OCL_ICD_VENDORS=$folder/etc/OpenCL/vendors
    # A process has one libstdc++, and the system's is too old for these.
    export LD_PRELOAD=$folder/lib/libstdc++.so.6
  fi
}
