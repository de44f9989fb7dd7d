#!/usr/bin/env bash
# usage: make-packages.sh BUILD_FOLDER OUTPUT_FOLDER [CPACK OPTION...]
# Writes the packages of a finished build, in place of any that the folder held.
set -euo pipefail
umask 022

build=$1 output=$2
shift 2
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
cpack --config "$build/CPackConfig.cmake" -B "$stage" "$@" >"$stage/log" 2>&1 || { cat "$stage/log" >&2 && exit 1; }
mkdir -p "$output"
rm -f "$output"/{lib,}tenon*.{deb,rpm,tar.gz}
find "$stage" -maxdepth 1 -name '*tenon*' -exec mv -t "$output" {} +
