#!/usr/bin/env bash
# usage: run-tests.sh BUILD_FOLDER [CTEST OPTION...]
# Runs ctest, and ends with a count in which a skipped test is not a passed one.
set -euo pipefail

build=$(readlink -f "$1")
shift
report=$build/Testing/results.xml
mkdir -p "$build/Testing"
rm -f "$report"

status=0
ctest --test-dir "$build" --output-on-failure --no-tests=error --output-junit "$report" \
  --parallel "${CTEST_PARALLEL_LEVEL:-$(nproc)}" "$@" || status=$?
[[ -f $report ]] || exit "$status"

count() { grep -c -E "^\s*$1" "$report" || true; }
total=$(count '<testcase ')
passed=$(count '<testcase .* status="run"')
# ctest also lists a test whose program is missing as skipped.
skipped=$(count '(<skipped message="SKIP_|<testcase .* status="disabled")')
echo "$passed passed, $((total - passed - skipped)) failed, $skipped skipped"
exit "$status"
