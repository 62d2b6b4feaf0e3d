#include "wire/mad.hpp"

#include "second_opinion.hpp"
#include "wire/names.hpp"
#include "wire/smp.hpp"

namespace weft::wire {
namespace {

TEST(Header, AgreesWithLibibmad) {
    test::expect_agreement<Header>(
        [](const Header& header) {
            return test::FieldValues{
                {IB_MAD_BASEVER_F, header.base_version},
                {IB_MAD_MGMTCLASS_F, header.mad_class},
                {IB_MAD_CLASSVER_F, header.class_version},
                {IB_MAD_RESPONSE_F, header.is_response()},
                {IB_MAD_TRID_F, header.transaction},
                {IB_MAD_ATTRID_F, header.attribute},
                {IB_MAD_ATTRMOD_F, header.modifier},
                {IB_MAD_METHOD_F, static_cast<unsigned>(header.method) & 0x7fU},
                {IB_MAD_STATUS_F, header.status},
            };
        },
        [](Mad& mad) { mad.bytes[1] = IB_PERFORMANCE_CLASS; });
}

TEST(Header, OfADirectedRouteAgreesWithLibibmad) {
    test::expect_agreement<Header>(
        [](const Header& header) {
            return test::FieldValues{
                {IB_DRSMP_DIRECTION_F, header.returning},
                {IB_DRSMP_STATUS_F, header.status},
                {IB_DRSMP_HOPPTR_F, header.hop_pointer},
                {IB_DRSMP_HOPCNT_F, header.hop_count},
            };
        },
        [](Mad& mad) { mad.bytes[1] = IB_SMI_DIRECT_CLASS; });
}

TEST(SmpEnvelope, AgreesWithLibibmad) {
    test::expect_agreement<SmpEnvelope>([](const SmpEnvelope& envelope) {
        return test::FieldValues{
            {IB_MAD_MKEY_F, envelope.m_key},
            {IB_DRSMP_DRSLID_F, envelope.directed_source},
            {IB_DRSMP_DRDLID_F, envelope.directed_destination},
        };
    });
}

TEST(SmpEnvelope, HasItsPathsWhereLibibmadPutsThem) {
    std::array<std::uint8_t, 64> out{0, 1, 17};
    std::array<std::uint8_t, 64> back{};
    back.back() = 5;
    Mad mad;
    mad_set_array(mad.bytes.data(), 0, IB_DRSMP_PATH_F, out.data());
    mad_set_array(mad.bytes.data(), 0, IB_DRSMP_RPATH_F, back.data());
    EXPECT_EQ(mad.payload<SmpEnvelope>().initial_path[2], PortNumber{17});
    EXPECT_EQ(mad.payload<SmpEnvelope>().return_path.back(), PortNumber{5});
}

TEST(DirectedRoute, MakesTheSamePacketAsLibibmad) {
    const DirectedRoute route = DirectedRoute{}.then(PortNumber{1})->then(PortNumber{17}).value();
    EXPECT_EQ(to_string(route), "0,1,17");
    Mad ours = directed_smp(route, Method::set, AttributeId::port_info, 3);
    Header header = ours.header();
    header.transaction = 9;
    ours.set_header(header);

    ib_rpc_t call{.mgtclass = IB_SMI_DIRECT_CLASS,
                  .method = IB_MAD_METHOD_SET,
                  .attr = {IB_ATTR_PORT_INFO, 3},
                  .trid = 9};
    ib_dr_path_t path{.cnt = 2, .p = {0, 1, 17}, .drslid = 0xffff, .drdlid = 0xffff};
    Mad theirs;
    ASSERT_NE(mad_encode(theirs.bytes.data(), &call, &path, nullptr), nullptr);
    EXPECT_EQ(ours.bytes, theirs.bytes);
}

TEST(DirectedRoute, EndsAt63Hops) {
    DirectedRoute route;
    for (int hop = 0; hop < 63; ++hop) route = route.then(PortNumber{2}).value();
    EXPECT_EQ(route.then(PortNumber{2}), std::nullopt);
    EXPECT_EQ(directed_smp(route, Method::get, AttributeId::node_info, 0).bytes[128 + 63], 2);
}

TEST(Response, IsTheRequestTurnedRound) {
    const Mad request =
        directed_smp(DirectedRoute{}.then(PortNumber{1}).value(), Method::set, AttributeId::sm_info, 1);
    Mad wanted = request;
    wanted.bytes[3] = 0x81;  // GetResp
    wanted.bytes[4] = 0x80;  // the direction bit
    wanted.bytes[5] = IB_MAD_STS_INV_ATTR_VALUE;
    EXPECT_EQ(response_to(request, Status::invalid_field), wanted);
}

TEST(Response, ToATrapIsARepressWithNoDirectionBit) {
    Mad trap;
    trap.set_header({.mad_class = MadClass::subnet, .method = Method::trap, .transaction = 5});
    Mad wanted = trap;
    wanted.bytes[3] = IB_MAD_METHOD_TRAP_REPRESS;
    EXPECT_EQ(response_to(trap), wanted);
}

TEST(Names, ExistEvenForUnknownCodes) {
    EXPECT_EQ(smp_attribute_name(AttributeId::port_info), "PortInfo");
    EXPECT_FALSE(smp_attribute_name(AttributeId{0xabcd}).empty());
    EXPECT_EQ(trap_name(TrapNumber::link_state_changed), "Link state change");
    EXPECT_FALSE(trap_name(TrapNumber{9999}).empty());
    EXPECT_EQ(to_string(Status{0x4100}), "status 0x4100");
}

}  // namespace
}  // namespace weft::wire
