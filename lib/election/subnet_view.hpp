// What the election needs to know of the fabric, as it was last read.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "mad/smp_client.hpp"
#include "wire/port_info.hpp"

namespace weft::election {

struct EndPort {
    Guid guid;
    wire::NodeType node_type{};
    wire::PortInfo info;                // zeros until it is read
    std::optional<mad::Target> target;  // nothing if there is no path to it just now
    bool is_locked = false;             // by an M_Key that it has not shown
};

// The port that an SMP came from.
struct Origin {
    std::optional<Guid> port;  // nothing if the path back leaves what is known
    std::optional<Guid> last_known;
};

class SubnetView {
public:
    virtual ~SubnetView() = default;

    virtual std::optional<EndPort> own_port() const = 0;
    virtual std::optional<EndPort> find(Guid port) const = 0;
    virtual std::vector<Guid> other_sm_ports() const = 0;  // those with IsSM
    virtual Origin origin_by_path(const wire::Mad& request) const = 0;
    // A link on that route is up, but what is behind it does not answer.
    virtual bool crosses_silent_link(const wire::DirectedRoute& route) const = 0;
    virtual std::string label_of(Guid port) const = 0;
};

}  // namespace weft::election
