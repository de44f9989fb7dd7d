#!/usr/bin/env bash
# usage: run.sh [COMMAND...]
# Unpacks the bundle around this script, and runs the tests, or else a command with `tenon`, the test programs and
# the scripts on the PATH. A missing GPU is a failure here. The host needs CMake, and PoCL for the "opencl" tests.
set -euo pipefail

bundle=$(dirname "$(readlink -f "$0")")
work=$bundle/unpacked
if [[ ! $work/ready -nt $bundle/tree.tar.zst ]]; then
  rm -rf "$work"
  mkdir "$work"
  cmake -E chdir "$work" cmake -E tar x "$bundle/tree.tar.zst"
  { read -r old_source && read -r old_build; } <"$work/origin"
  find "$work/build" -name '*.cmake' -print0 | while IFS= read -r -d '' file; do
    text=$(<"$file")
    text=${text//"$old_build"/@BUILD@}
    text=${text//"$old_source"/"$work/source"}
    printf '%s\n' "${text//@BUILD@/"$work/build"}" >"$file"
  done
  touch "$work/ready"
fi

export PATH=$work/build/bin:$work/build/tests/bin:$work/source/scripts:$PATH
export LD_LIBRARY_PATH=$work/libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
export TENON_PIGLIT_ROOT=$work/piglit
export TENON_TEST_REQUIRE_GPU=${TENON_TEST_REQUIRE_GPU:-1}

# Containers often have NVIDIA's OpenCL driver without the file that registers it.
if [[ -z ${OCL_ICD_VENDORS:-} ]] && ! grep -q -s nvidia /etc/OpenCL/vendors/*.icd; then
  export OCL_ICD_VENDORS=$work/vendors
  mkdir -p "$OCL_ICD_VENDORS"
  find /etc/OpenCL/vendors -name '*.icd' -exec cp {} "$OCL_ICD_VENDORS" \; 2>/dev/null || true
  echo libnvidia-opencl.so.1 >"$OCL_ICD_VENDORS/nvidia.icd"
fi

(($# == 0)) || exec "$@"
echo "Tenon at $(tail -n 1 "$work/origin")"
tenon devices
exec "$work/source/scripts/run-tests.sh" "$work/build" --label-exclude toolchain
