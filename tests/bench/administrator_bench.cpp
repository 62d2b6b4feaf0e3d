// Path queries from MAD to MAD, with no transport: what the subnet administrator itself costs.
#include <random>

#include <benchmark/benchmark.h>

#include "base/virtual_loop.hpp"
#include "routing/router.hpp"
#include "sa/administrator.hpp"
#include "support/fabrics.hpp"
#include "support/frozen_subnet.hpp"
#include "support/scratch.hpp"

namespace weft {
namespace {

struct AnswerCounter final : mad::Transport {
    void deliver_to(mad::Receiver* to) override { receiver = to; }
    Result<> send(const mad::Packet& packet, Duration /*answer_within*/) override {
        granted += packet.mad.header().status == wire::Status::ok ? 1 : 0;
        return {};
    }
    Result<> claim_subnet_manager() override { return {}; }

    mad::Receiver* receiver = nullptr;
    std::int64_t granted = 0;
};

std::shared_ptr<const fabric::Snapshot> routed_tree(unsigned radix) {
    using namespace fabric;
    const std::shared_ptr<const Fabric> tree = test::three_level_fat_tree(radix).build();
    const PKeyTable keys{{default_partition, PKey{0x8010}}};
    return std::make_shared<const Snapshot>(
        Snapshot{.fabric = tree,
                 .routes = routing::route(tree, nullptr).tables,
                 .keys = std::make_shared<const fabric::PKeyTables>(tree->ports().size(), keys),
                 .virtual_fabrics = std::make_shared<const VirtualFabrics>(),
                 .attributes = std::make_shared<const Attributes>(tree->nodes().size(),
                                                                  std::make_shared<const NodeAttributes>())});
}

// As RDMA CM asks, between random ports.
std::vector<mad::Packet> path_queries(const fabric::Fabric& tree) {
    std::mt19937 random{1};
    const auto any_port = [&] { return tree[tree.end_ports()[random() % tree.end_ports().size()]]; };
    std::vector<mad::Packet> queries(16'384);
    for (mad::Packet& query : queries) {
        const fabric::Port source = any_port();
        query.peer = mad::Address::general_services(source.lid, 0);
        query.mad.set_header({.mad_class = wire::MadClass::subnet_administration,
                              .class_version = 2,
                              .method = wire::Method::get,
                              .attribute = wire::PathRecord::id});
        query.mad.set_payload(wire::AdministrationHeader{.components = wire::ComponentMask{0x780f}});
        query.mad.set_payload(
            wire::PathRecord{.destination = Gid::of_port(link_local_prefix, any_port().guid),
                             .source = Gid::of_port(link_local_prefix, source.guid),
                             .reversible = true,
                             .path_count = 1,
                             .pkey = PKey{0x8010}});
    }
    return queries;
}

void sa_path_queries(benchmark::State& state) {
    VirtualLoop loop;
    const test::ScratchFolder folder;
    const std::unique_ptr<store::StateStore> store = *store::StateStore::open(folder.path());
    const std::unique_ptr<Worker> disk = loop.make_worker("disk");
    Events events{loop, Log{}};
    test::FrozenSubnet subnet;
    AnswerCounter transport;
    mad::Dispatcher dispatcher{transport};
    sa::Administrator administrator{{loop, dispatcher, *store, *disk, events, subnet}, {}};
    const auto snapshot = routed_tree(static_cast<unsigned>(state.range(0)));
    administrator.on_snapshot(snapshot, nullptr);

    const std::vector<mad::Packet> queries = path_queries(*snapshot->fabric);
    while (state.KeepRunningBatch(std::ssize(queries))) {
        for (const mad::Packet& query : queries) transport.receiver->on_packet(query);
        loop.run_for(1s);
    }
    if (transport.granted != state.iterations()) state.SkipWithError("some paths were refused");
    state.SetItemsProcessed(transport.granted);
}
BENCHMARK(sa_path_queries)->ArgName("radix")->Arg(20)->Arg(36);

}  // namespace
}  // namespace weft
