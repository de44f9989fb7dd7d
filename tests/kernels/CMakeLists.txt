tenon_add_test(kernel_test
  SOURCES barrier_test.cpp checked_test.cpp cpu_test.cpp forms_test.cpp pocl_oracle.cpp random_kernel.cpp
          random_test.cpp
          ${PROJECT_SOURCE_DIR}/plugins/cpu/machine.cpp
  LIBRARIES tenon_test_support Tenon::sdk
  DEPENDS tenon_plugin_cpu tenon_plugin_opencl tenon_plugin_cuda)
target_include_directories(kernel_test PRIVATE ${PROJECT_SOURCE_DIR}/plugins/cpu)
find_package(OpenCL REQUIRED)
target_link_libraries(kernel_test PRIVATE OpenCL::OpenCL)
target_compile_definitions(kernel_test PRIVATE CL_TARGET_OPENCL_VERSION=120)
