// A subnet manager as the election sees it: this one, or another as it last answered.
#pragma once

#include <cstdint>

#include "base/clock.hpp"
#include "base/ids.hpp"
#include "wire/between_managers.hpp"

namespace weft::election {

enum class PeerKind : std::uint8_t {
    foreign,  // not Weft, or never heard
    weft,
    peer,  // a Weft that has proved that it has this one's secret
};

enum class Standing : std::uint8_t {
    accepted,
    unlisted,   // it is not enrolled, and so is ignored
    other_key,  // its SM_Key is not this one's
};

enum class Presence : std::uint8_t {
    answering,
    silent,    // it may only be busy
    given_up,  // it has been silent for too long
    gone,      // its port no longer says that it has a manager
};

struct SmRecord {
    Guid guid;  // of its port
    std::uint8_t priority = 0;
    wire::SmState state{};
    Lid lid;
    std::uint32_t activity = 0;
    std::uint64_t sm_key = 0;  // as it showed it
    PeerKind kind = PeerKind::foreign;
    bool is_enrolled = false;
    Standing standing = Standing::accepted;
    Presence presence = Presence::answering;
    bool was_heard = false;
    TimePoint last_heard;

    // Only a Weft tells these. See wire::SmInfoExtension.
    bool has_given_secret = false;
    bool declines = false;
    bool has_copy = false;
    bool has_claim = false;
    bool applies_policy = false;
    std::uint64_t policy_digest = 0;
    wire::LogPosition head;

    bool is_master() const { return state == wire::SmState::master; }
    bool takes_part() const { return standing == Standing::accepted && presence == Presence::answering; }
    bool has_policy() const { return kind == PeerKind::foreign || policy_digest != 0; }
};

}  // namespace weft::election
