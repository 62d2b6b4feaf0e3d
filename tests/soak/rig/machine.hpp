// A host that runs a manager. Its files outlive the manager.
#pragma once

#include <functional>

#include "base/task_group.hpp"
#include "manager/manager.hpp"
#include "oracle/oracle.hpp"
#include "sim/network.hpp"
#include "soak/rig/disks.hpp"
#include "soak/rig/uneven_loop.hpp"
#include "support/scratch.hpp"

namespace weft::soak {

class Machine {
public:
    Machine(UnevenLoop& loop, sim::Network& network, Disks& disks, std::string name, Log log = {});
    Machine(const Machine&) = delete;
    Machine& operator=(const Machine&) = delete;
    ~Machine();

    const std::string& name() const { return name_; }
    Guid guid() const { return network_.guid({name_}); }
    void set(std::string key_and_value) { overrides_.push_back(std::move(key_and_value)); }
    void write_policy(std::string_view text) const { files_.write("partitions.yaml", text); }
    void write_secret() const;
    std::filesystem::path state_folder() const { return files_.path() / "state"; }
    void set_disk_full(bool is_full);
    bool has_full_disk() const { return has_full_disk_; }

    Result<> start();
    void crash();
    void stop();  // as on SIGTERM, which takes a moment
    bool is_stopping() const { return end_.is_pending(); }
    // As by SIGSTOP. MADs and commands wait for it, and it finds them all as it goes on.
    void freeze();
    void thaw();
    bool is_frozen() const { return loop_.is_frozen; }
    bool is_running() const { return manager_ != nullptr; }
    manager::Manager& manager() const { return *manager_; }
    bool has_role(sm::Role role) const { return manager_ && manager_->status().subnet.role == role; }
    bool claims_the_fabric() const { return manager_ && manager_->status().subnet.self.is_master(); }
    std::optional<Problem> problem(std::string_view code) const;
    bool is_on_hold() const {
        return manager_ && manager_->policy() && manager_->policy()->intent.is_on_hold;
    }
    std::uint64_t passes() const { return manager_ ? manager_->status().subnet.sweeps : 0; }
    // A command that is under way ends with the manager, unanswered.
    void run(Task<> command);
    std::size_t commands_under_way() const { return commands_.size(); }

    // Called as the manager sends a Set to a device.
    std::function<void(const wire::Header& set)> on_write;
    test::Oracle oracle;

private:
    class Tap;

    Task<> resign();

    UnevenLoop::Process loop_;
    sim::Network& network_;
    Disks& disks_;
    std::string name_;
    Log log_;
    test::ScratchFolder files_;
    std::vector<std::string> overrides_{"history.enabled=false"};
    bool has_full_disk_ = false;
    std::uint64_t starts_ = 0;
    std::unique_ptr<Tap> transport_;
    std::unique_ptr<manager::Manager> manager_;
    std::vector<Task<>> waiting_commands_;
    TaskGroup commands_;
    Timer end_;
};

}  // namespace weft::soak
