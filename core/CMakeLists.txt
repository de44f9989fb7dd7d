find_package(Boost 1.74 REQUIRED CONFIG)
find_package(nlohmann_json REQUIRED)
find_package(spdlog REQUIRED)
find_package(yaml-cpp REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)

add_library(tenon SHARED
  src/base/errors.cpp
  src/base/files.cpp
  src/base/log.cpp
  src/base/platform_${platform}.cpp
  src/base/text.cpp
  src/base/trace.cpp
  src/compile/cache.cpp
  src/compile/compiler_service.cpp
  src/compile/program.cpp
  src/compile/source.cpp
  src/config/configuration.cpp
  src/config/declaration.cpp
  src/config/manifest.cpp
  src/config/yaml.cpp
  src/devices/backend.cpp
  src/devices/context.cpp
  src/devices/device.cpp
  src/devices/exit.cpp
  src/devices/host.cpp
  src/devices/plugin_library.cpp
  src/devices/runtime.cpp
  src/devices/selection.cpp
  src/engine.cpp
  src/execute.cpp
  src/memory/element_types.cpp
  src/memory/pool.cpp
  src/memory/region.cpp
  src/memory/resource.cpp
  src/memory/unified.cpp
  src/queues/event.cpp
  src/queues/graph.cpp
  src/queues/grid.cpp
  src/queues/lane.cpp
  src/queues/launch.cpp
  src/queues/mapping.cpp
  src/queues/packing.cpp
  src/queues/queue.cpp
  src/queues/transfer.cpp)
add_library(Tenon::tenon ALIAS tenon)
# The cross-build is never incremental or linted, so it is quickest as one unit.
if(NOT WIN32)
  tenon_unity_by_folder(tenon)
endif()
set_target_properties(tenon PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)
target_compile_features(tenon PUBLIC cxx_std_23)
target_compile_definitions(tenon PRIVATE TENON_BUILDING_LIBRARY TENON_VERSION="${PROJECT_VERSION}")
target_include_directories(tenon
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE src ${XXHASH_INCLUDE_DIR})
target_link_libraries(tenon
  PUBLIC Threads::Threads
  PRIVATE tenon_protocol Boost::headers nlohmann_json::nlohmann_json spdlog::spdlog yaml-cpp ${XXHASH_LIBRARY}
          ${CMAKE_DL_LIBS})
if(NOT WIN32)
  target_link_options(tenon PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/cmake/exports.map LINKER:-Bsymbolic-functions)
endif()

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Tenon)
write_basic_package_version_file(TenonConfigVersion.cmake COMPATIBILITY SemanticVersion)
install(TARGETS tenon EXPORT TenonTargets LIBRARY COMPONENT library NAMELINK_COMPONENT development
        RUNTIME COMPONENT library ARCHIVE COMPONENT development)
install(DIRECTORY include/ TYPE INCLUDE COMPONENT development)
install(EXPORT TenonTargets NAMESPACE Tenon:: DESTINATION ${package_folder} COMPONENT development)
install(FILES cmake/TenonConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/TenonConfigVersion.cmake
        DESTINATION ${package_folder} COMPONENT development)

add_subdirectory(cli)
