// Whole managers on a simulated fabric, in one thread and in virtual time.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <gmock/gmock.h>

#include "base/virtual_loop.hpp"
#include "manager/manager.hpp"
#include "oracle/oracle.hpp"
#include "sim/audit.hpp"
#include "sim/network.hpp"
#include "support/await.hpp"
#include "support/matchers.hpp"
#include "support/scratch.hpp"

namespace weft::test {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::UnorderedElementsAre;

// A machine that runs a manager. Its files outlive the manager. Set WEFT_TEST_LOG to see the log.
class Site {
public:
    Site(VirtualLoop& loop, sim::Network& network, sim::PortName port = {});

    void set(std::string key_and_value) { overrides_.push_back(std::move(key_and_value)); }
    void only_observe() { observes_ = true; }
    void write_policy(std::string_view text) const { files_.write("partitions.yaml", text); }
    void write_secrets(std::string_view text) const;
    const ScratchFolder& files() const { return files_; }

    void copy_state() const;
    void restore_state() const;  // from the copy

    void start();
    void crash();
    void stop();  // as SIGTERM does
    bool is_running() const { return manager_ != nullptr; }
    // Starts it if need be, and runs until it has taken that role.
    [[nodiscard]] bool becomes(sm::Role role, Duration limit = 5min);

    manager::Manager& manager() const { return *manager_; }
    Result<admin::ReloadReport> reload();
    Result<admin::ReloadReport> reload(std::string_view policy);
    Result<policy::Outcome> change(policy::Change change);
    std::vector<Problem> problems() const;
    std::shared_ptr<const fabric::Fabric> fabric() const { return manager_->snapshot()->fabric; }

private:
    VirtualLoop& loop_;
    sim::Network& network_;
    sim::PortName port_;
    ScratchFolder files_;
    std::vector<std::string> overrides_{"counters.enabled=false"};
    bool observes_ = false;
    std::uint64_t starts_ = 0;
    test::Oracle oracle_;
    std::unique_ptr<mad::Transport> transport_;
    std::unique_ptr<manager::Manager> manager_;
};

// A fabric with one site, at its first node unless told otherwise.
struct Rig {
    explicit Rig(sim::Topology topology = sim::fat_tree(), sim::PortName port = {}, std::uint64_t seed = 1);

    // Runs until the manager is master, and then long enough for traps and polls to die down.
    void bring_up();
    void settle() { loop.run_for(12s); }
    void flap(const sim::PortName& port, unsigned times) {
        for (unsigned time = 0; time < times; ++time) {
            network.unplug(port);
            loop.run_for(2s);
            network.plug(port);
            loop.run_for(2s);
        }
    }
    std::vector<std::string> defects() const { return sim::audit(network); }

    std::uint64_t sent(wire::Method method, wire::AttributeId attribute) const;
    std::uint64_t smps_sent() const { return network.mads_sent({.mad_class = wire::MadClass::subnet}); }
    std::string guid(const sim::PortName& port) const { return to_string(network.guid(port)); }
    sim::PortName facing(const sim::PortName& port) const;
    // The table up to its last key, with 0 for a hole.
    std::vector<unsigned> keys(const sim::PortName& port) const;
    // As someone other than the manager would, with a tool on that node and its M_Key.
    void tamper_with_keys(const sim::PortName& port, const std::vector<unsigned>& keys);
    bool enforces(const sim::PortName& port) const;

    VirtualLoop loop;
    sim::Network network;
    Site site;
};

}  // namespace weft::test
