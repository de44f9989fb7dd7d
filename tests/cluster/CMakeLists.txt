foreach(case IN ITEMS StencilMatchesOneRank RanksGetTheirOwnDevicesAndCores SixteenRanksCompileOnce
                      RanksOutliveACompilerThatStallsOrDies)
  add_test(NAME Cluster.${case} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/mpi.sh ${PROJECT_BINARY_DIR} ${case})
  set_tests_properties(Cluster.${case} PROPERTIES TIMEOUT 120 LABELS toolchain)
endforeach()
