file(GLOB shipped CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/config/tenon.* ${PROJECT_SOURCE_DIR}/config/examples/*)
tenon_add_test_data(config ${shipped})

find_package(nlohmann_json REQUIRED)
tenon_add_test(core_tests UNOPTIMIZED
  SOURCES cache_test.cpp configuration_test.cpp discovery_test.cpp fake_backend.cpp kill_test.cpp
          process_test.cpp settings_test.cpp
  LIBRARIES tenon_test_support Tenon::sdk nlohmann_json::nlohmann_json
  DEPENDS tenon_plugin_cpu)
