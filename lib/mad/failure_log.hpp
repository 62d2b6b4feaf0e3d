// The latest requests that were refused or never answered, for a bug report. Their keys are blanked.
#pragma once

#include <deque>
#include <map>
#include <vector>

#include "mad/transport.hpp"

namespace weft::mad {

struct Exchange {
    WallTime at;
    Packet request;
    std::optional<wire::Mad> response;
};

class FailureLog {
public:
    void add(Exchange exchange);
    std::vector<Exchange> all() const;  // the oldest first

private:
    // Each kind has its own room, so that probes of a dead node push nothing else out.
    using Kind = std::tuple<wire::MadClass, wire::AttributeId, wire::Method, bool>;
    static constexpr std::size_t kept_of_a_kind = 8;

    std::map<Kind, std::deque<Exchange>> kinds_;
};

}  // namespace weft::mad
