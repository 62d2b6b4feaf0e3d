#include "rdma/work.hpp"

#include <infiniband/verbs.h>

namespace weft::rdma {
namespace {

constexpr bool is_code(Status status, ibv_wc_status code) {
    return static_cast<ibv_wc_status>(status) == code;
}
static_assert(is_code(Status::success, IBV_WC_SUCCESS) && is_code(Status::flushed, IBV_WC_WR_FLUSH_ERR) &&
              is_code(Status::remote_access, IBV_WC_REM_ACCESS_ERR) &&
              is_code(Status::retry_exceeded, IBV_WC_RETRY_EXC_ERR));

constexpr std::string_view adapter_fault = "a fault of this adapter or its driver; see the kernel's log";
constexpr std::string_view unused_service =
    "this status belongs to a service that was not used, so suspect the adapter or its driver";

}  // namespace

StatusWords words_for(Status status) {
    switch (static_cast<std::uint32_t>(status)) {
        case IBV_WC_SUCCESS: return {"success", "success", ""};
        case IBV_WC_LOC_LEN_ERR:
            return {"local_length", "local length error", "the message is longer than this port can carry"};
        case IBV_WC_LOC_QP_OP_ERR: return {"local_queue_pair", "local queue pair error", adapter_fault};
        case IBV_WC_LOC_PROT_ERR:
            return {"local_protection", "local protection error",
                    "this adapter cannot reach its own buffer; the fabric is not at fault"};
        case IBV_WC_WR_FLUSH_ERR:
            return {"flushed", "flushed",
                    "the queue pair was stopped from outside, as when its adapter is reset or removed"};
        case IBV_WC_BAD_RESP_ERR:
            return {"bad_response", "bad response",
                    "the answer does not fit the request: the ends disagree on the MTU, or two ports share "
                    "an address"};
        case IBV_WC_LOC_ACCESS_ERR: return {"local_access", "local access error", adapter_fault};
        case IBV_WC_REM_INV_REQ_ERR:
            return {"remote_invalid_request", "remote invalid request",
                    "the path works, but the peer does not allow the operation, has too many reads at once, "
                    "or expects another MTU"};
        case IBV_WC_REM_ACCESS_ERR:
            return {"remote_access", "remote access error",
                    "the path works, but the remote key is wrong or stale, or does not cover that memory"};
        case IBV_WC_REM_OP_ERR:
            return {"remote_operation", "remote operation error",
                    "the path works, but the peer's adapter failed; see the kernel's log there"};
        case IBV_WC_RETRY_EXC_ERR:
            return {"retry_exceeded", "retry exceeded", "no shared partition, or no route"};
        case IBV_WC_RNR_RETRY_EXC_ERR:
            return {
                "receiver_not_ready", "receiver not ready",
                "the path works, but the peer kept asking for time, as it does for memory that is paged out"};
        case IBV_WC_REM_ABORT_ERR:
            return {"remote_abort", "remote abort", "the path works, but the peer gave the operation up"};
        case IBV_WC_FATAL_ERR: return {"fatal", "fatal error", adapter_fault};
        case IBV_WC_RESP_TIMEOUT_ERR:
            return {"response_timeout", "response timeout",
                    "the peer fell silent, or there is no route back"};
        case IBV_WC_GENERAL_ERR: return {"general", "general error", adapter_fault};
        case IBV_WC_MW_BIND_ERR: return {"memory_window", "memory window error", unused_service};
        case IBV_WC_LOC_EEC_OP_ERR:
        case IBV_WC_LOC_RDD_VIOL_ERR:
        case IBV_WC_REM_INV_RD_REQ_ERR:
        case IBV_WC_INV_EECN_ERR:
        case IBV_WC_INV_EEC_STATE_ERR:
            return {"reliable_datagram", "reliable datagram error", unused_service};
        case IBV_WC_TM_ERR:
        case IBV_WC_TM_RNDV_INCOMPLETE: return {"tag_matching", "tag matching error", unused_service};
        default: return {"unknown", "unknown status", "the driver is newer than Weft; see the kernel's log"};
    }
}

std::string_view to_string(Operation operation) {
    return operation == Operation::write ? "write" : "read";
}

}  // namespace weft::rdma
