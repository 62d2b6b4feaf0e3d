// Moves and checks that scenarios of several subjects share.
#pragma once

#include "soak/scenario/stage.hpp"

namespace weft::soak {

using Reply = std::optional<Result<policy::Outcome>>;

// `reply` must outlive the command.
inline void begin_change(Machine& machine, policy::Change change, Reply& reply) {
    machine.run(Stage::keep_reply(
        machine.manager().change_policy(std::move(change), policy::Requester{"alice"}), reply));
}

inline policy::Change removal_of(const std::string& host, const std::string& partition) {
    return policy::RemoveMembers{partition, {config::HostName{host}}};
}

inline policy::Change addition_of(const std::string& host, const std::string& partition) {
    return policy::AddMembers{partition, {config::HostName{host}}, config::Membership::full};
}

inline void run_steps(Stage& stage, unsigned steps) {
    stage.loop.run_until([&] { return steps-- == 0; }, 1min);
}

// A master on that host can no longer trust what it has read of the fabric.
inline void replug(Stage& stage, const std::string& host) {
    stage.network.unplug({host});
    stage.network.plug({host});
}

inline void lose_requests(Stage& stage, const std::string& host, wire::AttributeId attribute) {
    stage.network.set_loss({host}, {.share = 1, .attribute = attribute});
}

inline void lose_nothing(Stage& stage, const std::string& host) {
    stage.network.set_loss({host}, {});
}

// By either its own table or its switch port's.
inline bool has_key(const Stage& stage, const std::string& host, PKey key) {
    return stage.holds(host, key) || stage.admits(host, key);
}

}  // namespace weft::soak
