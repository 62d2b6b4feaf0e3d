// A host that runs a manager. Its files outlive the manager.
#pragma once

#include <functional>

#include "base/task_group.hpp"
#include "manager/manager.hpp"
#include "sim/network.hpp"
#include "soak/rig/disks.hpp"
#include "support/scratch.hpp"

namespace weft::soak {

class Machine {
public:
    Machine(EventLoop& loop, sim::Network& network, Disks& disks, std::string name, Log log = {});
    Machine(const Machine&) = delete;
    Machine& operator=(const Machine&) = delete;
    ~Machine();

    const std::string& name() const { return name_; }
    Guid guid() const { return network_.guid({name_}); }
    void set(std::string key_and_value) { overrides_.push_back(std::move(key_and_value)); }
    void write_policy(std::string_view text) const { files_.write("partitions.yaml", text); }
    void write_secret() const;
    void set_disk_full(bool is_full);
    bool has_full_disk() const { return has_full_disk_; }

    Result<> start();
    void crash();
    void stop();  // as on SIGTERM, which takes a moment
    bool is_stopping() const { return end_.is_pending(); }
    bool is_running() const { return manager_ != nullptr; }
    manager::Manager& manager() const { return *manager_; }
    bool has_role(sm::Role role) const { return manager_ && manager_->status().subnet.role == role; }
    bool claims_the_fabric() const { return manager_ && manager_->status().subnet.self.is_master(); }
    std::uint64_t passes() const { return manager_ ? manager_->status().subnet.passes : 0; }
    // It has sent an SMP to a device so lately that more may follow.
    bool is_in_a_pass() const { return is_running() && loop_.now() < last_smp_ + 250ms; }
    // A command that is under way ends with the manager, unanswered.
    void run(Task<> command) { commands_.spawn(std::move(command)); }
    std::size_t commands_under_way() const { return commands_.size(); }

    // Called as the manager sends a Set to a device.
    std::function<void()> on_write;

private:
    class Tap;

    Task<> resign();

    EventLoop& loop_;
    sim::Network& network_;
    Disks& disks_;
    std::string name_;
    Log log_;
    test::ScratchFolder files_;
    std::vector<std::string> overrides_{"history.enabled=false"};
    bool has_full_disk_ = false;
    std::uint64_t starts_ = 0;
    TimePoint last_smp_;
    std::unique_ptr<mad::Transport> transport_;
    std::unique_ptr<manager::Manager> manager_;
    TaskGroup commands_;
    Timer end_;
};

}  // namespace weft::soak
