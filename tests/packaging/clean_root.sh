#!/usr/bin/env bash
# usage: clean_root.sh BUILD_FOLDER PACKAGES_FOLDER
# Lives the packages' whole life with apt, in a new Debian root of this machine's release. It needs root, and takes the
# mirror from TENON_DEBIAN_MIRROR.
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
source "$here/../support/expect.sh"
root=$scratch/root

# The mounts are in a namespace of their own, so they end with the command.
inside() {
  # shellcheck disable=SC2016
  unshare --mount sh -c 'mount -t proc proc "$0/proc" && mount -t sysfs -o ro sys "$0/sys" && exec chroot "$0" "$@"' \
    "$root" /usr/bin/env -u TENON_CACHE_DIR -u XDG_CONFIG_HOME PATH=/usr/sbin:/usr/bin LC_ALL=C "$@"
}
as_user() { inside setpriv --reuid 1234 --regid 1234 --clear-groups env --ignore-environment --chdir=/tmp "$@" 2>&1; }
apt() {
  inside DEBIAN_FRONTEND=noninteractive apt-get --yes --no-install-recommends -o Dpkg::Options::=--force-unsafe-io "$@" \
    >"$scratch/apt.log" 2>&1 </dev/null || fail "apt-get $*: $(tail -n 20 "$scratch/apt.log")"
}
installed() { inside dpkg --get-selections | sed -n 's/[:[:space:]].*\binstall$//p'; }
# shellcheck disable=SC2016
version_of() { inside dpkg-query --show --showformat '${Version}' "$1"; }
publish() { (cd "$root/srv/packages" && dpkg-scanpackages --multiversion . >Packages 2>/dev/null) && apt update; }
# run_kernel FILE DEVICE [VARIABLE=VALUE...]
run_kernel() {
  local result
  result=$(as_user "${@:3}" /usr/bin/tenon run "/srv/$1" --device "$2" --global 3 --local 3 'x=[1,2,3]' --print x --json) ||
    fail "$result"
  expect "${result//[[:space:]]/}" '"x":\[2,4,6\]'
}
step() { echo "passed: $1"; }

release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
debootstrap --variant=minbase "$release" "$root" "${TENON_DEBIAN_MIRROR:-http://deb.debian.org/debian}" >"$scratch/log" ||
  fail "debootstrap: $(tail "$scratch/log")"
# Its users have GCC 16's runtime libraries, which Debian 12 does not package.
for library in libstdc++.so.6 libgcc_s.so.1; do
  cp --dereference "$(c++ -print-file-name="$library")" "$root/usr/local/lib"
done
inside ldconfig
mkdir "$root/srv/packages"
cp "$2"/*.deb "$root/srv/packages"
echo 'kernel void twice(global int* x) { x[get_global_id(0)] *= 2; }' >"$root/srv/twice.cl"
echo '__global__ void twice(int* x) { x[threadIdx.x] *= 2 * cosf(0 * x[threadIdx.x]); }' >"$root/srv/twice.cu"
echo 'deb [trusted=yes] file:/srv/packages ./' >"$root/etc/apt/sources.list.d/local.list"
publish

apt install tenon
expect_no "$(installed)" 'llvm|clang|opencl|cuda|tenon-'
expect "$(as_user /usr/bin/tenon devices || true)" tenon-plugin-cpu tenon-plugin-cuda tenon-plugin-opencl
step 'the command alone has no device, and names the packages'

apt install tenon-plugin-cpu
expect_no "$(installed)" '^(gcc|g\+\+|cpp|binutils|lld|clang)(-[0-9]+)?$|llvm|-dev$'
run_kernel twice.cl cpu
run_kernel twice.cu cpu
step 'the cpu plugin runs both languages for a user with an empty environment'

apt install tenon-plugin-cuda
expect "$(as_user /usr/bin/tenon plugins)" 'libcuda.so.1'
run_kernel twice.cl cpu
step 'the cuda plugin tells why it has no device'

apt install tenon-plugin-opencl pocl-opencl-icd
# PoCL looks for a linker.
run_kernel twice.cl opencl PATH=/usr/bin
apt purge --autoremove tenon-plugin-opencl pocl-opencl-icd
expect_no "$(as_user /usr/bin/tenon devices)" opencl
step 'the opencl plugin comes and goes'

old=$(version_of tenon)
echo 'backends: {cpu: {threads: 1}}' >>"$root/etc/tenon/tenon.yaml"
"$here/../../packaging/make-packages.sh" "$1" "$scratch/newer" -G DEB -R "$old.1"
cp "$scratch"/newer/*.deb "$root/srv/packages"
publish
apt install tenon "tenon-plugin-cpu=$old"
expect_equal "$(version_of libtenon0) $(version_of tenon-compiler) $(version_of tenon-plugin-cpu)" "$old.1 $old.1 $old"
run_kernel twice.cl cpu
apt upgrade
expect_equal "$(version_of tenon-plugin-cpu)" "$old.1"
expect "$(as_user /usr/bin/tenon config)" 'backends.cpu.threads +1 .*/etc/tenon/tenon.yaml'
step 'an upgrade keeps edits, and an older plugin works with the newer library'

apt install libtenon-dev tenon-sdk
# The root has no GCC 16, so this machine's tools build against its files.
build() {
  { cmake -S "$1" -B "$root/srv/$2" -G Ninja -DCMAKE_PREFIX_PATH="$root/usr" -DCMAKE_SKIP_RPATH=ON &&
    cmake --build "$root/srv/$2" --target "$3"; } >"$scratch/log" 2>&1 || fail "$(cat "$scratch/log")"
}
build "$here/application" application all
expect_equal "$(as_user /srv/application/application)" 'cpu:0: 1 8 27'
build "$root/usr/share/tenon/template" acme package
apt install "/srv/acme/$(basename "$root"/srv/acme/*.deb)"
expect "$(as_user /usr/bin/tenon-conformance /usr/lib/tenon/plugins/acme.yaml)" PASSED
run_kernel twice.cl acme
step 'an application and the template plugin build from the -dev and -sdk packages'

apt purge 'libtenon*' 'tenon*'
expect_equal "$(find "$root"/{etc,usr,var} -iname '*tenon*' ! -path '*/var/cache/apt/*')" ''
step 'a purge leaves nothing'
