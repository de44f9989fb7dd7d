#!/usr/bin/env bash
# usage: surroundings.sh BUILD_FOLDER CASE
# The command in surroundings that a test program cannot make for itself. Status 77 means that they cannot be had here.
set -euo pipefail
build=$1

if [[ $2 == *Mount* && -z ${IN_OWN_MOUNTS:-} ]]; then
  own_mounts=(unshare --user --map-root-user --mount)
  "${own_mounts[@]}" true || exit 77
  IN_OWN_MOUNTS=1 exec "${own_mounts[@]}" bash "$0" "$@"
fi

# shellcheck source=../support/expect.sh
source "$(dirname "$0")/../support/expect.sh"
cd "$scratch"
tenon=$build/bin/tenon
echo 'kernel void k(global int* x) { *x = 42; }' >k.cl

run() { TENON_LOG=debug "$tenon" run k.cl --device cpu --global 1 x=zeros:1 --print x 2>&1; }

# run_with hit|miss
run_with() { expect "$(run)" '^x = \[42\]' "cache $1"; }

TheCacheMayLieOnAnyMount() {
  mkdir place
  mount -t tmpfs -o noexec,size=1m,mode=700 tmpfs place
  unset TENON_CACHE_DIR XDG_CACHE_HOME
  export HOME=$scratch/place
  run_with miss
  run_with hit
  mount -o remount,ro,bind place
  run_with hit
  echo '// another' >>k.cl
  run_with miss
  mount -o remount,rw,bind place
  cat /dev/zero >place/ballast 2>/dev/null || true
  expect "$(run)" '^x = \[42\]' 'cannot write to the cache'
  expect_no "$(ls place/.cache/tenon)" 'part|lock'
  rm -r place/.cache
  mount -o remount,ro,bind place
  expect "$(run)" '^x = \[42\]' 'is not used: Read-only file system'
  umount place
}

AMountThatShowsAnotherProcessorIsAMiss() {
  run_with miss
  sed 's/^model\t.*/model\t: 999/; s/^CPU part.*/CPU part : 0/' /proc/cpuinfo >cpuinfo
  mount --bind cpuinfo /proc/cpuinfo
  run_with miss
  run_with hit
}

AnotherCompilerIsAMissAndABrokenOneAnError() {
  mkdir -p tree/bin tree/lib/tenon
  cp "$tenon" tree/bin
  cp "$build"/lib/libtenon.so.0 tree/lib
  ln -s "$build/lib/tenon/plugins" tree/lib/tenon
  tenon=tree/bin/tenon
  compiler_is() { printf '#!/bin/bash\n%s\n' "$1" | install -m 755 /dev/stdin tree/lib/tenon/tenon-compiler; }
  expect "$(run)" 'is not installed; install tenon-compiler'
  compiler_is "exec $(printf %q "$build/lib/tenon/tenon-compiler")"
  run_with miss
  run_with hit
  touch --date=yesterday tree/lib/tenon/tenon-compiler
  run_with miss
  compiler_is 'echo no licence >&2; exit 3'
  expect "$(run)" 'the compiler worker exited with status 3' 'no licence'
  compiler_is 'printf "\4\0\0\0\0\0\0\0junk"; exec cat >/dev/null'
  expect "$(run)" 'compiling k.cl failed: the compiler worker gave a damaged reply'
}

# The kernel marks a process as privileged when its effective group is not its real one.
APrivilegedProcessIgnoresTheVariables() {
  ((EUID == 0)) || exit 77
  tenon=$build/tests/bin/tenon-with-fixed-paths
  mkdir -p config/tenon
  echo 'queue: {depth: 7}' >config/tenon/tenon.yaml
  echo 'compile: {workers: 7}' >named.yaml
  export TENON_CONFIG=$scratch/named.yaml TENON_DEVICE=cpu TENON_LOG=error
  expect "$("$tenon" config)" TENON_CACHE_DIR TENON_DEVICE TENON_LOG named.yaml config/tenon/tenon.yaml
  settings=$(TENON_PLUGIN_PATH=relative setpriv --egid 65534 --keep-groups "$tenon" config)
  expect "$settings" '^queue.depth'
  expect_no "$settings" "TENON_|$scratch"
}

"$2"
