# A tool of the build, which is not installed.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(weft-reference ${sources})
set_target_properties(weft-reference PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(weft-reference PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
target_compile_options(weft-reference PRIVATE -O0 -U_FORTIFY_SOURCE)
target_link_libraries(weft-reference PRIVATE weft::weftctl nlohmann_json::nlohmann_json)
