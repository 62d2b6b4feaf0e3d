// What a device would not do, and what is done in its place. docs/dev/firmware.md lists each.
#pragma once

#include <map>
#include <string>

#include "base/clock.hpp"
#include "base/ids.hpp"
#include "base/problem.hpp"

namespace weft::sm {

// Named for the attribute or field that the device has trouble with.
enum class Workaround : std::uint8_t {
    set_answer,
    description,
    port_info,
    port_state,
    extended_speeds,
    tuning,
    link_parameters,
    high_limit,
    client_reregister,
    enforcement,
    m_key,
    address,
    port_state_change,
    packet_life,
    invalid_lft_top,
    lft_top,
    lft_order,
    lft_read,
    lft,
    mft_top,
    mft_read,
    mft,
    pkey_read,
    pkey_table,
    pkey_pair,
    lanes,
    wildcards,
};

enum class Retry : std::uint8_t {
    never,           // nothing is lost, or the request is repeated anyway
    after_clearing,  // it is noted again if the device still refuses
    until_success,   // routes keep off the switch until it has done better
};

struct WorkaroundTerms {
    std::string_view remedy;  // as `status` words it
    Retry retry = Retry::never;
    Problem::Severity severity = Problem::Severity::warning;
};

WorkaroundTerms terms_of(Workaround kind);

// Of one device. What concerns all of it is noted under port 0.
class Workarounds {
public:
    using Key = std::pair<Workaround, PortNumber>;

    bool has(Workaround kind, PortNumber port = {}) const { return evidence_.contains({kind, port}); }
    void note(Workaround kind, PortNumber port, std::string evidence) {
        evidence_[{kind, port}] = std::move(evidence);
    }
    void forget(Workaround kind, PortNumber port = {}) { evidence_.erase({kind, port}); }
    const std::map<Key, std::string>& all() const { return evidence_; }

    // True at growing intervals, for as long as any is worth trying again.
    bool take_retry(TimePoint now);
    bool awaits_retry() const;  // or has yet to start its intervals over

private:
    static constexpr Duration first_wait = 5s;
    static constexpr Duration longest_wait = 5min;

    std::map<Key, std::string> evidence_;
    TimePoint next_retry_;
    Duration wait_ = first_wait;
};

}  // namespace weft::sm
