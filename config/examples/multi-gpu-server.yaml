# A server with several NVIDIA GPUs, where each rank of a job takes one. Copy it to /etc/tenon/conf.d.
# No CPU follows in the list, so a job whose GPU is missing fails instead of crawling.
default_device: "cuda:local_rank"
cache:
  max_size: 16GiB
  lock_timeout: 120
compile:
  workers: 16
backends:
  cuda:
    pool_limit: 16GiB
  opencl:
    enabled: false    # It would list every GPU a second time.
