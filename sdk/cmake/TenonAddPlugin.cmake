# tenon_add_plugin(<name> MANIFEST <file> SOURCES <file>...)
#
# Makes the target tenon_plugin_<name>: a library that exports only the entry point, built and installed beside its
# manifest in tenon/plugins. In the manifest, @TENON_PLUGIN_LIBRARY@ stands for the library's file name.
function(tenon_add_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" MANIFEST SOURCES)
  set(target tenon_plugin_${name})
  set(folder ${CMAKE_INSTALL_LIBDIR}/tenon/plugins)
  set(manifest ${PROJECT_BINARY_DIR}/${folder}/${name}.yaml)

  add_library(${target} MODULE ${arg_SOURCES})
  target_link_libraries(${target} PRIVATE Tenon::sdk)
  target_link_options(${target} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plugin.map)
  set_target_properties(${target} PROPERTIES
    PREFIX ""
    OUTPUT_NAME tenon-${name}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder}
    C_VISIBILITY_PRESET hidden
    CXX_VISIBILITY_PRESET hidden)

  set(TENON_PLUGIN_LIBRARY tenon-${name}${CMAKE_SHARED_MODULE_SUFFIX})
  configure_file(${arg_MANIFEST} ${manifest} @ONLY)
  install(TARGETS ${target} LIBRARY DESTINATION ${folder} COMPONENT plugin-${name})
  install(FILES ${manifest} DESTINATION ${folder} COMPONENT plugin-${name})
endfunction()
