// A subnet manager as the election sees it: this one, or another as it last answered.
#pragma once

#include <cstdint>

#include "base/clock.hpp"
#include "base/ids.hpp"
#include "partition/lineage.hpp"
#include "wire/subnet.hpp"

namespace weft::sm {

enum class Kin : std::uint8_t {
    foreign,  // not Weft, or never heard
    weft,
    peer,  // a Weft that has proved that it has this one's secret
};

enum class Standing : std::uint8_t {
    accepted,
    unlisted,   // sm.managers lacks it
    other_key,  // its SM_Key is not this one's
};

enum class Presence : std::uint8_t {
    answering,
    silent,    // it may only be busy
    given_up,  // it has been silent for too long
    gone,      // its port no longer says that it has a manager
};

struct ManagerRecord {
    Guid guid;  // of its port
    std::uint8_t priority = 0;
    wire::SmState state{};
    Lid lid;
    std::uint32_t activity = 0;
    Kin kin = Kin::foreign;
    Standing standing = Standing::accepted;
    Presence presence = Presence::answering;
    TimePoint last_heard;

    // Only a Weft tells these.
    bool has_secret = false;
    bool declines = false;
    bool has_copy = false;
    std::uint64_t policy_digest = 0;
    partition::Stamp stamp;

    bool is_master() const { return state == wire::SmState::master; }
    bool takes_part() const { return standing == Standing::accepted && presence == Presence::answering; }
    bool has_policy() const { return kin == Kin::foreign || policy_digest != 0; }
};

}  // namespace weft::sm
