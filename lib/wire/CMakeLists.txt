weft_module(USES base PRIVATE OpenSM::libraries)
