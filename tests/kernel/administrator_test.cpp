#include "sa/administrator.hpp"

#include <set>

#include <infiniband/umad_sa.h>
#include <infiniband/umad_types.h>

#include "kernel/soft_port.hpp"
#include "simulation/rig.hpp"
#include "support/frozen_subnet.hpp"

namespace weft::test {
namespace {

struct KernelAdministrator : SoftPort {
    // RoCE has no LIDs, so the client is known by its GID: it plays gpu002.
    void serve(const sim::FatTree& shape) {
        Rig& simulated = rig.emplace(sim::fat_tree(shape));
        simulated.network.set_guid({"gpu002", 1}, own_gid().guid());
        ASSERT_TRUE(simulated.site.becomes(sm::Role::master));
        administrator.on_snapshot(simulated.site.manager().snapshot(), nullptr);
    }

    RawMessage ask(const RawQuery& query) {
        client.send(query);
        RawMessage answer = next_message(client);
        EXPECT_EQ(answer.error_number, 0);
        EXPECT_EQ(answer.method(), query.method | UMAD_METHOD_RESP_MASK);
        return answer;
    }

    std::optional<Rig> rig;
    ScratchFolder state;
    std::unique_ptr<store::StateStore> store = store::StateStore::open(state.path()).value();
    std::unique_ptr<Worker> disk = loop->make_worker("disk");
    Events events{*loop, Log{}};
    FrozenSubnet subnet;
    mad::Dispatcher dispatcher{transport};
    sa::Administrator administrator{{*loop, dispatcher, *store, *disk, events, subnet}, config::Settings{}};
};

TEST_F(KernelAdministrator, SendsATableOfTwoThousandNodesWhole) {
    serve({.leaves = 18, .spines = 2, .hosts_per_leaf = 110});
    using Identity = std::tuple<std::uint64_t, std::uint64_t, std::string>;  // LID, node GUID, description
    std::multiset<Identity> expected;
    for (const sim::Node& node : rig->network.hardware().nodes()) {
        const sim::PortIndex end_port = node.port(PortNumber{node.is_switch() ? 0 : 1});
        expected.emplace(rig->network.hardware()[end_port].info.lid.value(), node.guid.value(),
                         node.description);
    }
    ASSERT_EQ(expected.size(), 2000);

    const RawMessage table = ask({.method = UMAD_SA_METHOD_GET_TABLE, .attribute = UMAD_SA_ATTR_NODE_REC});
    EXPECT_EQ(table.status(), 0);
    EXPECT_EQ(table.bytes.size(), sa_header_size + std::size_t{2000} * 112);
    std::multiset<Identity> listed;
    for (const RawBytes& record : table.records()) {
        const std::string description{record.begin() + 44, std::find(record.begin() + 44, record.end(), 0)};
        listed.emplace(number_at(record, 0, 2), number_at(record, 16, 8), description);
    }
    EXPECT_EQ(listed, expected);
}

TEST_F(KernelAdministrator, AnswersAPathQueryByGids) {
    serve({});
    constexpr std::uint64_t both_gids_and_count = 0x100c;
    RawBytes wanted(64);
    put_number(wanted, 8, 8, link_local_prefix);
    put_number(wanted, 16, 8, rig->network.guid({"gpu004"}).value());
    put_number(wanted, 24, 8, client.gid_prefix());
    put_number(wanted, 32, 8, client.gid_guid());
    put_number(wanted, 49, 1, 1);

    const RawMessage answer = ask({UMAD_METHOD_GET, UMAD_SA_ATTR_PATH_REC, both_gids_and_count, wanted});
    EXPECT_EQ(answer.status(), 0);
    EXPECT_EQ(number_at(answer.bytes, sa_header_size + 40, 2), rig->network.lid({"gpu004"}).value());
    EXPECT_EQ(number_at(answer.bytes, sa_header_size + 42, 2), rig->network.lid({"gpu002"}).value());
    EXPECT_EQ(number_at(answer.bytes, sa_header_size + 50, 2), 0xffff);
}

TEST_F(KernelAdministrator, SendsAnEmptyTableAsABareHeader) {
    serve({});
    const RawMessage table = ask({.method = UMAD_SA_METHOD_GET_TABLE, .attribute = UMAD_SA_ATTR_SERVICE_REC});
    EXPECT_EQ(table.status(), 0);
    EXPECT_EQ(table.bytes.size(), sa_header_size);
}

TEST_F(KernelAdministrator, RefusesAnUnknownMethodAndALongRequest) {
    serve({});
    EXPECT_EQ(ask({.method = 0x44, .attribute = UMAD_SA_ATTR_NODE_REC}).status(),
              UMAD_STATUS_METHOD_NOT_SUPPORTED);
    const RawQuery long_request{.method = UMAD_SA_METHOD_GET_MULTI,
                                .attribute = UMAD_SA_ATTR_MULTI_PATH_REC,
                                .record = RawBytes(1000)};
    EXPECT_EQ(ask(long_request).status(), UMAD_STATUS_METHOD_NOT_SUPPORTED);
    EXPECT_EQ(ask({.method = UMAD_METHOD_GET, .attribute = UMAD_ATTR_CLASS_PORT_INFO}).status(), 0);
}

}  // namespace
}  // namespace weft::test
