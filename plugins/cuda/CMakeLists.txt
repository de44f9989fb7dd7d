find_path(TENON_CUDA_INCLUDE_DIR cudaTypedefs.h HINTS ${CUDAToolkit_ROOT} ENV CUDA_PATH ENV CUDA_HOME
  PATHS /usr/local/cuda /opt/cuda PATH_SUFFIXES include DOC "The folder that holds cuda.h and nvrtc.h")
if(EXISTS ${TENON_CUDA_INCLUDE_DIR}/nvrtc.h)
  file(STRINGS ${TENON_CUDA_INCLUDE_DIR}/nvrtc.h recent_enough REGEX nvrtcSetFlowCallback)
endif()
if(NOT recent_enough)
  message(STATUS "The cuda plugin is left out: the headers of CUDA 12.8 or later were not found (set CUDA_PATH)")
  return()
endif()
find_package(Boost REQUIRED CONFIG)

# What applications include to reach the plugin's own extension.
add_library(tenon_cuda INTERFACE)
add_library(Tenon::cuda ALIAS tenon_cuda)
target_include_directories(tenon_cuda INTERFACE include)
target_link_libraries(tenon_cuda INTERFACE Tenon::sdk)
install(DIRECTORY include/ TYPE INCLUDE COMPONENT sdk)

# NVRTC has no standard library, so it gets the headers that CUDA C++ has on the cpu backend.
file(GLOB standard_headers CONFIGURE_DEPENDS ../compiler/cuda/include/standard/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${standard_headers})
foreach(header IN LISTS standard_headers)
  cmake_path(GET header FILENAME name)
  file(READ ${header} content)
  string(APPEND embedded "{\"${name}\", R\"header(${content})header\"},\n")
endforeach()
file(CONFIGURE OUTPUT standard_headers.inc CONTENT "@embedded@" @ONLY)

# Apart from the plugin because it needs no GPU, so it can be tested without one.
add_library(tenon_nvrtc STATIC chaining.cpp reductions.cpp debug_info.cpp nvrtc.cpp nvrtc_library.cpp signatures.cpp)
set_target_properties(tenon_nvrtc PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_include_directories(tenon_nvrtc INTERFACE . PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(tenon_nvrtc SYSTEM PUBLIC ${TENON_CUDA_INCLUDE_DIR})
target_link_libraries(tenon_nvrtc PUBLIC Tenon::sdk Boost::headers Threads::Threads ${CMAKE_DL_LIBS})

tenon_add_plugin(cuda MANIFEST cuda.yaml
  SOURCES compiler.cpp context.cpp device.cpp driver.cpp engine.cpp extension.cpp graph.cpp launch.cpp lulls.cpp
          module.cpp plugin.cpp parallel_copy.cpp primary.cpp queue.cpp staging.cpp)
target_link_libraries(tenon_plugin_cuda PRIVATE Tenon::cuda tenon_nvrtc)
