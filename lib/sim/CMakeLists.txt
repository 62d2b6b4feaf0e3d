weft_module(USES base wire mad topology)
