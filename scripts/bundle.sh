#!/usr/bin/env bash
# usage: bundle.sh BUILD_FOLDER OUTPUT_FOLDER
# Packs a finished build, the sources and the shared libraries that it needs. Run it from the root of the checkout.
set -euo pipefail

build=$(readlink -f "$1")
mkdir -p "$2"
output=$(readlink -f "$2")
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

mkdir -p "$stage/tree/source" "$stage/tree/build" "$stage/tree/libraries"
git ls-files -z --cached --others --exclude-standard | tar -c --null --files-from=- | tar -x -C "$stage/tree/source"
tar -c -C "$build" --exclude='*.dir' --exclude='CompilerId*' --exclude=Testing --exclude='*.a' --exclude='*.bc' --exclude='*.ninja' \
  --exclude='.ninja*' --exclude='*.shards' --exclude=pocl-cache --exclude=compile_commands.json --exclude=Unity \
  --exclude='*.pch' --exclude=tenon-pack-builtins --exclude=tenon-precompile . |
  tar -x -C "$stage/tree/build"
mkdir "$stage/tree/piglit"
tar -c -C "${TENON_PIGLIT_ROOT:-/usr/lib/$(g++ -print-multiarch)/piglit}" tests/cl/program/execute generated_tests/cl |
  tar -x -C "$stage/tree/piglit"
printf '%s\n' "$PWD" "$build" "$(git describe --always --dirty)" >"$stage/tree/origin"

# The host's own C library and OpenCL loader must serve its drivers, and so must its CUDA libraries.
# CMake brings libxml2.
readonly from_host='/(ld-linux[^/]*|lib(c|m|mvec|dl|rt|pthread|OpenCL|cu[a-zL]*|nvrtc|xml2|icu[a-z]*))\.so'
binaries=()
while IFS= read -r -d '' file; do
  if [[ $(head -c 4 "$file" | tr -d '\0') == $'\177ELF' ]]; then binaries+=("$file"); fi
done < <(find "$stage/tree/build" -type f -executable -print0)
strip --strip-unneeded "${binaries[@]}"
mapfile -t libraries < <(ldd "${binaries[@]}" | sed -n 's/.* => \(\/.*\) (0x.*/\1/p' | sort -u |
  grep -v -E "$from_host" | grep -v -F -e "$stage" -e "$build")

cp --dereference "${libraries[@]}" "$stage/tree/libraries"
strip --strip-unneeded "$stage/tree/libraries"/*

# CMake has zstd built in, and the host needs CMake anyway.
cmake -E chdir "$stage/tree" cmake -E tar c "$output/tree.tar.zst" --zstd .
cp scripts/run-bundle.sh "$output/run.sh"
echo "Copy $output ($(du -sh "$output" | cut -f1)) to the GPU host, and start its run.sh there."
