// The administrator, who edits the policy and drains links whatever state the fabric is in, and does not wait
// for one reply before giving the next command.
#pragma once

#include <set>

#include "soak/invariants.hpp"

namespace weft::soak {

class Operator {
public:
    // Writes the first policy.
    Operator(World& world, Promises& promises, Invariants& invariants);

    void edit_files();  // on every machine
    void change_member();
    void create_or_delete_tenant();
    void drain_or_enable_link();
    void hand_over();

    // Each cable by its lower end. The master must know of these.
    const std::set<sim::PortIndex>& promised_drains() const { return drains_; }

private:
    Level random_level();
    void move_between_tenants(std::size_t host);
    Wishes write_files();
    Machine* machine_for_the_api();

    Task<> hand_over_from(Machine& machine);
    Task<> reload(Machine& machine, Wishes wishes);
    Task<> change(Machine& machine, policy::Change change, Wishes wishes);
    Task<> change_link(Machine& machine, sim::PortIndex port, sm::LinkAction action);
    void take_reply(const Machine& machine, const std::string& command, const Wishes& wishes,
                    const Result<policy::Outcome>& reply);

    World& world_;
    Promises& promises_;
    Invariants& invariants_;
    std::vector<std::array<Level, tenants.size()>> files_;  // by host
    std::set<std::string> texts_of_files_;
    bool files_repeat_ = false;  // they say what they have said before
    std::set<sim::PortIndex> drains_;
    std::map<sim::PortIndex, unsigned> link_commands_;  // how many were given
};

}  // namespace weft::soak
