install(FILES tenon.yaml tenon.schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/tenon/config COMPONENT library)
install(DIRECTORY examples DESTINATION ${CMAKE_INSTALL_DATADIR}/tenon/config COMPONENT library)
