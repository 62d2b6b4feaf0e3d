# These take the packages that `./dev package` has left.
foreach(part IN ITEMS contents installed)
  add_test(NAME package.${part} COMMAND tests/package/${part}.sh ${PROJECT_BINARY_DIR}/packages
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(package.${part} PROPERTIES LABELS package PROCESSORS 2)
endforeach()
