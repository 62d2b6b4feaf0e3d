pkg_check_modules(IBVERBS REQUIRED IMPORTED_TARGET libibverbs)
weft_module(USES base wire local PRIVATE PkgConfig::IBVERBS)
