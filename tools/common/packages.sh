# shellcheck shell=bash
# Sourced by the set-up scripts. The names are those of Debian and Ubuntu.
# shellcheck disable=SC2034
packages_to_run=(g++ meson ninja-build cmake pkg-config opencl-c-headers ocl-icd-libopencl1 pocl-opencl-icd libcli11-dev
  nlohmann-json3-dev libspdlog-dev libvips-dev libexiv2-dev help2man)
# shellcheck disable=SC2034
packages_to_test=(libgtest-dev libgmock-dev libbenchmark-dev ocl-icd-opencl-dev opencl-clhpp-headers mesa-opencl-icd oclgrind
  libclblast-dev clinfo ffmpeg imagemagick libvips-tools libimage-exiftool-perl acl strace time valgrind)

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

need_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu. If the build fails, install your system's equivalents of: $*"
    return
  fi
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status} ' "$package" 2>/dev/null) =~ (^| )installed ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing with apt-get: ${missing[*]}"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}
