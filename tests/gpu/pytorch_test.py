"""usage: pytorch_test.py GUEST_LIBRARY TenonFirst|PyTorchFirst

Tenon and PyTorch in one process, on a real GPU. The exit status 77 means that PyTorch or a GPU is missing.
"""
import ctypes
import importlib.util
import os
import sys

if not importlib.util.find_spec("torch"):
    sys.exit(77)
if not os.path.exists("/dev/nvidiactl") and os.environ.get("TENON_TEST_REQUIRE_GPU") != "1":
    sys.exit(77)

guest = ctypes.CDLL(sys.argv[1])
guest.guest_use_stream.argtypes = [ctypes.c_void_p]
guest.guest_increment.argtypes = [ctypes.c_void_p, ctypes.c_size_t]
guest.guest_work_alone.argtypes = [ctypes.c_float]
guest.guest_work_alone.restype = ctypes.c_float
if sys.argv[2] == "TenonFirst":
    assert guest.guest_work_alone(1) == 2

import torch

# Zeros become 30 only if the stream keeps both libraries' work in order.
for stream in torch.cuda.default_stream(), torch.cuda.Stream():
    with torch.cuda.stream(stream):
        x = torch.zeros(1 << 22, device="cuda")
        guest.guest_use_stream(stream.cuda_stream)
        for _ in range(4):
            guest.guest_increment(x.data_ptr(), x.numel())
            x *= 2
        assert bool((x == 30).all())

graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    x *= 2
    assert guest.guest_work_alone(2) == 3

guest.guest_close()
graph.replay()
assert bool((x == 60).all())
