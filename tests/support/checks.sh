# shellcheck shell=bash
# Sourced by the test scripts: a scratch folder, and checks that are counted.
scratch=$(mktemp -d)
passed=0
failed=0

finish() {
  local status=$?
  ((status == 0)) || cat "$scratch/log" 2>/dev/null || true
  rm -rf "$scratch"
  echo "$passed passed, $((failed + (status != 0))) failed"
  exit $((failed > 0 || status != 0))
}
trap finish EXIT

# check DESCRIPTION COMMAND...
check() {
  if "${@:2}"; then
    passed=$((passed + 1))
    echo "ok     $1"
  else
    failed=$((failed + 1))
    echo "FAILED $1"
  fi
}

# Two empty results prove nothing.
same() { [[ -n $1 ]] && diff <(echo "$1") <(echo "$2"); }

# prints TEXT COMMAND...
prints() {
  local output
  if output=$("${@:2}" 2>&1) && [[ $output == *"$1"* ]]; then return 0; fi
  echo "$output"
  return 1
}

# lacks PATTERN COMMAND...
lacks() {
  local output
  output=$("${@:2}") && [[ -n $output ]] && ! grep -E -- "$1" <<<"$output"
}

use_only_pocl() {
  mkdir "$scratch/vendors"
  cp /etc/OpenCL/vendors/pocl.icd "$scratch/vendors"
  export OCL_ICD_VENDORS=$scratch/vendors
}

# on_drop_in FOLDER COMMAND... fails unless the dynamic linker took libOpenCL from FOLDER and from nowhere else.
on_drop_in() {
  local status=0
  rm -f "$scratch"/linker.*
  LD_LIBRARY_PATH=$1 LD_DEBUG=files LD_DEBUG_OUTPUT=$scratch/linker "${@:2}" || status=$?
  [[ $(sed -n 's/.*calling init: \(.*libOpenCL.*\)/\1/p' "$scratch"/linker.* | sort -u) == "$1"/libOpenCL.so* ]] || return 99
  return "$status"
}
