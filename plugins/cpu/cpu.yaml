name: cpu
description: The processor's own cores and vector units
library: @TENON_PLUGIN_LIBRARY@
abi: "1.0"
rank: 100
device_types: [cpu]
settings:
  threads:
    type: integer
    default: 0
    minimum: 0
    maximum: 4096
    description: Threads that run one launch. 0 follows the affinity mask and the container's quota.
  vectorize:
    type: bool
    default: true
    description: Run work-items in vector lanes. Off, each runs alone, which gives the same results slowly.
  processor:
    type: string
    default: native
    description: The LLVM processor to compile for, such as x86-64-v3. This machine must be able to run its code.
  specialize:
    type: string
    default: background
    choices: [background, always, never]
    description: When to compile a kernel again for its sizes and arguments.
  form:
    type: integer
    default: -1
    minimum: -1
    maximum: 15
    description: Which form of specialized code runs. -1 times them and keeps the quickest, and 0 is the compiler's guess.
