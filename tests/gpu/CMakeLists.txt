set(backends tenon-compiler tenon_plugin_cpu tenon_plugin_cuda tenon_plugin_opencl)

tenon_add_test(drivers_test SOURCES drivers_test.cpp includes_test.cpp
  LIBRARIES tenon_test_support Tenon::sdk DEPENDS ${backends})

if(TARGET tenon_plugin_opencl)
  find_package(OpenCL REQUIRED)
  target_sources(drivers_test PRIVATE opencl_test.cpp)
  target_link_libraries(drivers_test PRIVATE OpenCL::OpenCL)

  add_library(opencl_layer MODULE opencl_layer.cpp)
  set_target_properties(opencl_layer PROPERTIES CXX_VISIBILITY_PRESET hidden
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/stand-in)
  target_include_directories(opencl_layer SYSTEM PRIVATE ${OpenCL_INCLUDE_DIR})
  add_dependencies(drivers_test opencl_layer)
endif()

if(TARGET tenon_plugin_cuda)
  target_sources(drivers_test PRIVATE cuda_lulls_test.cpp cuda_test.cpp cuda_variants_test.cpp nvrtc_test.cpp
    stand_in_test.cpp)
  target_link_libraries(drivers_test PRIVATE tenon_nvrtc)

  add_library(stand_in_driver SHARED stand_in_driver.cpp)
  set_target_properties(stand_in_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1 CXX_VISIBILITY_PRESET hidden
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/stand-in)
  target_include_directories(stand_in_driver SYSTEM PRIVATE ${TENON_CUDA_INCLUDE_DIR})
  add_dependencies(drivers_test stand_in_driver)
  if(TENON_SANITIZE)
    # Its functions declare only the parameters that they use.
    target_compile_options(stand_in_driver PRIVATE -fno-sanitize=function)
  endif()

  add_library(pytorch_guest MODULE pytorch_guest.cpp)
  target_link_libraries(pytorch_guest PRIVATE Tenon::tenon)
  set_target_properties(pytorch_guest PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  foreach(order IN ITEMS TenonFirst PyTorchFirst)
    add_test(NAME PyTorch.${order} COMMAND sh -c "command -v python3 || exit 77; exec python3 \"$@\"" sh
      ${CMAKE_CURRENT_SOURCE_DIR}/pytorch_test.py $<TARGET_FILE:pytorch_guest> ${order})
    set_tests_properties(PyTorch.${order} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
  endforeach()

  find_library(TENON_CUDART cudart HINTS ${TENON_CUDA_INCLUDE_DIR}/.. PATH_SUFFIXES lib64 lib)
  find_library(TENON_CUBLAS cublas HINTS ${TENON_CUDA_INCLUDE_DIR}/.. PATH_SUFFIXES lib64 lib)
  if(TENON_CUDART AND TENON_CUBLAS)
    tenon_add_test(cuda_interop_test UNOPTIMIZED SOURCES cuda_interop_test.cpp
      LIBRARIES tenon_test_support Tenon::cuda ${TENON_CUDART} ${TENON_CUBLAS} DEPENDS ${backends})
    target_include_directories(cuda_interop_test SYSTEM PRIVATE ${TENON_CUDA_INCLUDE_DIR})
  else()
    message(STATUS "The CUDA interop tests are left out: the CUDA runtime or cuBLAS was not found")
  endif()
endif()
