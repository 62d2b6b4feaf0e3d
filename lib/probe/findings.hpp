// Why a probe did not pass, in the fabric's terms.
#pragma once

#include <optional>
#include <string>

#include "probe/pattern.hpp"

namespace weft::probe {

struct Finding {
    std::string code;  // for scripts
    std::string message;
    std::string likely_cause;  // empty if the message says it all
    std::optional<rdma::Completion> completion;
};

// What else was known when a request failed.
struct FailureContext {
    PKey own_key;
    PKey peer_key;
    std::uint64_t requests_succeeded = 0;
    bool listener_has_gone = false;
    bool only_small_packets_passed = false;
};

Finding explain(const rdma::Completion& failed, const FailureContext& known);
Finding explain(const Damage& damage, Pattern pattern);
Finding not_a_member(std::string_view port, PKey partition);

}  // namespace weft::probe
