#!/usr/bin/env bash
# usage: check-layouts.sh [--print]
# Compares abi.h, for Linux and for Windows, with layouts/MAJOR.MINOR.txt. An earlier minor's file must still hold too,
# except for the sizes of the structs that may grow. --print gives the content for a new minor's file.
set -euo pipefail
cd "$(dirname "$0")"
header=../../sdk/include/tenon/sdk/abi.h

layout() {
  clang-19 --target="$1" -std=c99 -ffreestanding -fsyntax-only -Xclang -fdump-record-layouts-complete -x c "$header" |
    awk -F ' [|] ' '
      $2 ~ /^struct / { name = substr($2, 8); grows = ""; next }
      name !~ /^tenon_/ { next }
      $2 ~ /^  [^ ]/ { sub(/^ */, "", $2); print name, $1 + 0, $2; if ($2 ~ /struct_size$/) grows = " so far" }
      $2 ~ /sizeof=/ { gsub(/^.sizeof=|,.*/, "", $2); print name, "has", $2, "bytes" grows }'
  clang-19 -E -P -dD -x c "$header" | grep -o -E 'TENON_[A-Z0-9_]+ = [0-9 <]*[0-9]|^#define TENON_[A-Z_]+ [0-9"].*' |
    grep -v ABI_MINOR
}

if [[ ${1:-} == --print ]]; then
  layout x86_64-linux-gnu
  exit
fi
major=$(sed -n 's/^#define TENON_ABI_MAJOR //p' "$header")
minor=$(sed -n 's/^#define TENON_ABI_MINOR //p' "$header")
for target in x86_64-linux-gnu x86_64-w64-mingw32; do
  now=$(layout "$target")
  diff -u "layouts/$major.$minor.txt" - <<<"$now"
  for earlier in layouts/"$major".*.txt; do
    if grep -v 'so far$' "$earlier" | grep -v -x -F -f <(echo "$now"); then
      echo "these lines of $earlier no longer hold" >&2
      exit 1
    fi
  done
done
