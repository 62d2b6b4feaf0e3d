// Whole managers that have brought up a small fabric with two tenants.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "base/virtual_loop.hpp"
#include "manager/manager.hpp"
#include "sim/network.hpp"
#include "support/scratch.hpp"

namespace weft::fuzz {

// Stands between a manager and its port, where any packet can be made up or altered, whatever a switch or the
// kernel would have said to it.
class Splice final : public mad::Transport, public mad::Receiver {
public:
    explicit Splice(std::unique_ptr<mad::Transport> port) : port_(std::move(port)) {
        port_->deliver_to(this);
    }

    void deliver_to(mad::Receiver* receiver) override { manager_ = receiver; }
    Result<> send(const mad::Packet& packet, Duration answer_within) override;
    Result<> send_rmpp(const mad::Address& peer, wire::ConstBytes message) override;
    Result<> claim_subnet_manager() override { return port_->claim_subnet_manager(); }

    void on_packet(const mad::Packet& packet) override;
    void on_unanswered(const wire::Header& request) override;

    std::function<void(wire::Mad&)> alter;  // each MAD on its way to the manager
    wire::Mad last_sent;                    // by the manager

private:
    std::unique_ptr<mad::Transport> port_;
    mad::Receiver* manager_ = nullptr;
};

struct Machine {
    Machine(EventLoop& loop, std::unique_ptr<mad::Transport> port, std::vector<std::string> settings,
            bool has_secret);

    sm::Role role() const { return manager->status().subnet.role; }

    test::ScratchFolder files;
    Splice splice;
    std::unique_ptr<manager::Manager> manager;
};

struct Subnet {
    static constexpr std::string_view secret = "known to both managers";
    static constexpr const char* masters_host = "gpu001";
    static constexpr const char* standbys_host = "gpu004";

    enum class Managers : std::uint8_t {
        one,  // which has taken a few images
        two,  // with the secret, and without counters
    };
    explicit Subnet(Managers managers);

    bool is_as_it_began() const;  // in the roles of its managers
    std::vector<std::vector<PKey>> keys_of_hosts() const;

    VirtualLoop loop;
    sim::Network network{loop, sim::fat_tree()};
    std::optional<Machine> master;
    std::optional<Machine> standby;
};

// Keeps a subnet from one input to the next, for as long as it is fit for them.
class KeptSubnet {
public:
    explicit KeptSubnet(Subnet::Managers managers) : managers_(managers) {}
    Subnet& get();

private:
    Subnet::Managers managers_;
    std::shared_ptr<Subnet> subnet_;
};

}  // namespace weft::fuzz
