# Everything but main is a library, so that tests can speak the protocol.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(weft_sim_server STATIC ${sources})
add_library(weft::sim_server ALIAS weft_sim_server)
target_include_directories(weft_sim_server PUBLIC ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(weft_sim_server PUBLIC weft::loop weft::sim)

add_executable(weft-sim main.cpp)
target_compile_definitions(weft-sim PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
target_link_libraries(weft-sim PRIVATE weft::sim_server)
install(TARGETS weft-sim)
