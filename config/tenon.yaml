# yaml-language-server: $schema=/usr/share/tenon/config/tenon.schema.json
#
# Tenon's settings, each with its default. To change one, remove the '#' before it and before its sections.
# `tenon config check FILE` validates a file. `tenon config` shows what is in force, and where it came from.
#
# Later wins: /etc/tenon/tenon.yaml, /etc/tenon/conf.d/*.yaml, ~/.config/tenon/tenon.yaml, the file in TENON_CONFIG,
# the variables TENON_DEVICE, TENON_CACHE_DIR and TENON_LOG, and the program's own options.

# Selectors, such as [cuda, "opencl:gpu", cpu]. The first that exists is the default device.
# Empty: a GPU, else the CPU.
#default_device: []

# More folders to search for plugins. A relative path starts from this file's folder.
#plugin_paths: []

#log:
#  level: warn                  # debug, info, warn, error or off. Messages go to standard error.

#cache:
#  enabled: true
#  directory: ~/.cache/tenon    # Follows XDG_CACHE_HOME. Not used if another user can write to it.
#  max_size: 2GiB               # Past this, the least recently used entries go.
#  lock_timeout: 20             # Seconds to wait for another process that compiles the same kernel.

#compile:
#  optimization: 3              # 0 to 3.
#  fast_math: false             # Trades floating-point accuracy for speed.
#  debug: false
#  line_info: false             # Line tables for profilers.
#  warnings_as_errors: false
#  timeout: 300                 # Seconds for one build.
#  memory_limit: 4GiB           # For one compiler worker.
#  workers: 4                   # Compiler workers that may run at once.

#queue:
#  depth: 4096                  # Unfinished commands in a queue, past which a submission waits.

# A trace of compiles, copies and launches, for Perfetto. There is none unless a file is named:
#   trace: {file: /tmp/tenon-trace.json}

# A section for a plugin that is not installed is no error, so one file can serve a whole cluster.
#backends:
#  cpu:
#    enabled: true              # A disabled plugin is never loaded.
#    pool_limit: 1GiB           # Freed memory that each context keeps for reuse.
#    threads: 0                 # 0 follows the affinity mask and the container's quota.
#    processor: native          # Or an LLVM processor that this machine can run, such as x86-64-v3.
#    vectorize: true
#    specialize: background     # When to compile again for a launch's sizes and arguments. Or always, or never.
#    form: -1                   # Times the forms of specialized code. 0 keeps to the compiler's guess.
#  cuda:
#    enabled: true
#    pool_limit: 1GiB
#    devices: []                # CUDA ordinals, in this order. Empty: all.
#    specialize: background     # As for cpu, and for OpenCL C alone.
#    nvrtc: ""                  # The NVRTC library. Empty: the newest one found that suits the driver.
#  opencl:
#    enabled: true
#    pool_limit: 1GiB
