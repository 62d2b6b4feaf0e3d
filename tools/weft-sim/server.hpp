// Serves a simulated fabric on ibsim's sockets: it admits clients, gives each MAD to the right one, and
// notices when one has died.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "weft-sim/client.hpp"

namespace weft::weft_sim {

constexpr std::uint32_t most_clients = 64;

class Server final : private sim::MadLayer {
public:
    using Clients = std::map<std::uint32_t, std::unique_ptr<Client>>;  // by slot

    static Result<std::unique_ptr<Server>> start(daemon::SystemLoop& loop, sim::Network& network,
                                                 std::string name);
    Server(const Server&) = delete;
    Server& operator=(const Server&) = delete;
    ~Server() override { network_.replace_mad_layer(nullptr); }

    const Clients& clients() const { return clients_; }
    void disconnect(std::uint32_t slot) { clients_.erase(slot); }
    void reap_the_dead();

private:
    Server(daemon::SystemLoop& loop, sim::Network& network, std::string name, Socket control)
        : loop_(loop), network_(network), name_(std::move(name)), control_(std::move(control)) {}

    bool deliver(const sim::Delivery& delivery) override;
    void on_lost(const mad::Packet& packet) override;
    Client* asker_of(const wire::Header& header) const;

    void take_control_message();
    Result<> answer(ControlMessage& message, const SocketName& sender);
    Result<> admit(ControlMessage& message, const SocketName& sender);
    Result<sim::PortIndex> port_at(std::string_view node) const;
    ClientTag unused_tag();
    void describe(sim::PortIndex port, wire::AttributeId attribute, ControlMessage& message);

    daemon::SystemLoop& loop_;
    sim::Network& network_;
    std::string name_;
    Socket control_;
    daemon::Watch watch_;
    Clients clients_;
    ClientTag last_tag_;
    Timer next_reaping_;
};

}  // namespace weft::weft_sim
