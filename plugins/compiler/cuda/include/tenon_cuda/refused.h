// What only a GPU can run is declared, so that its use gets an error that names it.
#pragma once

typedef unsigned long long cudaTextureObject_t;
typedef unsigned long long cudaSurfaceObject_t;
typedef struct CUstream_st* cudaStream_t;
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };
enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };
enum { cudaTextureType1D = 1, cudaTextureType2D, cudaTextureType3D };

#define __TENON_REFUSED_FUNCTION(name, what)      \
  template <class _T = void, class... _Arguments> \
  __TENON_REFUSED(what " (" #name ") run")        \
  _T name(_Arguments...);
#define __TENON_REFUSED_TEXTURE(shape)                    \
  __TENON_REFUSED_FUNCTION(tex##shape, "textures")        \
  __TENON_REFUSED_FUNCTION(tex##shape##Lod, "textures")   \
  __TENON_REFUSED_FUNCTION(tex##shape##Grad, "textures")  \
  __TENON_REFUSED_FUNCTION(surf##shape##read, "surfaces") \
  __TENON_REFUSED_FUNCTION(surf##shape##write, "surfaces")
__TENON_REFUSED_TEXTURE(1D)
__TENON_REFUSED_TEXTURE(2D)
__TENON_REFUSED_TEXTURE(3D)
__TENON_REFUSED_TEXTURE(1DLayered)
__TENON_REFUSED_TEXTURE(2DLayered)
__TENON_REFUSED_TEXTURE(Cubemap)
__TENON_REFUSED_TEXTURE(CubemapLayered)
__TENON_REFUSED_FUNCTION(tex1Dfetch, "textures")
__TENON_REFUSED_FUNCTION(tex2Dgather, "textures")

#define __TENON_REFUSED_QUERY(R, name, A) __TENON_REFUSED("address-space intrinsics (" #name ") run") R name(A);
#define __TENON_REFUSED_SPACE(Name, name)                              \
  __TENON_REFUSED_QUERY(unsigned, __is##Name, const void*)             \
  __TENON_REFUSED_QUERY(size_t, __cvta_generic_to_##name, const void*) \
  __TENON_REFUSED_QUERY(void*, __cvta_##name##_to_generic, size_t)
__TENON_REFUSED_SPACE(Global, global)
__TENON_REFUSED_SPACE(Shared, shared)
__TENON_REFUSED_SPACE(Constant, constant)
__TENON_REFUSED_SPACE(GridConstant, grid_constant)
__TENON_REFUSED_SPACE(Local, local)

__TENON_REFUSED("named barriers (__barrier_sync) run") void __barrier_sync(unsigned);
__TENON_REFUSED("named barriers (__barrier_sync_count) run") void __barrier_sync_count(unsigned, unsigned);

/// Clang turns <<<>>> into a call of this.
__host__ __device__ int cudaConfigureCall(dim3, dim3, size_t = 0, cudaStream_t = nullptr) __attribute__((
    __unavailable__("a launch with <<<>>> is host code or dynamic parallelism, and neither is supported")));
