#!/usr/bin/env bash
# usage: build-outside.sh BUILD_FOLDER
# Follows docs/plugins.md with nothing but an installed Tenon. The template is built with Clang and libc++, and must
# then work in one process with plugins that GCC built.
set -euo pipefail

# shellcheck source=tests/support/expect.sh
source "$(dirname "$0")/../support/expect.sh"
prefix=$scratch/tenon
cmake --install "$1" --prefix "$prefix" --component library command sdk compiler plugin-cpu >/dev/null
cd "$scratch"
set -x

build_and_install() {
  cp -r "$prefix/share/tenon/$1" "$2"
  cmake -S "$2" -B "$2/build" -DCMAKE_PREFIX_PATH="$prefix" "${@:3}"
  cmake --build "$2/build"
  ctest --test-dir "$2/build" --output-on-failure --no-tests=error
  cmake --install "$2/build"
  [[ $(nm -D --defined-only -j "$prefix"/lib*/tenon/plugins/tenon-"$2".so) == tenon_plugin_entry ]]
}
build_and_install template acme -DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_CXX_FLAGS=-stdlib=libc++
build_and_install plugin-examples/minimal_c minimal

(($(wc -l <acme/backend.cpp) < 250))
[[ $(nm -C "$prefix"/lib*/tenon/plugins/tenon-acme.so | grep -c std::__1::) != 0 ]]
echo 'kernel void k(global int* x) { x[get_global_id(0)] *= 3; }' >k.cl
[[ $("$prefix/bin/tenon" run k.cl --device acme --compare cpu --global 2 'x=[1,2]' --print x) == 'x = [3, 6]'* ]]
echo 'kernel void k() { no }' >bad.cl
[[ $("$prefix/bin/tenon" run bad.cl --device acme --global 1 2>&1) == *bad.cl:1:* ]]

cmake --build acme/build --target package
package=(acme/build/tenon-plugin-acme_1.0.0_*.deb)
[[ $(dpkg-deb --field "${package[0]}" Depends) == *tenon-abi-1*libc6* ]]
[[ $(dpkg-deb --contents "${package[0]}") == *" ./usr/lib"*/tenon/plugins/acme.yaml*/tenon-acme.so* ]]
[[ $(tar -t -f acme/build/tenon-plugin-acme-*.tar.gz) == lib* ]]
