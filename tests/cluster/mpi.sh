#!/usr/bin/env bash
# usage: mpi.sh BUILD_FOLDER CASE
# Runs ranks on this machine under Open MPI.
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
source "$here/../support/expect.sh"
readonly tenon=$1/bin/tenon stencil=$1/examples/mpi/halo_exchange
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
cd "$scratch"

ranks() { timeout 100 mpirun --oversubscribe -n "$@" 2>&1 </dev/null; }
count() { grep -c -E -e "$2" <<<"$1" || true; }

printf '#include "helpers.h"\nkernel void twice(global int* x) { x[get_global_id(0)] *= 2; }\n' >twice.cl
touch helpers.h
readonly run_twice=("$tenon" run twice.cl --device cpu:local_rank --global 2 'x=[20,21]' --print x)

# sixteen_ranks COMPILATIONS
sixteen_ranks() {
  local output
  output=$(TENON_LOG=debug ranks 16 "${run_twice[@]}") || fail "$output"
  expect_equal "$(count "$output" 'x = \[40, 42\]')" 16
  expect "$(count "$output" 'cache miss')" "^($1)$"
}

# Leaves the process $holder suspended in the middle of compiling, with the lock on the cache entry.
suspend_a_compilation() {
  rm -rf "$TENON_CACHE_DIR"
  printf '#if __INCLUDE_LEVEL__ < 16\n#include "helpers.h"\n#include "helpers.h"\n#endif\n' >helpers.h
  : >holder.log
  TENON_LOG=debug "${run_twice[@]}" >holder.log 2>&1 &
  holder=$!
  trap 'kill -KILL "$holder" 2>/dev/null; rm -rf "$scratch"' EXIT
  until grep -q 'cache miss' holder.log; do sleep 0.01; done
  kill -STOP "$holder"
  : >helpers.h
}

case $2 in
  StencilMatchesOneRank)
    alone=$(ranks 1 "$stencil" cpu:local_rank 101 60 | grep checksum)
    # A plain loop in double gives this heat.
    expect "$alone" '^heat 9089.2'
    expect_equal "$(ranks 4 "$stencil" cpu:local_rank 101 60 | grep checksum)" "$alone"
    ;;
  RanksGetTheirOwnDevicesAndCores)
    expect "$(OCL_ICD_FILENAMES='' OCL_ICD_VENDORS=pocl.icd POCL_DEVICES='basic basic' ranks 3 "$stencil" opencl:local_rank 6 1)" \
      'rank 0: .* opencl:0' 'rank 1: .* opencl:1' 'rank 2: .* opencl:0'
    expect_equal "$(count "$(ranks 2 --bind-to hwthread:overload-allowed "$stencil" cpu:local_rank 6 1)" 'units: 1$')" 2
    ;;
  SixteenRanksCompileOnce)
    sixteen_ranks 1
    ;;
  RanksOutliveACompilerThatStallsOrDies)
    suspend_a_compilation
    echo 'cache: {lock_timeout: 1}' >impatient.yaml
    TENON_CONFIG=$scratch/impatient.yaml sixteen_ranks '[1-9]|1[0-6]'
    kill -KILL "$holder"
    suspend_a_compilation
    sixteen_ranks 1 &
    waiters=$!
    sleep 2
    kill -KILL "$holder"
    trap 'rm -rf "$scratch"' EXIT
    wait "$waiters"
    ;;
esac
