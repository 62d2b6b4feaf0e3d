# The event loop in real time, which weft-sim shares.
file(GLOB loop_sources signals.cpp system_loop.cpp thread_worker.cpp)
add_library(weft_loop STATIC ${loop_sources})
add_library(weft::loop ALIAS weft_loop)
target_include_directories(weft_loop PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(weft_loop PUBLIC weft::base Threads::Threads PRIVATE PkgConfig::SYSTEMD)

# The rest but main is a library too, so that tests can reach it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${loop_sources})
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(weft_daemon STATIC ${sources})
add_library(weft::daemon ALIAS weft_daemon)
target_include_directories(weft_daemon PUBLIC ${PROJECT_SOURCE_DIR})
file(RELATIVE_PATH web_folder ${CMAKE_INSTALL_FULL_SBINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/weft/web)
target_compile_definitions(weft_daemon PRIVATE WEFT_VERSION="${PROJECT_VERSION}" WEFT_WEB_FOLDER="${web_folder}")
target_link_libraries(weft_daemon
  PUBLIC weft::local weft::loop weft::manager weft::sim
  PRIVATE CLI11::CLI11 spdlog::spdlog PkgConfig::IBUMAD PkgConfig::MICROHTTPD PkgConfig::SYSTEMD)

add_executable(weftd main.cpp)
target_link_libraries(weftd PRIVATE weft::daemon)
install(TARGETS weftd DESTINATION ${CMAKE_INSTALL_SBINDIR})

# npm builds the page, and weftd does without it. In the build folder it finds the page as it does when installed.
install(DIRECTORY ${PROJECT_SOURCE_DIR}/web/dist/ DESTINATION ${CMAKE_INSTALL_DATADIR}/weft/web OPTIONAL)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/weft)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/web/dist ${PROJECT_BINARY_DIR}/share/weft/web SYMBOLIC)
