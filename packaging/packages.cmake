# Each package's name, description and dependencies. CPack reads this for each format, and adds the shared libraries that
# the package's files need.
set(library libtenon${CPACK_PACKAGE_VERSION_MAJOR})
set(version ${CPACK_PACKAGE_VERSION})

# Dependencies are in Debian's syntax, which loses its parentheses for RPM.
function(describe component name section summary text)
  cmake_parse_arguments(PARSE_ARGV 5 arg "" "DEPENDS;RECOMMENDS;SUGGESTS;PROVIDES" "")
  string(TOUPPER ${component} key)
  set(debian CPACK_DEBIAN_${key})
  set(rpm CPACK_RPM_${key})
  string(CONCAT text "Tenon compiles compute kernels at run time, and runs them on whichever\n"
                     "backend is installed.\n\n${text}")
  set(${debian}_PACKAGE_NAME ${name} PARENT_SCOPE)
  set(${debian}_PACKAGE_SECTION ${section} PARENT_SCOPE)
  set(${debian}_DESCRIPTION "${summary}\n${text}" PARENT_SCOPE)
  set(${rpm}_PACKAGE_NAME ${name} PARENT_SCOPE)
  set(${rpm}_PACKAGE_SUMMARY "${summary}" PARENT_SCOPE)
  set(${rpm}_PACKAGE_DESCRIPTION "${text}" PARENT_SCOPE)
  set(debian_fields DEPENDS RECOMMENDS SUGGESTS PROVIDES)
  set(rpm_fields REQUIRES SUGGESTS SUGGESTS PROVIDES)
  foreach(field rpm_field IN ZIP_LISTS debian_fields rpm_fields)
    if(arg_${field})
      string(REGEX REPLACE "[()]" "" plain "${arg_${field}}")
      set(${debian}_PACKAGE_${field} "${arg_${field}}" PARENT_SCOPE)
      set(${rpm}_PACKAGE_${rpm_field} "${plain}" PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

set(same_library "${library} (= ${version})")
describe(runtime ${library} libs "compute runtime with backend plugins"
  "This package holds the library. It has no device without a plugin."
  PROVIDES "libtenon (= ${version}), ${CPACK_TENON_ABI}")
describe(development libtenon-dev libdevel "compute runtime: headers for applications"
  "This package holds the C++ headers, and the files for CMake and pkg-config."
  DEPENDS "${same_library}")
describe(command tenon science "compute runtime: the tenon command"
  "This package holds the command that lists devices and runs kernels."
  DEPENDS "${same_library}" SUGGESTS "tenon-plugin-cpu, tenon-plugin-cuda, tenon-plugin-opencl")
describe(sdk tenon-sdk devel "compute runtime: kit for writing backends"
  "This package holds the plugin ABI, a template plugin and conformance tests."
  DEPENDS "${same_library}" RECOMMENDS tenon-compiler)
describe(compiler tenon-compiler science "compute runtime: kernel compiler"
  "This package holds the compiler for OpenCL C and CUDA C++ that backends use."
  DEPENDS "${same_library}")
describe(plugin-cpu tenon-plugin-cpu science "compute runtime: CPU backend"
  "This plugin runs OpenCL C and CUDA C++ on the processor's own cores."
  DEPENDS "${CPACK_TENON_ABI}, tenon-compiler")
describe(plugin-cuda tenon-plugin-cuda science "compute runtime: CUDA backend"
  "This plugin runs kernels on NVIDIA GPUs. It loads the driver and NVRTC if\nthey are there, and needs tenon-compiler for OpenCL C."
  DEPENDS ${CPACK_TENON_ABI} RECOMMENDS tenon-compiler)
describe(plugin-opencl tenon-plugin-opencl science "compute runtime: OpenCL backend"
  "This plugin runs kernels on every installed OpenCL driver. With\ntenon-compiler it checks their arguments more closely."
  DEPENDS ${CPACK_TENON_ABI} RECOMMENDS tenon-compiler)
# The plugin opens the loader at run time, so no tool finds this one.
string(APPEND CPACK_DEBIAN_PLUGIN-OPENCL_PACKAGE_DEPENDS ", ocl-icd-libopencl1 | libopencl1")
string(APPEND CPACK_RPM_PLUGIN-OPENCL_PACKAGE_REQUIRES ", libOpenCL.so.1()(64bit)")

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SOURCE tenon)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY >=)
# CPack would put this before each package's own summary.
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "")

set(CPACK_RPM_COMPONENT_INSTALL ON)
set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
set(CPACK_RPM_PACKAGE_LICENSE Apache-2.0)
set(CPACK_RPM_SPEC_MORE_DEFINE "%define _build_id_links none\n%define _binary_payload w6.gzdio")
set(CPACK_RPM_RUNTIME_USER_FILELIST "%config(noreplace) /etc/tenon/tenon.yaml")
set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION /usr/lib/cmake /usr/lib/pkgconfig /usr/share/bash-completion
    /usr/share/bash-completion/completions /usr/share/man /usr/share/man/man1 /usr/share/man/man5)
