weft_module(USES base wire local PRIVATE PkgConfig::IBVERBS)
