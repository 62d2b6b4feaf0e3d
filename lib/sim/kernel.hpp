// The MAD layer of the hosts' kernels: it gives programs their transports, and matches responses to requests.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "sim/mad_layer.hpp"

namespace weft::sim {

// Selects MADs to count. An empty field selects all. The class `subnet` takes in directed routes too.
struct MadFilter {
    std::optional<wire::MadClass> mad_class;
    std::optional<wire::Method> method;
    std::optional<wire::AttributeId> attribute;
};

class Kernel final : public MadLayer {
public:
    Kernel(EventLoop& loop, Hardware& hardware, MadCarrier& carrier)
        : loop_(loop), hardware_(hardware), carrier_(carrier) {}

    std::unique_ptr<mad::Transport> attach(PortIndex end_port);

    bool deliver(const Delivery& delivery) override;
    void on_lost(const mad::Packet& packet) override { tables_.erase(packet.mad.bytes); }

    std::uint64_t sent(const MadFilter& filter) const;
    void reset_counts() { sent_.clear(); }

private:
    class Attachment;

    Attachment* server_for(const Delivery& delivery) const;

    EventLoop& loop_;
    Hardware& hardware_;
    MadCarrier& carrier_;
    std::map<std::uint32_t, Attachment*> attachments_;  // by the top half of their transaction ids
    // The tables that are on their way, by their starts. Only the start travels, and the rest shares its
    // fate.
    std::map<std::array<std::uint8_t, wire::mad_size>, std::vector<std::uint8_t>> tables_;
    std::uint32_t last_attachment_ = 0;
    std::map<std::tuple<wire::MadClass, wire::Method, wire::AttributeId>, std::uint64_t> sent_;
};

}  // namespace weft::sim
