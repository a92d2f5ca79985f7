# One GPU a job, as a Slurm array. The sweep's folder, paths.data and paths.cache must be on a disk that all nodes share.
defaults:
  - submitit_slurm
  - _self_

name: xsteal
partition: null
gres: gpu:1
cpus_per_task: 4
mem_gb: 16
timeout_min: 240
array_parallelism: 32
