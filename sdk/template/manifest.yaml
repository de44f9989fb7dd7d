name: @TENON_PLUGIN_NAME@
library: @TENON_PLUGIN_LIBRARY@
abi: "@TENON_PLUGIN_ABI@"
description: Runs kernels on the calling thread
rank: 0                        # Among devices of one type, a higher rank comes first.
device_types: [accelerator]    # A search for another type does not load the library.
settings:
  group_size:
    type: integer
    default: 256
    minimum: 1
    maximum: 1024
    description: The largest group to choose for a launch that names none.
