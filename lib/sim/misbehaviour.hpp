// Faults of a device's agents, for any attribute and method. They last until they are taken away, across
// reboots too.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "sim/mad_carrier.hpp"

namespace weft::sim {

struct Misbehaviour {
    enum class Kind : std::uint8_t {
        slow,         // it answers after `delay`
        busy,         // it says so `times` times before it serves a request
        refusing,     // with `status`, and it does nothing
        silent,       // it does nothing, and sends no answer
        ignoring,     // it answers a Set as a Get
        masking,      // its answer shows zeros
        lagging,      // it carries a Set out, and answers with what it had before
        complaining,  // it carries a Set out, and answers with `status`
        mute,         // it carries a Set out, and sends no answer
    };
    // Bits of an SMP's data, counted from the top of its first byte.
    struct Field {
        unsigned offset = 0;
        unsigned width = 0;
    };

    Kind kind{};
    // The requests that it applies to. What is left out does not matter.
    std::optional<wire::AttributeId> attribute;
    std::optional<wire::Method> method;
    std::optional<PortNumber> port;
    // Only this is ignored or masked. For the other kinds, only a Set that would change it counts.
    std::optional<Field> field;
    wire::MadClass mad_class = wire::MadClass::subnet;

    Duration delay = 250ms;
    unsigned times = 2;
    wire::Status status = wire::Status::invalid_field;
};

// In the order of the enum.
constexpr auto misbehaviour_names = std::to_array<std::string_view>(
    {"slow", "busy", "refusing", "silent", "ignoring", "masking", "lagging", "complaining", "mute"});

struct AgentReply {
    std::optional<wire::Status> status;  // nothing for no answer
    Duration delay{};
};

class Misbehaviours {
public:
    // Carries the request in the MAD out, and leaves the answer's data there.
    using Agent = std::function<wire::Status(wire::Mad& mad)>;

    explicit Misbehaviours(const Hardware& hardware) : hardware_(hardware) {}

    void add(NodeIndex node, const Misbehaviour& fault) { faults_[node].push_back(fault); }
    void clear(NodeIndex node) { faults_.erase(node); }
    AgentReply serve(Delivery& request, const Agent& agent);

private:
    std::vector<Misbehaviour> faults_for(const Delivery& request, const wire::Mad& before) const;
    bool is_busy(const Delivery& request, unsigned times);

    const Hardware& hardware_;
    std::map<NodeIndex, std::vector<Misbehaviour>> faults_;
    std::map<std::tuple<PortIndex, wire::Method, wire::AttributeId, std::uint32_t>, unsigned> busy_answers_;
};

}  // namespace weft::sim
