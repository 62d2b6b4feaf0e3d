// A subnet manager of another make, which someone has started on a tenant's host with its default settings.
#pragma once

#include "soak/world.hpp"
#include "wire/between_managers.hpp"

namespace weft::soak {

class Stranger final : private mad::Receiver {
public:
    Stranger(World& world, const Host& host);
    Stranger(const Stranger&) = delete;
    Stranger& operator=(const Stranger&) = delete;
    ~Stranger() override = default;

    const Host& host() const { return host_; }
    // Unless it was made not active, it becomes master and opens the fabric, as if the M_Keys had run out.
    bool seize();

private:
    void open(sim::PortIndex end_port, const wire::DirectedRoute& route);
    void set(sim::PortIndex end_port, const wire::DirectedRoute& route, std::uint32_t modifier,
             const auto& value);
    void on_packet(const mad::Packet& packet) override;
    void on_unanswered(const wire::Header& /*request*/) override {}

    World& world_;
    const Host& host_;
    std::unique_ptr<mad::Transport> transport_;
    wire::SmInfo info_;
};

}  // namespace weft::soak
