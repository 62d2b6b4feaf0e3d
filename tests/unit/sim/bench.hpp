// A network, a transport on its first node, and the few MADs that these tests need. No manager is involved.
#pragma once

#include <initializer_list>
#include <memory>
#include <optional>
#include <vector>

#include "base/virtual_loop.hpp"
#include "sim/network.hpp"
#include "support/matchers.hpp"
#include "wire/smp.hpp"

namespace weft::sim {

using Exits = std::vector<unsigned>;

// A program on one port, which keeps all that it receives.
struct Program final : mad::Receiver {
    explicit Program(std::unique_ptr<mad::Transport> attached) : transport(std::move(attached)) {
        transport->deliver_to(this);
    }
    void on_packet(const mad::Packet& packet) override { received.push_back(packet); }
    void on_unanswered(const wire::Header& /*request*/) override { ++unanswered; }

    std::unique_ptr<mad::Transport> transport;
    std::vector<mad::Packet> received;
    unsigned unanswered = 0;
};

mad::Packet directed(const Exits& exits, wire::Method method, wire::AttributeId attribute,
                     std::uint32_t modifier = 0);
mad::Packet by_lid(Lid lid, wire::MadClass mad_class, wire::Method method, wire::AttributeId attribute);

// a --1 [s] 2-- b, and two free ports
Topology two_hosts(const Model& model = {});

struct Bench {
    explicit Bench(Topology topology, std::uint64_t seed = 1) : network(loop, std::move(topology), seed) {}

    std::optional<wire::Mad> ask(const mad::Packet& request);

    template <class Attribute>
    Attribute get(const Exits& exits, std::uint32_t modifier = 0) {
        const wire::Mad answer = ask(directed(exits, wire::Method::get, Attribute::id, modifier)).value();
        EXPECT_EQ(answer.header().status, wire::Status::ok);
        return answer.payload<Attribute>();
    }

    template <class Attribute>
    wire::Status set(const Exits& exits, std::uint32_t modifier, const Attribute& attribute) {
        mad::Packet request = directed(exits, wire::Method::set, Attribute::id, modifier);
        request.mad.set_payload(attribute);
        return ask(request).value().header().status;
    }

    wire::Status status_of_get(const Exits& exits, wire::AttributeId attribute, std::uint32_t modifier = 0);
    // Reads PortInfo, changes it and writes it back.
    wire::Status change_port(const Exits& exits, unsigned port,
                             const std::function<void(wire::PortInfo&)>& change);
    wire::Status set_state(const Exits& exits, unsigned port, wire::PortState state);
    void set_route(const Exits& exits, Lid lid, unsigned exit);
    void set_keys(const Exits& exits, unsigned port, std::initializer_list<unsigned> keys);

    // LIDs from 1 in the order of the nodes, routes along a spanning tree, every port Active. Port 1 is taken
    // to be a host's only port.
    void bring_up();

    VirtualLoop loop;
    Network network;
    Program program{network.attach()};
};

}  // namespace weft::sim
