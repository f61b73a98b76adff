# shellcheck shell=bash
# Sourced by the scripts that build consumers, in a scratch folder that holds a clone of the last commit.
root=$(realpath "$(dirname "$0")/../..")
# shellcheck source=tests/support/checks.sh
source "$root/tests/support/checks.sh"
use_only_pocl
cd "$scratch" || exit
export XDG_CACHE_HOME=$scratch/cache
# shellcheck disable=SC2034
quickly=(--buildtype=plain --unity=on --unity-size=100)
git clone -q "$root" clone
cc -shared -fPIC -o hide_opencl.so "$root/tests/fakes/hide_opencl.c"
mkdir no-vendors

take_consumers() {
  for consumer in "$@"; do
    cp -r "$root/tests/consumers/$consumer" .
    cp "$root"/docs/examples/* "$consumer"
  done
}

without_opencl() { LD_AUDIT=$scratch/hide_opencl.so OCL_ICD_VENDORS=$scratch/no-vendors "$@"; }

check_programs() {
  for program in "$@"; do
    check "$program needs no libOpenCL" lacks libOpenCL readelf -d "$program"
    [[ $program == *hpp || $program == vendored*/* ]] || check "$program needs no C++ runtime" lacks libstdc ldd "$program"
    [[ $program != *core* ]] || check "$program needs no unwinder" lacks 'libgcc_s|libstdc' readelf -d "$program"
    check "$program runs on PoCL" prints "128 pixels correct on Portable" "$program"
    if [[ $program == *core* || $program == *kit* ]]; then
      check "$program goes through clshim" prints "clshim: loaded the platform Portable" env CLSHIM_LOG=info "$program"
      check "$program has nothing of libclshim's" lacks 'clshim_impl::(guard|trace|drivers)' nm -C "$program"
    else
      check "$program goes through clshim" prints "clshim: clEnqueueNDRangeKernel(" env CLSHIM_LOG=calls "$program"
    fi
    check "$program starts without OpenCL" prints "no OpenCL platform (-1001)" without_opencl "$program"
  done
}

guarded() { CLSHIM_GUARD=1 CLSHIM_LOG=debug XDG_CACHE_HOME=$(mktemp -dp "$scratch") "$@"; }

# installs_helper BUILD: whether the one line in a CMake project puts a helper beside its libraries.
installs_helper() {
  cmake --install "$1" --prefix "$1/shipped" >log &&
    CLSHIM_GUARD_HELPER=$(realpath "$1"/shipped/lib*/clshim-helper) lacks no-helper guarded sh -c "$1/image_kernel 2>&1"
}
