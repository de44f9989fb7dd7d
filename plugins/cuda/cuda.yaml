name: cuda
library: @TENON_PLUGIN_LIBRARY@
abi: "1.0"
rank: 300
description: NVIDIA GPUs, through the CUDA driver
device_types: [gpu]
settings:
  devices:
    type: integer_list
    default: []
    description: The CUDA ordinals to use, in this order. Empty means all.
  specialize:
    type: string
    default: background
    choices: [background, always, never]
    description: When to compile a kernel again for its sizes and arguments.
  nvrtc:
    type: string
    default: ""
    description: The NVRTC library that compiles CUDA C++. Empty means the newest one found that suits the driver.
