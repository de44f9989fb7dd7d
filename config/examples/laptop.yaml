# A laptop: stay on the CPU so that the GPU can sleep, leave cores for the desktop, and keep the cache small.
# Copy it to ~/.config/tenon/tenon.yaml. TENON_DEVICE=gpu overrides it for one command.
default_device: cpu
cache:
  max_size: 256MiB
compile:
  workers: 2
backends:
  cpu:
    threads: 4
    pool_limit: 256MiB
