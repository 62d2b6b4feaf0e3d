// Ownership of libibverbs' objects, without its header.
#pragma once

#include <memory>

struct ibv_context;
struct ibv_cq;
struct ibv_mr;
struct ibv_pd;
struct ibv_qp;

namespace weft::rdma {

struct Release {
    void operator()(ibv_context* context) const;
    void operator()(ibv_cq* queue) const;
    void operator()(ibv_mr* region) const;
    void operator()(ibv_pd* domain) const;
    void operator()(ibv_qp* pair) const;
};

template <class Object>
using Handle = std::unique_ptr<Object, Release>;

}  // namespace weft::rdma
