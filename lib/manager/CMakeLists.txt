weft_module(USES base mad fabric config partition history archive store sm pm tenancy admin)
