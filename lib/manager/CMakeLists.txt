weft_module(USES base mad fabric config partition history store sm pm tenancy admin)
