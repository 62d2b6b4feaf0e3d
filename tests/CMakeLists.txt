find_package(GTest 1.12 REQUIRED)

# weft_test_program(<suite> <name> <libraries>): one program, <name>_test, from every source in the current
# folder's subfolder <name>, or in the folder itself if the name is the suite's.
function(weft_test_program suite name)
  if(name STREQUAL suite)
    file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  else()
    file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  endif()
  add_executable(${name}_test ${sources})
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_include_directories(${name}_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  # Test bodies gain nothing from optimisation, and build in less than half the time without it.
  target_compile_options(${name}_test PRIVATE -O0 -U_FORTIFY_SOURCE)
  target_link_libraries(${name}_test PRIVATE ${ARGN} GTest::gmock_main)
endfunction()

# The same, with each of its tests known to CTest. The suite is their label.
function(weft_test suite name)
  weft_test_program(${suite} ${name} ${ARGN})
  gtest_discover_tests(${name}_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} DISCOVERY_MODE PRE_TEST
                       PROPERTIES LABELS ${suite} TIMEOUT 300)
endfunction()

include(GoogleTest)
foreach(suite IN ITEMS support oracle unit simulation soak fuzz interop kernel package bench compare)
  add_subdirectory(${suite})
endforeach()
