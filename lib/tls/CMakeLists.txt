weft_module(USES base config PRIVATE PkgConfig::GNUTLS)
