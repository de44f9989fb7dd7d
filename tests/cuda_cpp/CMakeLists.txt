file(GLOB sources CONFIGURE_DEPENDS *.cpp)
tenon_add_test(cuda_cpp_test SOURCES ${sources}
  LIBRARIES tenon_test_support DEPENDS tenon-compiler tenon_plugin_cpu tenon_plugin_cuda)

file(GLOB kernels CONFIGURE_DEPENDS kernels/*)
tenon_add_test_data(cuda_cpp ${kernels})
