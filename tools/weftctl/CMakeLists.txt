# Everything but main is a library, so that tests can run commands.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(weft_weftctl STATIC ${sources})
add_library(weft::weftctl ALIAS weft_weftctl)
target_include_directories(weft_weftctl PUBLIC ${PROJECT_SOURCE_DIR}/tools)
target_compile_definitions(weft_weftctl PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
target_link_libraries(weft_weftctl PUBLIC weft::admin weft::migration weft::probe weft::tls
  PRIVATE CLI11::CLI11 CURL::libcurl PkgConfig::NCURSES)

add_executable(weftctl main.cpp)
target_link_libraries(weftctl PRIVATE weft::weftctl)
install(TARGETS weftctl)
