// A subnet manager by itself on a simulated fabric, with the test in the place of the subnet administrator.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "base/virtual_loop.hpp"
#include "sim/audit.hpp"
#include "sim/network.hpp"
#include "sm/subnet_manager.hpp"
#include "support/groups.hpp"
#include "support/scratch.hpp"

namespace weft::test {

using Copies = std::map<std::string, unsigned>;

sim::Topology with_multicast_tops(sim::Topology topology, bool have_them = true);

class SubnetRig : private sm::PolicySource {
public:
    explicit SubnetRig(sim::Topology topology = sim::fat_tree());

    // Gives a new manager `groups` and `aliases` as if from disk, and runs until it is master.
    void start();
    void crash();
    void restart();
    sm::SubnetManager& manager() const { return process_->manager; }

    // These tell the manager, if there is one, and take no time.
    void join(std::size_t group, const std::vector<std::string>& hosts);
    void leave(std::size_t group, const std::string& host);
    void set_aliases(const std::string& host, std::vector<Guid> table);

    Copies copies(const std::string& from, std::size_t group) const;
    std::uint64_t sent(wire::AttributeId attribute, std::optional<wire::Method> method = {}) const;
    std::vector<std::string> problem_codes() const;
    std::vector<std::string> hosts() const;

    VirtualLoop loop;
    sim::Network network;
    Groups groups;
    fabric::AliasGuids aliases;
    std::size_t snapshots = 0;
    std::function<void(const std::vector<Guid>& ports)> on_new_ports = [](const auto& /*ports*/) {};
    std::vector<Lid> trap_issuers;

private:
    struct Process {
        explicit Process(SubnetRig& rig);

        std::unique_ptr<mad::Transport> transport;
        mad::Dispatcher dispatcher{*transport};
        std::unique_ptr<store::StateStore> store;
        std::unique_ptr<Worker> disk;
        state::AssignmentKeeper assignments;
        Events events;
        sm::SubnetManager manager;
    };

    election::PolicyFacts facts() const override { return {.digest = 1, .is_applied = true}; }
    sm::MKeyPolicy m_key_policy() const override { return {}; }
    fabric::LinkHolds link_holds() const override { return {}; }
    std::shared_ptr<const partition::Intent> intent_inherited_from(
        const election::SmRecord& /*master*/) const override {
        return nullptr;
    }
    Task<bool> begin_term(sm::SnapshotPtr /*seen*/) override { co_return true; }
    Task<std::shared_ptr<const partition::Intent>> intent_for(sm::SnapshotPtr seen,
                                                              std::vector<sm::ForeignSmLid> marks) override;
    Task<> prepare_to_write(bool /*changes_keys*/) override { co_return; }
    Task<> update_link_holds(fabric::LinkHolds /*before*/, fabric::LinkHolds /*after*/) override {
        co_return;
    }

    ScratchFolder files_;
    std::unique_ptr<Process> process_;
};

}  // namespace weft::test
