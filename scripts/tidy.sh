#!/usr/bin/env bash
# usage: tidy.sh BUILD_FOLDER FILE...
# Runs clang-tidy, which also gives Clang's own warnings, on the build's units that are or include one of the files.
set -euo pipefail

build=$1
shift
paths=$(readlink -f "$@")
sed -n 's/^ *"file": "\(.*\)",\{0,1\}$/\1/p' "$build/compile_commands.json" | sort -u | while IFS= read -r unit; do
  if grep -q -F -e "$paths" - "$unit" <<<"$unit"; then printf '%s\0' "$unit"; fi
done | xargs -0 -r -n 1 -P "$(nproc)" clang-tidy-22 -p "$build" --config-file=.clang-tidy --quiet \
  --extra-arg=-fno-caret-diagnostics
