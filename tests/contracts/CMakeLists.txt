find_package(nlohmann_json REQUIRED)
find_package(OpenCL REQUIRED)
tenon_add_test(contract_tests UNOPTIMIZED
  SOURCES arguments_test.cpp buffer_test.cpp compile_test.cpp context_test.cpp engine_test.cpp graph_test.cpp
          injection_test.cpp injector.cpp provider_test.cpp queue_test.cpp stall.cpp
  LIBRARIES tenon_test_support Tenon::sdk nlohmann_json::nlohmann_json OpenCL::OpenCL ${CMAKE_DL_LIBS}
  DEPENDS tenon_plugin_cpu tenon_plugin_cuda tenon_plugin_opencl)
