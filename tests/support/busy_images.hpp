// Images with traffic on every link of a fabric, for tests and benchmarks. All in this header, so that only
// its users link weft::history.
#pragma once

#include <cstdint>
#include <memory>
#include <random>
#include <utility>
#include <vector>

#include "history/image.hpp"

namespace weft::test {

struct BusyImageOptions {
    Duration interval = 10s;
    WallTime start{1'740'000'000s};
    // With two or more, there are as many virtual fabrics, "vf0" onwards, each on the level and lane of its
    // number, and the images have their parts. Hosts are dealt out to them in turn.
    std::uint8_t service_levels = 0;
    std::uint64_t seed = 1;
};

// Each direction of each link carries up to its full rate, drawn anew for each image, and both ends agree.
// One port in four waits, and one in a thousand has symbol errors. Readings are spread over a tenth of the
// interval, and their periods jitter, as in a real sweep.
class BusyImages {
public:
    explicit BusyImages(std::shared_ptr<const fabric::Fabric> fabric, BusyImageOptions options = {})
        : options_(options), random_(options.seed) {
        last_.end = options.start;
        last_.interval = options.interval;
        last_.sweep_duration = options.interval / 10;
        last_.fabric = std::move(fabric);
        last_.readings.resize(last_.fabric->ports().size());
        if (const auto port = last_.fabric->manager_port())
            last_.managers.self = {.guid = (*last_.fabric)[*port].guid, .state = wire::SmState::master};
        if (options.service_levels > 1) add_virtual_fabrics();
    }

    // Starts where the one before ended. Even the first has deltas.
    history::ImagePtr next() {
        last_.start = last_.end;
        last_.end += options_.interval;
        last_.id = history::next_id(last_.id, last_.end);
        history::PerCounter<Values> deltas;
        deltas.values.fill(Values(last_.readings.size()));
        for (const fabric::PortIndex port : last_.readings.indices()) {
            if ((*last_.fabric)[port].peer) send_from(port, deltas);
        }
        for (const history::CounterInfo& info : history::all_counters)
            post(deltas[info.counter], last_.deltas[info.counter], last_.totals[info.counter]);
        for (history::PartColumns& columns : last_.parts) {
            Values shares = deltas[whole_of(columns.part.split)];
            for (std::uint64_t& share : shares) share = share / 4 / options_.service_levels * 4;
            post(shares, columns.deltas, columns.totals);
        }
        return std::make_shared<const history::Image>(last_);
    }

private:
    using Values = fabric::PerPort<std::uint64_t>;

    void send_from(fabric::PortIndex port, history::PerCounter<Values>& deltas) {
        using enum history::Counter;
        const fabric::Port& link = (*last_.fabric)[port];
        const auto most =
            static_cast<double>(link.rate.data().bytes_per_second()) * to_seconds(last_.interval);
        const std::uint64_t bytes = 4 * (1 + random_() % (1 + static_cast<std::uint64_t>(most / 4)));
        const std::uint64_t packets = 1 + bytes / (1024 + random_() % 3072);
        deltas[xmit_bytes][port] = deltas[rcv_bytes][*link.peer] = bytes;
        deltas[xmit_packets][port] = deltas[rcv_packets][*link.peer] = packets;
        deltas[unicast_xmit_packets][port] = deltas[unicast_rcv_packets][*link.peer] = packets;
        if (port.value() % 4 == 0) deltas[xmit_wait][port] = random_() % (1 + bytes / 800);
        if (port.value() % 1000 == 1) deltas[symbol_errors][port] = 1 + random_() % 20;

        history::Reading& reading = last_.readings[port];
        const Duration place = last_.sweep_duration / last_.readings.size() * port.value();
        const WallTime time = last_.end - last_.sweep_duration + place - Duration{1us} * (random_() % 2000);
        reading.period = reading.has_totals() ? Duration{time - reading.time} : last_.interval;
        reading.time = time;
        reading.status = history::ReadingStatus::ok;
        reading.supported = history::CounterSet::all();
        for (const history::PartColumns& columns : last_.parts) reading.splits.insert(columns.part.split);
    }

    static void post(Values gained, history::Column& deltas, history::Column& totals) {
        deltas = history::Column{gained, deltas};
        for (const fabric::PortIndex port : gained.indices()) gained[port] += totals[port];
        totals = history::Column{gained, totals};
    }

    void add_virtual_fabrics() {
        fabric::VirtualFabrics tenants;
        wire::Sl2VlTable lanes;
        std::vector<PKey> all_keys;
        for (std::uint8_t level = 0; level < options_.service_levels; ++level) {
            tenants.push_back({"vf" + std::to_string(level), PKey{0x10 + level}, level, {}});
            all_keys.push_back(tenants.back().pkey.as_full());
            lanes.lanes.at(level) = wire::Lane{level};
        }
        for (const history::Split split : history::all_splits) {
            for (const fabric::VirtualFabric& tenant : tenants)
                last_.parts.push_back({.part = {split, tenant.service_level}});
        }
        fabric::PKeyTables keys(last_.readings.size());
        std::size_t dealt = 0;
        for (const fabric::PortIndex port : last_.fabric->end_ports()) {
            if (last_.fabric->node_of(port).is_switch()) continue;
            keys.edit(port) = fabric::PKeyTable{{all_keys[dealt++ % all_keys.size()]}};
            if (const auto peer = (*last_.fabric)[port].peer) keys.set(*peer, keys[port]);
        }
        last_.keys = std::make_shared<const decltype(keys)>(std::move(keys));
        last_.virtual_fabrics = std::make_shared<const fabric::VirtualFabrics>(std::move(tenants));
        last_.lane_maps = std::make_shared<const fabric::LaneMaps>(last_.readings.size(), lanes);
    }

    BusyImageOptions options_;
    std::mt19937_64 random_;
    history::Image last_;
};

}  // namespace weft::test
