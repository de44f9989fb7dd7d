#!/usr/bin/env bash
# usage: moved_install.sh BUILD_FOLDER
# Installs the build, moves the installed tree, and runs a kernel with nothing but what is in it.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cmake --install "$1" --prefix "$scratch/first" >/dev/null
moved="$scratch/another place"
mv "$scratch/first" "$moved"
unset TENON_PLUGIN_PATH TENON_CONFIG
export TENON_CACHE_DIR=$scratch/cache
cd "$scratch"

expect() {
  [[ $1 == *"$2"* ]] || { printf 'expected "%s" in:\n%s\n' "$2" "$1" >&2 && exit 1; }
}

expect "$(ldd "$moved/bin/tenon" | grep libtenon)" "$moved/"
expect "$("$moved/bin/tenon" plugins --json)" "$moved/"
echo 'kernel void twice(global int* x) { x[get_global_id(0)] *= 2; }' >twice.cl
for device in cpu opencl; do
  result=$("$moved/bin/tenon" run twice.cl --device $device --global 3 'x=[1,2,3]' --print x --json)
  expect "${result//[[:space:]]/}" '"x":[2,4,6]'
done
