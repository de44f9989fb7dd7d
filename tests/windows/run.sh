#!/usr/bin/env bash
# usage: run.sh PREFIX
# Tests an installed Windows build under Wine, with the example plugins built against it as a third party would.
set -euo pipefail

prefix=$(readlink -f "$1")
toolchain=$(readlink -f "$(dirname "$0")/../../cmake/mingw-w64.cmake")
work=$(mktemp -d)
export WINEPREFIX=$work/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe=' LC_ALL=C.UTF-8
export POCL_CACHE_DIR=$work/pocl
unset DISPLAY "${!TENON_@}"
mkdir "$WINEPREFIX"
trap 'wineserver --kill || true; wineserver --wait; rm -rf "$work"' EXIT
wineserver --persistent
wineboot --init >/dev/null 2>&1 &

home="$work/Ünï 日本"
for example in minimal_c coprocessor; do
  cmake -S "$prefix/share/tenon/plugin-examples/$example" -B "$work/$example" -G Ninja --toolchain "$toolchain" \
    -DCMAKE_PREFIX_PATH="$prefix" --log-level=WARNING
  cmake --build "$work/$example"
  cmake --install "$work/$example" --prefix "$home/plugins é"
done
cp -r "$prefix/bin" "$home/bin"
cp "$prefix"/share/tenon/plugin-examples/*/add.* "$home"
cd "$home"
wait

passed=0
# expect STATUS PATTERN PROGRAM ARGUMENT...
expect() {
  local status=0 output
  output=$(timeout 60 wine "bin/$3.exe" "${@:4}" 2>&1) || status=$?
  if ((status != $1)) || [[ ! $output =~ $2 ]]; then
    printf '%s\nFAILED: %s gave status %s; expected %s and /%s/\n' "$output" "${*:3}" "$status" "$1" "$2" >&2
    exit 1
  fi
  passed=$((passed + 1))
}

plugins='plugins é/bin/tenon/plugins'
for library in bin/tenon/plugins/*.dll "$plugins"/*.dll; do
  exports=$(x86_64-w64-mingw32-objdump -p "$library" | sed -n '/^\[Ordinal\/Name Pointer\]/,/^$/s/^\s\+\[.* //p')
  [[ $exports == tenon_plugin_entry ]] || { echo "FAILED: $library exports: $exports" >&2 && exit 1; }
done

# Discovery
expect 1 'nvcuda.dll .*; install the NVIDIA driver' tenon run add.txt --device cuda --global 1
expect 1 'no plugin of that name' tenon run add.txt --device minimal --global 1
mkdir broken
echo '{name: broken, abi: "1.0", library: broken.dll}' >broken/broken.yaml
head -c 3000 "$plugins/tenon-minimal.dll" >broken/broken.dll
TENON_PLUGIN_PATH="Z:$home/broken;Z:$home/$plugins" expect 0 'broken +failed.*minimal +ready' tenon plugins

# Configuration
mkdir -p "$WINEPREFIX/drive_c/ProgramData/tenon"
printf 'queue:\r\n  depth: 77\r\n' >"$WINEPREFIX/drive_c/ProgramData/tenon/tenon.yaml"
printf '\xEF\xBB\xBFplugin_paths: [%s]\r\ndefault_device: minimal\r\ncache: {directory: cache ß}\r\n' "$plugins" >größe.yaml
export TENON_CONFIG="Z:$home/größe.yaml"
expect 0 'default_device +\[?minimal[^:]*:[^:]*größe.yaml:2.*queue.depth +77 +C:.ProgramData' tenon config
echo 'backends: {coprocessor: {memroy: 1}}' >bäd.yaml
TENON_PLUGIN_PATH="Z:$home/$plugins" expect 1 "bäd.yaml:1: .*did you mean 'memory'" tenon config check bäd.yaml

# Running
expect 0 'x = \[11, 12\]' tenon run add.txt --global 2 'x=[1,2]' n=10 --print x --save x=出力.npy
expect 0 '"x":\[111,112\]' tenon run add.stack --device coprocessor --global 2 x=@出力.npy n=100 --print x --json \
  --save x=出力.npy --trace spür.json
grep -q '"cat":"launch"' spür.json
echo 'kernel void k(global int* x) { x[get_global_id(0)] *= 3; }' >kérnel.cl
expect 0 'x = \[333, 336\]' tenon run kérnel.cl --device opencl:cpu --global 2 x=@出力.npy --print x
TENON_LOG=debug expect 0 'cache hit' tenon run kérnel.cl --device opencl:cpu --global 0 'x=[]'
expect 0 'ok +coprocessor +1 device' tenon doctor

# Conformance
expect 0 'OK \] Kernels.EverySize' tenon-conformance "$plugins/minimal.yaml" --kernel add.txt
expect 0 'OK \] Errors.FailedQueue' tenon-conformance "$plugins/coprocessor.yaml" --kernel add.stack
echo "Windows under Wine: $passed passed"
