// A collector on a star of scripted agents, in virtual time.
#pragma once

#include <optional>

#include "base/virtual_loop.hpp"
#include "history/port_report.hpp"
#include "pm/collector.hpp"
#include "scripted_agents.hpp"
#include "support/matchers.hpp"
#include "support/star_fabric.hpp"

namespace weft::test {

using history::Counter;
using testing::ElementsAre;
using testing::IsEmpty;
using wire::AttributeId;
using wire::PortCounter;

class CollectorRig : public testing::Test {
protected:
    static constexpr auto leaf = StarFabric::leaf_port;
    static constexpr auto host = StarFabric::host_port;

    ScriptedAgent& leaf_agent() { return devices.agents[Lid{1}]; }
    ScriptedAgent& host_agent(unsigned number) { return devices.agents[Lid{number + 1}]; }
    ScriptedPort& host_counters(unsigned number) { return host_agent(number).ports[PortNumber{1}]; }

    void publish(const StarFabric& star) {
        const auto built = star.build();
        const fabric::PKeyTable table{{PKey{}, PKey{}, PKey{}, default_partition.as_full()}};
        const fabric::Snapshot snapshot{
            .fabric = built,
            .keys = std::make_shared<const fabric::PKeyTables>(built->ports().size(), table),
            .default_pkey_index = 3};
        collector->on_snapshot(std::make_shared<const fabric::Snapshot>(snapshot));
    }

    history::ImagePtr live() const { return images.images().empty() ? nullptr : images.images().back(); }

    history::ImagePtr next_image() {
        const history::ImagePtr before = live();
        EXPECT_TRUE(loop.run_until([&] { return live() != before; }));
        return live();
    }

    history::ImagePtr start(const StarFabric& star = StarFabric{3}) {
        publish(star);
        return next_image();
    }

    history::PortReport report(fabric::PortId id,
                               history::Quantity quantity = history::Quantity::total) const {
        return report_port(*live(), live()->fabric->find_port(id).value(), quantity).value();
    }
    std::optional<std::uint64_t> total(fabric::PortId id, Counter counter) const {
        return report(id).counters[counter];
    }
    std::optional<std::uint64_t> delta(fabric::PortId id, Counter counter) const {
        return report(id, history::Quantity::delta).counters[counter];
    }
    std::vector<std::string_view> flags(fabric::PortId id) const { return flag_names(report(id).reading); }

    VirtualLoop loop;
    ScriptedAgents devices{loop};
    mad::Dispatcher dispatcher{devices};
    history::History images;
    std::optional<pm::Collector> collector{std::in_place, loop,   dispatcher,
                                           Log{},         images, config::CounterSettings{}};
};

}  // namespace weft::test
