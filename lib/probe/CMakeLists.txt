weft_module(USES base wire local rdma)
