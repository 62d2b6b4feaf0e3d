weft_module(USES base wire mad fabric config partition history archive store sm sa pm cc tenancy replica admin)
