// The administrator, who edits the policy and drains links whatever state the fabric is in, and does not wait
// for one reply before giving the next command.
#pragma once

#include <set>

#include "soak/promises.hpp"

namespace weft::soak {

class Operator {
public:
    // Writes the first policy.
    Operator(World& world, Promises& promises);

    void edit_files();  // on every machine
    void change_member();
    void create_or_delete_tenant();
    void drain_or_enable_link();
    void start_or_end_job();
    void hand_over();
    void forget_drains() { drains_.clear(); }

    // For when the faults have ended. The first is as on every machine; the second does what the master's
    // status advises.
    void share_secret();
    Task<> put_right(Machine& master);

    // Each cable by its lower end. The master must know of these.
    const std::set<sim::PortIndex>& promised_drains() const { return drains_; }

private:
    Level random_level();
    void move_between_tenants(std::size_t host);
    void write_files();
    Machine* machine_for_the_api();

    Task<> hand_over_from(Machine& machine);
    Task<> accept_moved_cables(Machine& master);
    void let_files_win();
    Task<bool> reload(Machine& machine, bool force);
    Task<> reload_with_care(Machine& machine, bool forces_conflicts);
    Task<> change(Machine& machine, policy::Change change, Wishes wishes);
    Task<> change_job(Machine& machine, std::string id, std::string hosts);  // with none, it ends
    Task<> change_link(Machine& machine, sim::PortIndex port, links::LinkAction action);
    void take_reply(const Machine& machine, const std::string& command, const Wishes& wishes,
                    const Result<policy::Outcome>& reply);

    World& world_;
    Promises& promises_;
    std::vector<std::array<Level, tenants.size()>> files_;  // by host
    std::vector<std::array<Level, tenants.size()>> written_;
    // Since the files were last known to be read.
    std::map<std::pair<std::size_t, std::size_t>, Wish> unread_;  // by host and tenant
    std::set<std::size_t> edited_hosts_;
    std::shared_ptr<bool> forced_reloads_ = std::make_shared<bool>();  // shared by those under way
    std::set<sim::PortIndex> drains_;
    std::map<sim::PortIndex, unsigned> link_commands_;  // how many were given
};

}  // namespace weft::soak
