tenon_add_test(opencl_c_test
  SOURCES language_test.cpp numbers_test.cpp
  LIBRARIES tenon_test_support
  DEPENDS tenon-compiler tenon_plugin_cpu tenon_plugin_cuda)
