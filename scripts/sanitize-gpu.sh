#!/usr/bin/env bash
# usage: run.sh sanitize-gpu.sh
# Runs the cuda backend's tests under compute-sanitizer, side by side. It finds the test programs on the PATH.
set -euo pipefail

logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT

# The tool waits for the whole GPU at many calls, so tests that keep a kernel waiting are skipped.
export TENON_TEST_SERIALIZED_GPU=1
# Left out: tests that fault, fork or end the process, and those whose buffers take too long to check.
readonly left_out='*AFault*:*Forked*:*AProcessExits*:*FourGibibytes*:*IsUnloaded*'

# Driver errors are no findings: tests provoke them, and only an error tells where a kernel's parameters end.
check() {
  local tool=$1 program=$2 tests=$3 options=()
  [[ $tool != memcheck ]] || options=(--leak-check full --report-api-errors no)
  if compute-sanitizer --tool "$tool" "${options[@]}" --error-exitcode 1 --target-processes application-only \
    "$program" --gtest_brief=1 --gtest_filter="$tests:-$left_out" >"$logs/$tool.$program" 2>&1 &&
    grep -q -E 'PASSED +\] [1-9]' "$logs/$tool.$program"; then
    echo "$tool $program: $(grep -h -E '(PASSED|SKIPPED) +\] [0-9]|SUMMARY' "$logs/$tool.$program" | tr -d '=[]' | xargs)"
  else
    cat "$logs/$tool.$program"
    echo "$tool $program: failed" | tee "$logs/failed"
  fi
}

for program in drivers_test cuda_interop_test contract_tests cuda_cpp_test workloads_test; do
  check memcheck "$program" '*/cuda' &
done
for tool in racecheck synccheck; do
  check "$tool" kernel_test '*Barrier*/cuda' &
done
wait
[[ ! -e $logs/failed ]]
