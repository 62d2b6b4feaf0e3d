find_package(PkgConfig REQUIRED)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
weft_module(USES base wire fabric config history store PRIVATE PkgConfig::ZSTD)
