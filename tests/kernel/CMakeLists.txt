weft_test_program(kernel kernel weft::daemon weft_oracle interop_rig PkgConfig::IBUMAD)
target_sources(kernel_test PRIVATE ../simulation/rig.cpp)
weft_test_program(kernel verbs weft::probe interop_rig)
add_dependencies(verbs_test weftctl weftd)

# One test for CTest, because a boot takes longer than all that runs in it.
add_test(NAME kernel
  COMMAND ${PROJECT_SOURCE_DIR}/scripts/guest --program $<TARGET_FILE:kernel_test>
          --program $<TARGET_FILE:verbs_test> --program $<TARGET_FILE:weftctl> --program $<TARGET_FILE:weftd>
          sh -c "kernel_test && verbs_test")
set_tests_properties(kernel PROPERTIES LABELS kernel PROCESSORS 2)
