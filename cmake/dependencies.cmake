# The libraries of the programs, each with its least version. Those that only tests use are found in tests/.

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

find_package(CLI11 2.1...<2.5 REQUIRED) # 2.5 lays out --help anew, and the manual pages are made from that
find_package(CURL 7.80 REQUIRED) # CURLOPT_PREREQFUNCTION
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(spdlog 1.10 REQUIRED)
find_package(SQLite3 3.33 REQUIRED) # sqlite_schema
find_package(tl-expected 1.0 REQUIRED)
find_package(yaml-cpp 0.7 REQUIRED)
# From 0.8 on, its target has a namespace.
if(NOT TARGET yaml-cpp::yaml-cpp)
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()

pkg_check_modules(GNUTLS REQUIRED IMPORTED_TARGET gnutls>=3.6.5) # TLS 1.3
pkg_check_modules(IBUMAD REQUIRED IMPORTED_TARGET libibumad>=3.1) # umad_get_ca_device_list
pkg_check_modules(IBVERBS REQUIRED IMPORTED_TARGET libibverbs>=1.11) # ibv_query_gid_ex, in rdma-core 32
pkg_check_modules(MICROHTTPD REQUIRED IMPORTED_TARGET libmicrohttpd>=0.9.74) # MHD_HTTP_CONTENT_TOO_LARGE
pkg_check_modules(NCURSES REQUIRED IMPORTED_TARGET ncursesw>=6.0)
pkg_check_modules(SODIUM REQUIRED IMPORTED_TARGET libsodium>=1.0.14) # sodium_base642bin
pkg_check_modules(SYSTEMD REQUIRED IMPORTED_TARGET libsystemd>=239)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd>=1.4) # ZSTD_compressStream2

# OpenSM 3.3's, which state no version. They are linked in, since NVIDIA's OFED replaces the shared ones with a fork.
find_path(OPENSM_HEADERS complib/cl_nodenamemap.h PATH_SUFFIXES infiniband REQUIRED)
find_library(OPENSM_ARCHIVE libopensm.a REQUIRED)
find_library(OSMCOMP_ARCHIVE libosmcomp.a REQUIRED)
add_library(OpenSM::libraries INTERFACE IMPORTED)
target_include_directories(OpenSM::libraries INTERFACE ${OPENSM_HEADERS})
target_link_libraries(OpenSM::libraries INTERFACE ${OPENSM_ARCHIVE} ${OSMCOMP_ARCHIVE} Threads::Threads)
