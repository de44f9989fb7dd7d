if(NOT TARGET tenon_plugin_opencl)
  message(STATUS "The benchmarks are left out: their peers need OpenCL")
  return()
endif()
find_package(Boost REQUIRED CONFIG)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenCL REQUIRED)

add_executable(tenon_bench bare_opencl.cpp cancellation.cpp chart.cpp checked_mode.cpp cpu_kernels.cpp cpu_scaling.cpp interfaces.cpp main.cpp measure.cpp
                           opencl_driver.cpp report.cpp scale.cpp)
target_link_libraries(tenon_bench PRIVATE tenon_cli_data tenon_workloads tenon_test_support CLI11::CLI11
                                          nlohmann_json::nlohmann_json OpenCL::OpenCL)
add_dependencies(tenon_bench tenon_cli tenon_plugin_cpu tenon_plugin_opencl)
if(TARGET tenon_plugin_cuda)
  add_dependencies(tenon_bench tenon_plugin_cuda)
  target_sources(tenon_bench PRIVATE bare_cuda.cpp cuda_driver.cpp gpu_kernels.cpp)
  target_include_directories(tenon_bench SYSTEM PRIVATE ${TENON_CUDA_INCLUDE_DIR})
  target_compile_definitions(tenon_bench PRIVATE TENON_BENCH_CUDA)
  # The cuda plugin has CMake run again when these change.
  file(COPY ${PROJECT_SOURCE_DIR}/plugins/compiler/cuda/include/standard/
    DESTINATION ${PROJECT_BINARY_DIR}/tests/data/standard_headers)
  target_link_libraries(tenon_bench PRIVATE Tenon::sdk Boost::headers ${CMAKE_DL_LIBS})
endif()

# It times nothing worth reading, but every runtime must run and give the right result.
add_test(NAME Benchmarks.RunAndCheckTheirResults
  COMMAND tenon_bench --filter "tiny|small" --seconds 0.01 --json smoke.json --chart smoke.svg)
