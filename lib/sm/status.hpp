// How the subnet manager is doing.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.hpp"
#include "base/ids.hpp"
#include "base/problem.hpp"
#include "election/sm_record.hpp"
#include "mad/client.hpp"

namespace weft::sm {

enum class Role : std::uint8_t { discovering, master, standby, observing };

constexpr std::string_view to_string(Role role) {
    switch (role) {
        case Role::discovering: return "discovering";
        case Role::master: return "master";
        case Role::standby: return "standby";
        case Role::observing: break;
    }
    return "observing";
}

struct HandoverRequest {
    std::optional<std::string> to;  // a port's name
    bool force = false;
    bool dry_run = false;
    std::string requested_by;
};

// One turn of the loop that found something to look at.
struct SweepReport {
    std::string cause;
    WallTime ended;
    Duration took{};
    std::uint64_t gets = 0;
    std::uint64_t sets = 0;
};

struct Status {
    Role role = Role::discovering;  // master only once its term has brought the fabric up
    election::SmRecord self;
    std::vector<election::SmRecord> others;
    std::vector<Problem> problems;
    std::uint64_t sweeps = 0;
    std::optional<SweepReport> last_sweep;
    mad::ClientStatistics smps;
};

}  // namespace weft::sm
