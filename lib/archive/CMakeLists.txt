weft_module(USES base wire fabric config history store PRIVATE PkgConfig::ZSTD)
