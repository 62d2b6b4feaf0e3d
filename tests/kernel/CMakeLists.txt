pkg_check_modules(IBUMAD REQUIRED IMPORTED_TARGET libibumad)
weft_test_program(kernel kernel weft::daemon weft_test_support PkgConfig::IBUMAD)
target_sources(kernel_test PRIVATE ../simulation/rig.cpp)

# One test for CTest, because a boot takes longer than all that runs in it.
add_test(NAME kernel
  COMMAND ${PROJECT_SOURCE_DIR}/scripts/guest --program $<TARGET_FILE:kernel_test> kernel_test)
set_tests_properties(kernel PROPERTIES LABELS kernel PROCESSORS 2)
