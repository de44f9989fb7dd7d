name: opencl
library: @TENON_PLUGIN_LIBRARY@
abi: "1.0"
rank: 200
description: Every device of every OpenCL platform, through the ICD loader
