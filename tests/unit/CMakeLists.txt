# Each folder tests the module of its name. Tests run in the top folder of the source tree.
file(GLOB folders LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *)
list(REMOVE_ITEM folders CMakeLists.txt)
foreach(module IN LISTS folders)
  weft_test(unit ${module} weft::${module} weft_test_support)
endforeach()

# libibmad's field tables are the second opinion on the codecs.
pkg_check_modules(IBMAD REQUIRED IMPORTED_TARGET libibmad)
target_link_libraries(wire_test PRIVATE PkgConfig::IBMAD)

# Trees are checked together with real routes, and written to the simulated fabric.
target_link_libraries(multicast_test PRIVATE weft::routing)
target_link_libraries(sm_test PRIVATE weft::sim)
