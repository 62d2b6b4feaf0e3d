#include "rdma/handle.hpp"

#include <infiniband/verbs.h>

namespace weft::rdma {

void Release::operator()(ibv_context* context) const {
    ibv_close_device(context);
}

void Release::operator()(ibv_cq* queue) const {
    ibv_destroy_cq(queue);
}

void Release::operator()(ibv_mr* region) const {
    ibv_dereg_mr(region);
}

void Release::operator()(ibv_pd* domain) const {
    ibv_dealloc_pd(domain);
}

void Release::operator()(ibv_qp* pair) const {
    ibv_destroy_qp(pair);
}

}  // namespace weft::rdma
