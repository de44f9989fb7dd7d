#!/usr/bin/env bash
# usage: tidy.sh BUILD_FOLDER FILE...
# Runs clang-tidy, which also gives Clang's own warnings, on those of the files that the build compiles.
set -euo pipefail

build=$1
shift
for file in "$@"; do
  if grep -q -F "\"file\": \"$(readlink -f "$file")\"" "$build/compile_commands.json"; then printf '%s\0' "$file"; fi
done | xargs -0 -r -n 1 -P "$(nproc)" clang-tidy-19 -p "$build" --quiet --extra-arg=-fno-caret-diagnostics
