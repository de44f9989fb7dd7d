// What depends on the compile options, and so cannot be precompiled.
#pragma once

#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) ((__VA_ARGS__) ? (void)0 : __tenon_fail("failed the assertion '" #__VA_ARGS__ "'"))
#endif

#ifdef __TENON_DEFAULT_DEVICE__
#pragma clang force_cuda_host_device begin
#endif
