add_library(tenon_sdk INTERFACE)
add_library(Tenon::sdk ALIAS tenon_sdk)
set_target_properties(tenon_sdk PROPERTIES EXPORT_NAME sdk)
target_include_directories(tenon_sdk INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                               $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(tenon_sdk INTERFACE cxx_std_20)
install(DIRECTORY include/ TYPE INCLUDE COMPONENT sdk)

# Between the core and the compiler worker only, so it is not installed.
add_library(tenon_protocol INTERFACE)
target_include_directories(tenon_protocol INTERFACE protocol)
target_link_libraries(tenon_protocol INTERFACE Tenon::sdk)

include(cmake/TenonAddPlugin.cmake)
