#!/usr/bin/env bash
# usage: fetch_content.sh BUILD_FOLDER
# Builds an outside project that fetches the checkout's last commit, and runs its kernel.
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
source "$here/../support/expect.sh"

cmake -S "$here/application" -B "$1" -G Ninja -DTENON_GIT_URL="file://$(git -C "$here" rev-parse --show-toplevel)" \
  -DTENON_GIT_TAG="$(git -C "$here" rev-parse HEAD)" >/dev/null
cmake --build "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
expect_equal "$(TENON_DEVICE=cpu "$1/application")" 'cpu:0: 1 8 27'
echo 'passed: an application with FetchContent'
