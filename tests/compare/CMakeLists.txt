# weft_compare puts weftd and OpenSM through the same events on ibsim. fabric-client is its way onto the fabric.

file(GLOB sources CONFIGURE_DEPENDS client/*.cpp)
add_executable(fabric-client ${sources})
target_include_directories(fabric-client PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(fabric-client PRIVATE weft::routing weft::sim weft_test_support PkgConfig::IBUMAD)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(weft_compare ${sources})
target_compile_options(weft_compare PRIVATE -O0)
target_compile_definitions(weft_compare PRIVATE WEFT_FABRIC_CLIENT="$<TARGET_FILE:fabric-client>")
target_link_libraries(weft_compare PRIVATE interop_rig weft::sim weft::weftctl CURL::libcurl)
add_dependencies(weft_compare weftd weftctl weft-sim weft_tap fabric-client)

set_target_properties(fabric-client weft_compare PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
