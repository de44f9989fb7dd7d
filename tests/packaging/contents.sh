#!/usr/bin/env bash
# usage: contents.sh BUILD_FOLDER
# Makes the packages, reads their contents and dependencies, and builds an application against the unpacked tarball.
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
source "$here/../support/expect.sh"
"$here/../../packaging/make-packages.sh" "$1" "$scratch"
plugins=$(basename -s .yaml "$1"/lib/tenon/plugins/*.yaml)
cd "$scratch"

deb_files() { dpkg-deb --fsys-tarfile "$1"_*.deb | tar -t | sed -n 's/^\.\(.*[^/]\)$/\1/p' | sort; }
deb_needs() { dpkg-deb --field "$1"_*.deb Depends | sed 's/, /\n/g'; }
rpm_query() { rpm --query --package "$1"-[0-9]*.rpm "${@:2}"; }
rpm_files() { rpm_query "$1" --queryformat '[%{FILEMODES:perms} %{FILENAMES}\n]' | sed -n 's/^[^d][^ ]* //p' | sort; }
rpm_needs() { rpm_query "$1" --requires; }

# check PACKAGE NEEDED FILE...: both formats have the same files, and need no tool, driver or development package.
check() {
  local files format
  files=$(deb_files "$1")
  expect_equal "$(rpm_files "$1")" "$files"
  expect "$files" "^/usr/share/doc/$1/copyright$" "${@:3}"
  for format in deb rpm; do
    expect "$("${format}_needs" "$1")" "$2"
    expect_no "$("${format}_needs" "$1")" 'llvm|clang|cuda|nvidia|nvrtc|-dev|binutils|^(gcc|g\+\+|lld)'
  done
  echo "$files" >>all_files
}

same_library='^libtenon0 \(?= '
check libtenon0 '^libstdc' '^/usr/lib/libtenon.so.0$' '^/etc/tenon/tenon.yaml$' man5/tenon.yaml.5.gz LICENSE
check libtenon-dev "$same_library" include/tenon/tenon.hpp TenonConfig.cmake pkgconfig/tenon.pc 'libtenon.so$'
check tenon "$same_library" '^/usr/bin/tenon$' man1/tenon.1.gz completions/tenon
check tenon-sdk "$same_library" sdk/abi.h TenonSDKConfig.cmake tenon-sdk.pc template/backend.cpp bin/tenon-conformance
check tenon-compiler "$same_library" '^/usr/lib/tenon/tenon-compiler$'
for plugin in $plugins; do
  check "tenon-plugin-$plugin" '^tenon-abi-1$' "plugins/$plugin.yaml" "plugins/tenon-$plugin.so"
  expect_no "$(deb_needs "tenon-plugin-$plugin" && rpm_needs "tenon-plugin-$plugin")" 'libtenon|^tenon.*='
done
expect_equal "$(sort all_files | uniq --repeated)" ''
for format in deb rpm; do
  expect_no "$("${format}_needs" libtenon0)" 'opencl|tenon-'
  expect "$("${format}_needs" tenon-plugin-cpu)" '^tenon-compiler$'
  expect "$("${format}_needs" tenon-plugin-opencl)" 'libopencl1|libOpenCL.so.1'
done
expect "$(dpkg-deb --field libtenon0_*.deb Provides)" tenon-abi-1
expect "$(rpm_query libtenon0 --provides)" '^tenon-abi-1$' '^libtenon.so.0'
expect_equal "$(dpkg-deb --info libtenon0_*.deb conffiles)" /etc/tenon/tenon.yaml
expect "$(rpm_query libtenon0 --queryformat '[%{FILEFLAGS:fflags} %{FILENAMES}\n]')" '^cn /etc/tenon/tenon.yaml$'

prefix=$scratch/unpacked
mkdir "$prefix"
tar -x -f tenon-*.tar.gz -C "$prefix" --strip-components=1
expect_equal "$(cd "$prefix" && find . ! -type d | sed 's/^\./\/usr/' | sort)" "$(grep -v ^/etc all_files | sort)"
export TENON_DEVICE=cpu PKG_CONFIG_PATH=$prefix/lib/pkgconfig

cmake -S "$here/application" -B found -G Ninja -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build found
expect "$(ldd found/application)" "$prefix/lib/libtenon"
expect_equal "$(found/application)" 'cpu:0: 1 8 27'

read -r -a flags < <(pkg-config --cflags --libs tenon)
c++ -std=c++23 "$here/application/main.cpp" "${flags[@]}" -Wl,-rpath,"$(pkg-config --variable=libdir tenon)" -o by_hand
expect_equal "$(./by_hand)" 'cpu:0: 1 8 27'
[[ -f $(pkg-config --variable=plugindir tenon-sdk)/cpu.yaml ]] || fail 'tenon-sdk.pc names the wrong folder'

expect "$(zcat "$prefix/share/man/man1/tenon.1.gz")" '^.SS tenon cache clear$' 'global X'
# shellcheck source=packaging/completion.bash
source "$prefix/share/bash-completion/completions/tenon"
completions() {
  COMP_WORDS=("$prefix/bin/tenon" "$@") COMP_CWORD=$#
  _tenon "${COMP_WORDS[0]}" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
  echo "${COMPREPLY[*]}"
}
expect_equal "$(completions cache c)" clear
expect_equal "$(completions run k.cl --gl)" --global
expect_equal "$(completions run --device cp)" cpu
