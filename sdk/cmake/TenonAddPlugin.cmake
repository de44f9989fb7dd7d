# tenon_add_plugin(<name> MANIFEST <file> SOURCES <file>...
#                  [CONFORMANCE [<option>...]] [PACKAGE_CONTACT <text>] [UNINSTALLED_IN <folder>])
#
# Makes the target tenon_plugin_<name>: a library that exports only the entry point, built and installed beside its
# manifest where Tenon looks for plugins. In the manifest, @TENON_PLUGIN_NAME@, @TENON_PLUGIN_LIBRARY@ and
# @TENON_PLUGIN_ABI@ are filled in.
#
# CONFORMANCE      adds the test <name>.conformance, which runs tenon-conformance with those options.
# PACKAGE_CONTACT  adds the target `package`, for the project's one plugin. CPACK_ variables set earlier are kept.
# UNINSTALLED_IN   builds it in that folder instead, and installs nothing.
function(tenon_add_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "MANIFEST;PACKAGE_CONTACT;UNINSTALLED_IN" "SOURCES;CONFORMANCE")
  if(NOT name MATCHES "^[a-z0-9_-]+$" OR NOT arg_MANIFEST OR NOT arg_SOURCES OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "tenon_add_plugin takes a name of lower-case letters, digits, '_' and '-', then "
                        "MANIFEST <file> and SOURCES <file>...; it was given: ${ARGV}")
  endif()
  set(target tenon_plugin_${name})
  set(folder ${PROJECT_BINARY_DIR}/${TENON_PLUGIN_DIRECTORY})
  if(arg_UNINSTALLED_IN)
    set(folder ${arg_UNINSTALLED_IN})
  endif()

  add_library(${target} MODULE ${arg_SOURCES})
  target_link_libraries(${target} PRIVATE Tenon::sdk)
  if(NOT WIN32)
    target_link_options(${target} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plugin.map)
  endif()
  if(CMAKE_CXX_COMPILER_ID MATCHES Clang AND NOT WIN32)
    include(CheckCXXSymbolExists)
    check_cxx_symbol_exists(_LIBCPP_VERSION version TENON_USES_LIBCXX)
  endif()
  if(TENON_USES_LIBCXX)
    # Linked dynamically, part of its exception handling would bind to the host's libstdc++, and corrupt the heap.
    target_link_options(${target} PRIVATE $<$<LINK_LANGUAGE:CXX>:-static-libstdc++>)
  endif()
  # The empty expression keeps a multi-configuration generator from adding a folder, away from the manifest.
  set_target_properties(${target} PROPERTIES
    PREFIX ""
    OUTPUT_NAME tenon-${name}
    LIBRARY_OUTPUT_DIRECTORY ${folder}$<0:>
    C_VISIBILITY_PRESET hidden
    CXX_VISIBILITY_PRESET hidden)

  set(TENON_PLUGIN_NAME ${name})
  set(TENON_PLUGIN_LIBRARY tenon-${name}${CMAKE_SHARED_MODULE_SUFFIX})
  configure_file(${arg_MANIFEST} ${folder}/${name}.yaml @ONLY)
  if(NOT arg_UNINSTALLED_IN)
    install(TARGETS ${target} LIBRARY DESTINATION ${TENON_PLUGIN_DIRECTORY} COMPONENT plugin-${name})
    install(FILES ${folder}/${name}.yaml DESTINATION ${TENON_PLUGIN_DIRECTORY} COMPONENT plugin-${name})
  endif()
  if(DEFINED arg_CONFORMANCE OR "CONFORMANCE" IN_LIST arg_KEYWORDS_MISSING_VALUES)
    add_test(NAME ${name}.conformance COMMAND Tenon::conformance ${folder}/${name}.yaml ${arg_CONFORMANCE})
  endif()
  if(arg_PACKAGE_CONTACT)
    _tenon_package_plugin(${name} "${arg_PACKAGE_CONTACT}")
  endif()
endfunction()

function(_tenon_package_plugin name contact)
  macro(_tenon_default variable)
    if(NOT DEFINED ${variable})
      set(${variable} "${ARGN}")
    endif()
  endmacro()
  string(REPLACE _ - package tenon-plugin-${name})
  string(REGEX MATCH "^[0-9]+" major ${TENON_PLUGIN_ABI})
  _tenon_default(CPACK_PACKAGE_NAME ${package})
  _tenon_default(CPACK_PACKAGE_CONTACT "${contact}")
  _tenon_default(CPACK_PACKAGE_DESCRIPTION "The ${name} backend for the Tenon compute runtime.")
  _tenon_default(CPACK_INCLUDE_TOPLEVEL_DIRECTORY OFF)
  _tenon_default(CPACK_STRIP_FILES ON)
  if(WIN32)
    _tenon_default(CPACK_GENERATOR ZIP)
  else()
    _tenon_default(CPACK_GENERATOR TGZ DEB)
    _tenon_default(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    _tenon_default(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    _tenon_default(CPACK_DEBIAN_PACKAGE_DEPENDS tenon-abi-${major})
    _tenon_default(CPACK_RPM_FILE_NAME RPM-DEFAULT)
    _tenon_default(CPACK_RPM_PACKAGE_REQUIRES tenon-abi-${major})
  endif()
  include(CPack)
endfunction()
