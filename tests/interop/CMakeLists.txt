# The real programs, against peers that we did not write: ibsim, the stock tools, OpenSM, Prometheus and curl.
find_package(nlohmann_json REQUIRED)
pkg_check_modules(IBUMAD REQUIRED IMPORTED_TARGET libibumad)

add_library(weft_tap MODULE tap/tap.cpp)
target_link_libraries(weft_tap PRIVATE PkgConfig::IBUMAD ${CMAKE_DL_LIBS})

add_executable(sa-client client/sa_client.cpp)
target_link_libraries(sa-client PRIVATE PkgConfig::IBUMAD)
set_target_properties(sa-client PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

weft_test(interop interop weft::sim_server weft_test_support nlohmann_json::nlohmann_json)
file(GLOB rig CONFIGURE_DEPENDS rig/*.cpp differential/*.cpp)
target_sources(interop_test PRIVATE ${rig})
find_path(IB_TYPES_FOLDER iba/ib_types.h PATH_SUFFIXES infiniband REQUIRED)
target_include_directories(interop_test SYSTEM PRIVATE ${IB_TYPES_FOLDER})
target_compile_definitions(interop_test PRIVATE
  WEFT_PROGRAMS="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
  WEFT_PEERS="${PROJECT_BINARY_DIR}/peers/usr/sbin:${PROJECT_BINARY_DIR}/peers/usr/bin"
  WEFT_SA_CLIENT="$<TARGET_FILE:sa-client>"
  WEFT_TAP="$<TARGET_FILE:weft_tap>"
  WEFT_SHIM="/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/umad2sim/libumad2sim.so")
add_dependencies(interop_test weftd weftctl weft-sim weft_tap sa-client)
