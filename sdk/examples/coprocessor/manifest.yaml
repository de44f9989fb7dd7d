name: @TENON_PLUGIN_NAME@
library: @TENON_PLUGIN_LIBRARY@
abi: "@TENON_PLUGIN_ABI@"
description: A simulated stack machine with memory of its own
device_types: [accelerator]
settings:
  memory: {type: size, default: 16MiB, minimum: 1MiB, description: The device's memory.}
  latency: {type: integer, default: 0, minimum: 0, description: Microseconds that each transfer waits for the bus.}
