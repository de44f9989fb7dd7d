# The properties reach into the core, so they link its objects instead of the library.
add_library(tenon_properties STATIC command_properties.cpp core_properties.cpp
  $<TARGET_OBJECTS:tenon> $<TARGET_OBJECTS:tenon_cli_data>)
target_compile_options(tenon_properties PRIVATE -O0)
target_include_directories(tenon_properties PUBLIC ${PROJECT_SOURCE_DIR}/sdk
  PRIVATE $<TARGET_PROPERTY:tenon,INCLUDE_DIRECTORIES> ${PROJECT_SOURCE_DIR}/core)
find_package(Boost REQUIRED)
find_package(spdlog REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(yaml-cpp REQUIRED)
get_target_property(libraries tenon LINK_LIBRARIES)
target_link_libraries(tenon_properties PRIVATE ${libraries})

tenon_add_test(property_tests UNOPTIMIZED SOURCES seeded_test.cpp LIBRARIES tenon_properties)

if(TENON_SANITIZE MATCHES address)
  foreach(target IN ITEMS tenon tenon_cli_data tenon_properties)
    target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
  add_executable(tenon-fuzz fuzz.cpp)
  target_link_libraries(tenon-fuzz PRIVATE tenon_properties -fsanitize=fuzzer)
endif()
