// Services, subscriptions and alias GUIDs.
#include "simulation/tenants.hpp"

namespace weft::test {
namespace {

using ::testing::AllOf;
using ::testing::Field;
using ::testing::SizeIs;
using wire::GuidInfoRecord;
using wire::InformInfo;
using wire::ServiceRecord;
using wire::TrapNumber;

class Services : public TwoTenants {
protected:
    static constexpr ComponentMask everything{0x77};

    static ServiceRecord service_of(const Host& host, PKey key, std::string_view name = "metadata") {
        ServiceRecord service{.service_id = 0x1000,
                              .gid = host.gid(),
                              .pkey = key,
                              .lease_seconds = ServiceRecord::endless_lease};
        name.copy(service.name.data(), service.name.size());
        return service;
    }
};

TEST_F(Services, AreSeenInTheirOwnPartitionUntilTheyAreRemoved) {
    const ServiceRecord service = service_of(red1, red, "store\x1b[2J");
    ASSERT_EQ(red1.ask(Method::set, service, everything).status, Status::ok);
    EXPECT_THAT(red2.table<ServiceRecord>(), ElementsAre(Field(&ServiceRecord::gid, red1.gid())));
    EXPECT_THAT(blue1.table<ServiceRecord>(), IsEmpty());
    EXPECT_THAT(weftctl(rig, {"services"}),
                AllOf(HasSubstr("store\\x1b[2J"), HasSubstr("gpu002"), HasSubstr("never")));

    EXPECT_EQ(red2.ask(Method::remove, service, everything).status, Status::invalid_request);
    EXPECT_EQ(red2.ask(Method::set, service, everything).status, Status::invalid_request);
    EXPECT_EQ(red1.ask(Method::set, service_of(red1, blue), everything).status, Status::invalid_request);
    EXPECT_EQ(red1.ask(Method::remove, service, everything).status, Status::ok);
    EXPECT_THAT(red2.table<ServiceRecord>(), IsEmpty());
}

TEST_F(Services, EndWithTheirLeaseWhichRunsOnOverARestart) {
    ServiceRecord service = service_of(red1, red);
    service.lease_seconds = 60;
    ASSERT_EQ(red1.ask(Method::set, service, everything).status, Status::ok);
    rig.loop.run_for(20s);
    restart();
    EXPECT_THAT(red2.table<ServiceRecord>(),
                ElementsAre(Field(&ServiceRecord::lease_seconds, ::testing::Lt(30))));
    ASSERT_EQ(red1.ask(Method::set, service, everything).status, Status::ok);
    rig.loop.run_for(59s);
    EXPECT_THAT(red2.table<ServiceRecord>(), SizeIs(1));
    rig.loop.run_for(2s);
    EXPECT_THAT(red2.table<ServiceRecord>(), IsEmpty());
}

TEST_F(Services, AKeyReservesTheNameAndIsNeverShown) {
    ServiceRecord locked = service_of(red1, red);
    locked.key[0] = 42;
    EXPECT_EQ(red1.ask(Method::set, locked, everything).record().key, ServiceRecord::Key{});
    EXPECT_EQ(red2.table<ServiceRecord>().at(0).key, ServiceRecord::Key{});
    EXPECT_EQ(red1.ask(Method::remove, service_of(red1, red), everything).status, Status::denied);
    EXPECT_EQ(red2.ask(Method::set, service_of(red2, red), everything).status, Status::denied);
    EXPECT_EQ(blue1.ask(Method::set, service_of(blue1, blue), everything).status, Status::ok);
    locked.gid = red2.gid();
    EXPECT_EQ(red2.ask(Method::set, locked, everything).status, Status::ok);
}

TEST_F(Services, AreLimitedForEachPort) {
    restart_with("sa.services_per_port=1");
    ServiceRecord service = service_of(red1, red);
    EXPECT_EQ(red1.ask(Method::set, service, everything).status, Status::ok);
    EXPECT_EQ(red1.ask(Method::set, service, everything).status, Status::ok);
    ++service.service_id;
    EXPECT_EQ(red1.ask(Method::set, service, everything).status, Status::no_resources);
}

class Reports : public TwoTenants {
protected:
    static std::optional<Status> subscribe(Host& host, unsigned number = InformInfo::any,
                                           std::uint8_t on = 1) {
        const InformInfo info{.first_lid = permissive_lid,
                              .is_generic = 1,
                              .subscribe = on,
                              .type = InformInfo::any,
                              .number = static_cast<std::uint16_t>(number),
                              .producer = InformInfo::any_producer};
        return host.ask(Method::set, info, {}).status;
    }
    static auto notice(TrapNumber number, Gid about = {}) {
        return AllOf(Field(&wire::Notice::number, number), Field(&wire::Notice::gid, about));
    }
};

TEST_F(Reports, TellOfPortsAndTrapsThatTheSubscriberMaySee) {
    ASSERT_EQ(subscribe(red1), Status::ok);
    ASSERT_EQ(subscribe(blue1), Status::ok);
    restart();
    rig.network.unplug({"gpu004"});
    rig.settle();
    rig.network.plug({"gpu004"});
    rig.settle();
    EXPECT_THAT(red1.reports, ::testing::IsSupersetOf({notice(TrapNumber::link_state_changed),
                                                       notice(TrapNumber::port_went, red2.gid()),
                                                       notice(TrapNumber::port_came, red2.gid())}));
    EXPECT_THAT(blue1.reports, AllOf(Contains(notice(TrapNumber::link_state_changed)),
                                     ::testing::Each(Field(&wire::Notice::gid, Gid{}))));
}

TEST_F(Reports, TellOfGroupsAndAreRepeatedUntilAcknowledged) {
    ASSERT_EQ(subscribe(red2), Status::ok);
    ASSERT_EQ(subscribe(blue1), Status::ok);
    red2.reports_to_ignore = 2;
    const Gid group = gid("ff12:401b:8010::7");
    ASSERT_EQ(red1.join(group, red1.join_broadcast(red).record()).status, Status::ok);
    ASSERT_EQ(red1.leave(group), Status::ok);
    rig.settle();
    EXPECT_THAT(red2.reports, ElementsAre(notice(TrapNumber::group_created, group),
                                          notice(TrapNumber::group_deleted, group)));
    EXPECT_THAT(blue1.reports, IsEmpty());
}

TEST_F(Reports, EndWithTheSubscriptionWhichIsLimitedAndListed) {
    restart_with("sa.subscriptions_per_port=2");
    EXPECT_EQ(subscribe(red1, 257), Status::invalid_request) << "key violations are for trusted subscribers";
    EXPECT_EQ(subscribe(red1, 64), Status::ok);
    EXPECT_EQ(subscribe(red1, 65), Status::ok);
    EXPECT_EQ(subscribe(red1, 66), Status::no_resources);
    EXPECT_THAT(red2.table<wire::InformInfoRecord>(), SizeIs(2));
    EXPECT_THAT(blue1.table<wire::InformInfoRecord>(), IsEmpty());

    EXPECT_EQ(subscribe(red1, 65, 0), Status::ok);
    EXPECT_EQ(subscribe(red1, 66, 0), Status::invalid_request);
    rig.network.unplug({"gpu004"});
    rig.settle();
    EXPECT_THAT(red1.reports, IsEmpty());
}

TEST_F(Reports, ThatGoUnansweredMakeRoomForANewSubscription) {
    restart_with("sa.subscriptions_per_port=1");
    ASSERT_EQ(subscribe(red1, 65), Status::ok);
    red1.reports_to_ignore = 4;
    rig.network.unplug({"gpu004"});
    rig.settle();
    EXPECT_EQ(subscribe(red1, 64), Status::ok);
    rig.network.plug({"gpu004"});
    rig.settle();
    EXPECT_THAT(red1.reports, ElementsAre(notice(TrapNumber::port_came, red2.gid())));
}

class AliasGuids : public TwoTenants {
protected:
    static constexpr Guid alias{0xa11a5};

    static Answered<GuidInfoRecord> change(Host& caller, Method method, const Host& port, Guid guid,
                                           unsigned index = 1) {
        GuidInfoRecord record{.lid = port.lid()};
        record.guids.entries.at(index) = guid;
        return caller.ask(method, record, ComponentMask::of(0, 1, 4 + index));
    }
};

TEST_F(AliasGuids, AreWrittenToThePortAndResolveLikeItsOwn) {
    const Gid address = Gid::of_port(link_local_prefix, alias);
    ASSERT_EQ(change(red1, Method::set, red1, alias).status, Status::ok);
    const Guid made_up = change(red1, Method::set, red1, Guid{}, 2).record().guids.entries[2];
    restart();
    EXPECT_THAT(rig.network.guid_table({"gpu002"}), ElementsAre(red1.gid().guid(), alias, made_up));
    EXPECT_EQ(red2.ipoib_path(address, red).record().destination_lid, red1.lid());

    wire::MemberRecord join = red1.join_broadcast(red).record();
    join.port_gid = address;
    EXPECT_EQ(red1.ask(Method::set, join, ComponentMask{0x10083}).status, Status::ok);
    EXPECT_EQ(red1.ask(Method::remove, join, ComponentMask{0x10003}).status, Status::ok);
    EXPECT_EQ(change(red1, Method::remove, red1, alias).status, Status::ok);
    rig.settle();
    EXPECT_EQ(red2.ipoib_path(address, red).status, Status::no_records);
    EXPECT_THAT(rig.network.guid_table({"gpu002"}), ElementsAre(red1.gid().guid(), Guid{}, made_up));
}

TEST_F(AliasGuids, CannotTakeAnotherPortsAddressOrChangeItsTable) {
    ASSERT_EQ(change(red1, Method::set, red1, alias).status, Status::ok);
    EXPECT_EQ(change(red2, Method::set, red2, alias).record().guids.entries[1], Guid{});
    EXPECT_EQ(change(red2, Method::set, red2, blue1.gid().guid()).record().guids.entries[1], Guid{});
    EXPECT_EQ(change(red2, Method::remove, red1, alias).status, Status::denied);
    EXPECT_EQ(change(red2, Method::set, red2, Guid{7}, 0).status, Status::invalid_request);

    rig.network.unplug({"gpu002"});
    rig.settle();
    EXPECT_EQ(change(red2, Method::set, red2, alias).record().guids.entries[1], alias)
        << "a dead host holds none";
}

}  // namespace
}  // namespace weft::test
