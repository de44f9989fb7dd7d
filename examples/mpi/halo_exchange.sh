#!/usr/bin/env bash
#SBATCH --job-name=halo_exchange
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=8
#SBATCH --time=00:10:00
#
# usage: sbatch halo_exchange.sh PROGRAM [SELECTOR]
# On nodes without GPUs, add --gpus-per-node=0 and give the selector cpu:local_rank.
set -euo pipefail

# Some releases of srun do not inherit --cpus-per-task.
srun --cpus-per-task="$SLURM_CPUS_PER_TASK" --cpu-bind=cores "$1" "${2:-cuda:local_rank}" 16384 1000
