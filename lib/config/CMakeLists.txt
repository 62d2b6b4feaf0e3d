weft_module(USES base wire PRIVATE yaml-cpp::yaml-cpp OpenSM::libraries)
