add_library(tenon_sdk INTERFACE)
add_library(Tenon::sdk ALIAS tenon_sdk)
set_target_properties(tenon_sdk PROPERTIES EXPORT_NAME sdk)
target_include_directories(tenon_sdk INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                               $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(tenon_sdk INTERFACE cxx_std_23)

# Between the core and the compiler worker only, so it is not installed.
add_library(tenon_protocol INTERFACE)
target_include_directories(tenon_protocol INTERFACE protocol)
target_link_libraries(tenon_protocol INTERFACE Tenon::sdk)

file(READ include/tenon/sdk/abi.h header)
string(REGEX MATCH "TENON_ABI_MAJOR ([0-9]+)\n#define TENON_ABI_MINOR ([0-9]+)" version "${header}")
set(TENON_PLUGIN_ABI ${CMAKE_MATCH_1}.${CMAKE_MATCH_2} CACHE INTERNAL "The ABI's version")
set(TENON_PLUGIN_DIRECTORY ${library_folder}/tenon/plugins CACHE INTERNAL "Where plugins lie, under the prefix")
include(cmake/TenonAddPlugin.cmake)

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/TenonSDK)
configure_package_config_file(cmake/TenonSDKConfig.cmake.in TenonSDKConfig.cmake INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(TenonSDKConfigVersion.cmake VERSION ${TENON_PLUGIN_ABI} COMPATIBILITY SameMajorVersion)
install(TARGETS tenon_sdk EXPORT TenonSDKTargets)
install(EXPORT TenonSDKTargets NAMESPACE Tenon:: DESTINATION ${package_folder} COMPONENT sdk)
install(FILES cmake/TenonAddPlugin.cmake cmake/plugin.map ${CMAKE_CURRENT_BINARY_DIR}/TenonSDKConfig.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/TenonSDKConfigVersion.cmake
        DESTINATION ${package_folder} COMPONENT sdk)
install(DIRECTORY include/ TYPE INCLUDE COMPONENT sdk)
install(DIRECTORY template DESTINATION ${CMAKE_INSTALL_DATADIR}/tenon COMPONENT sdk)
install(DIRECTORY examples/ DESTINATION ${CMAKE_INSTALL_DATADIR}/tenon/plugin-examples COMPONENT sdk)

add_subdirectory(conformance)
