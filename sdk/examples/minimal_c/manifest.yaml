name: @TENON_PLUGIN_NAME@
library: @TENON_PLUGIN_LIBRARY@
abi: "@TENON_PLUGIN_ABI@"
description: A fixed-function device, written in C
device_types: [accelerator]
