#include "sim/streams.hpp"

#include <algorithm>
#include <map>
#include <span>

#include "sim/random.hpp"

namespace weft::sim {
namespace {

constexpr unsigned partners_per_host = 2;
constexpr std::size_t hot_spot_senders = 4;

struct Partners {
    PKey partition;
    std::span<const PortIndex> ports;  // may include the one that asked
};

class Memberships {
public:
    explicit Memberships(const Hardware& hardware) : hardware_(hardware) {
        for (const PortIndex port : hardware.host_ports()) {
            if (!hardware[port].is_active()) continue;
            for (const PKey key : hardware[port].pkeys) {
                if (!key.is_valid()) continue;
                accepting_[key.as_full()].push_back(port);
                if (key.is_full()) accepting_[key.as_limited()].push_back(port);
            }
        }
    }

    // In the port's first partition that has others to talk to. The default partition is the last resort.
    Partners partners_of(PortIndex port) const {
        Partners partners;
        for (const PKey key : hardware_[port].pkeys) {
            if (!key.is_valid()) continue;
            const auto found = accepting_.find(key);
            if (found == accepting_.end() || found->second.size() <= (key.is_full() ? 1U : 0U)) continue;
            partners = {key.base(), found->second};
            if (key.base() != default_partition) break;
        }
        return partners;
    }

private:
    const Hardware& hardware_;
    std::map<PKey, std::vector<PortIndex>> accepting_;  // by the key in the packet
};

}  // namespace

PacketTrace send_as_member(const Hardware& hardware, PortIndex source, PortIndex destination,
                           PKey partition) {
    for (const PKey key : {partition.as_full(), partition.as_limited()}) {
        if (std::ranges::find(hardware[source].pkeys, key) == hardware[source].pkeys.end()) continue;
        return follow_tables(hardware, source, hardware[destination].info.lid, key);
    }
    return {};
}

std::vector<Stream> background_streams(const Hardware& hardware, double load, std::uint64_t seed) {
    const Memberships memberships{hardware};
    Random random{seed};
    std::vector<Stream> streams;
    for (const PortIndex source : hardware.host_ports()) {
        const auto [partition, partners] = memberships.partners_of(source);
        for (unsigned count = 0; count < partners_per_host; ++count) {
            // Drawn even if unused, so that one host's state does not shift the draws of the others.
            const std::size_t pick = share_of(partners.size(), random.fraction());
            const double share = load / partners_per_host * (0.5 + random.fraction());
            if (partners.empty()) continue;
            const PortIndex partner =
                partners[partners[pick] == source ? (pick + 1) % partners.size() : pick];
            streams.push_back({send_as_member(hardware, source, partner, partition),
                               share_of(hardware[source].rate.data().bytes_per_second(), share), partition});
        }
    }
    return streams;
}

std::vector<Stream> streams_toward(const Hardware& hardware, PortIndex victim) {
    const Memberships memberships{hardware};
    const auto [partition, partners] = memberships.partners_of(victim);
    const std::size_t stride = std::max<std::size_t>(partners.size() / hot_spot_senders, 1);
    std::vector<Stream> streams;
    for (std::size_t at = stride - 1; at < partners.size() && streams.size() < hot_spot_senders;
         at += stride) {
        if (partners[at] == victim) continue;
        streams.push_back({send_as_member(hardware, partners[at], victim, partition),
                           hardware[partners[at]].rate.data().bytes_per_second(), partition});
    }
    return streams;
}

}  // namespace weft::sim
