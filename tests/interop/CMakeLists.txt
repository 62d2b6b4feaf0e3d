# The real programs, against peers that we did not write: ibsim, the stock tools, OpenSM, Prometheus and curl.
pkg_check_modules(IBMAD REQUIRED IMPORTED_TARGET libibmad)

add_library(weft_tap MODULE tap/tap.cpp)
target_include_directories(weft_tap PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(weft_tap PRIVATE PkgConfig::IBUMAD ${CMAKE_DL_LIBS})

add_library(weft_whole_mads MODULE tap/whole_mads.cpp)
target_compile_options(weft_whole_mads PRIVATE -U_FORTIFY_SOURCE)  # which has a read() of its own
target_link_libraries(weft_whole_mads PRIVATE PkgConfig::IBUMAD ${CMAKE_DL_LIBS})

add_library(weft_mock_host MODULE tap/host.cpp)
target_link_libraries(weft_mock_host PRIVATE PkgConfig::IBUMAD ${CMAKE_DL_LIBS})

add_library(weft_full_disk MODULE tap/full_disk.cpp)
target_link_libraries(weft_full_disk PRIVATE ${CMAKE_DL_LIBS})

add_executable(sa-client client/sa_client.cpp)
target_link_libraries(sa-client PRIVATE PkgConfig::IBUMAD)
set_target_properties(sa-client PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# What starts and watches those programs, here and in the comparison with OpenSM.
file(GLOB rig CONFIGURE_DEPENDS rig/*.cpp)
add_library(interop_rig STATIC ${rig})
target_compile_options(interop_rig PRIVATE -O0)
target_link_libraries(interop_rig PUBLIC weft_test_support nlohmann_json::nlohmann_json)
target_compile_definitions(interop_rig PUBLIC
  WEFT_PROGRAMS="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
  WEFT_PEERS="${PROJECT_BINARY_DIR}/peers/usr/sbin:${PROJECT_BINARY_DIR}/peers/usr/bin"
  WEFT_MSTFLINT="${PROJECT_BINARY_DIR}/peers/mstflint/usr"
  WEFT_MSTFLINT_LIBRARIES="${PROJECT_BINARY_DIR}/peers/mstflint/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}"
  WEFT_TAP="$<TARGET_FILE:weft_tap>"
  WEFT_SHIM="/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/umad2sim/libumad2sim.so")

weft_test(interop interop weft::sim_server interop_rig PkgConfig::IBMAD)
file(GLOB differential CONFIGURE_DEPENDS differential/*.cpp)
target_sources(interop_test PRIVATE ${differential})
# libibmad's header and OpenSM's define the same names.
set_source_files_properties(firmware_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(interop_test SYSTEM PRIVATE ${OPENSM_HEADERS})
target_compile_definitions(interop_test PRIVATE WEFT_SLURM="${PROJECT_BINARY_DIR}/peers/slurm/usr"
  WEFT_SLURM_PLUGINS="${PROJECT_BINARY_DIR}/peers/slurm/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/slurm-wlm"
  WEFT_SA_CLIENT="$<TARGET_FILE:sa-client>"
  WEFT_WHOLE_MADS="$<TARGET_FILE:weft_whole_mads>" WEFT_MOCK_HOST="$<TARGET_FILE:weft_mock_host>")
add_dependencies(interop_test weftd weftctl weft-sim weft_tap weft_whole_mads weft_mock_host sa-client)

weft_test(interop manual weft::weftctl interop_rig)
target_compile_definitions(manual_test PRIVATE WEFT_SOURCE="${PROJECT_SOURCE_DIR}")
add_dependencies(manual_test weftd weftctl weft_tap)

weft_test(interop accidents interop_rig)
target_compile_definitions(accidents_test PRIVATE WEFT_FULL_DISK="$<TARGET_FILE:weft_full_disk>"
  WEFT_SCHEMA_4="${CMAKE_CURRENT_SOURCE_DIR}/accidents/schema_4")
add_dependencies(accidents_test weftd weftctl weft-sim weft_tap weft_full_disk)

weft_test(interop network weft::ufm interop_rig)
target_compile_definitions(network_test PRIVATE WEFT_OPENAPI="${PROJECT_BINARY_DIR}/packaging/openapi.json"
  WEFT_API_REFERENCE="${PROJECT_BINARY_DIR}/packaging/api-reference.md")
add_dependencies(network_test weftd weftctl weft_tap references)
