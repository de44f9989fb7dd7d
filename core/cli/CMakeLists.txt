find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# What reads and writes the user's data, apart from the program so that tests can call it.
add_library(tenon_cli_data STATIC arguments.cpp array.cpp compare.cpp layout.cpp npy.cpp numbers.cpp)
target_include_directories(tenon_cli_data PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} PRIVATE ../src)
target_link_libraries(tenon_cli_data PUBLIC Tenon::tenon Tenon::sdk)

add_executable(tenon_cli
  bench.cpp doctor.cpp json.cpp listings.cpp main.cpp output_file.cpp platform_${platform}.cpp run.cpp text.cpp)
target_link_libraries(tenon_cli PRIVATE tenon_cli_data CLI11::CLI11 nlohmann_json::nlohmann_json)

# The doctor names the packages of those bundled plugins that it does not find.
file(GLOB bundled CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/plugins/*/*.yaml)
list(TRANSFORM bundled REPLACE "^.*/(.*)\\.yaml$" "\"\\1\"")
list(JOIN bundled "," bundled)
set_source_files_properties(doctor.cpp PROPERTIES COMPILE_DEFINITIONS "TENON_BUNDLED_PLUGINS=${bundled}")

set_target_properties(tenon_cli PROPERTIES OUTPUT_NAME tenon)
tenon_make_command(tenon_cli)
install(TARGETS tenon_cli COMPONENT command)
