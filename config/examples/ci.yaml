# Continuous integration: one known device, strict builds, and a cache that the job can save and restore.
# Keep it in the repository, and name it in TENON_CONFIG.
default_device: cpu
log:
  level: info
cache:
  directory: .tenon-cache    # Beside this file.
  max_size: 512MiB
compile:
  warnings_as_errors: true
  line_info: true
  timeout: 60
backends:
  cuda:
    enabled: false
  opencl:
    enabled: false
