#include "daemon/inbox.hpp"

#include <gmock/gmock.h>

namespace weft::daemon {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// Tests tell arrivals apart by their transaction ids.
Arrival arrival_from(unsigned lid, std::uint64_t transaction, wire::Method method = wire::Method::get,
                     wire::MadClass mad_class = wire::MadClass::subnet_administration) {
    Arrival arrival{.packet = {.peer = {.lid = Lid{lid}}}};
    arrival.packet.mad.set_header({.mad_class = mad_class, .method = method, .transaction = transaction});
    return arrival;
}

std::vector<std::uint64_t> next_batch(Inbox& inbox) {
    std::vector<Arrival> batch;
    inbox.take_batch(batch);
    std::vector<std::uint64_t> transactions(batch.size());
    std::ranges::transform(batch, transactions.begin(),
                           [](const Arrival& each) { return each.packet.mad.header().transaction; });
    return transactions;
}

TEST(Inbox, LetsSendersTakeTurnsAcrossBatches) {
    Inbox inbox{{.requests_per_batch = 2}};
    for (const unsigned transaction : {10, 11, 12, 20, 30, 31})
        inbox.push(arrival_from(transaction / 10, transaction));
    EXPECT_THAT(next_batch(inbox), ElementsAre(10, 20));
    EXPECT_THAT(next_batch(inbox), ElementsAre(30, 11));
    EXPECT_THAT(next_batch(inbox), ElementsAre(31, 12));
    EXPECT_TRUE(inbox.empty());
    EXPECT_THAT(next_batch(inbox), IsEmpty());
}

TEST(Inbox, ShedsTheOldestRequestsOfTheHostThatFloods) {
    Inbox inbox{{.general_requests = 4}};
    inbox.push(arrival_from(9, 900));
    for (unsigned transaction = 1; transaction <= 100; ++transaction)
        inbox.push(arrival_from(5, transaction));
    inbox.push(arrival_from(2, 200));

    const Shedding shedding = inbox.take_shedding();
    EXPECT_EQ(shedding.requests, 98);
    EXPECT_EQ(shedding.last_sender, Lid{5});
    EXPECT_THAT(next_batch(inbox), ElementsAre(200, 99, 900, 100));
    EXPECT_EQ(inbox.take_shedding().requests, 0);
}

TEST(Inbox, GivesAHostNoMoreRoomForChangingItsGid) {
    Inbox inbox{{.general_requests = 2}};
    inbox.push(arrival_from(9, 900));
    for (unsigned transaction = 1; transaction <= 3; ++transaction) {
        Arrival request = arrival_from(5, transaction);
        request.packet.peer.global = {.peer = {link_local_prefix, transaction}};
        inbox.push(request);
    }
    EXPECT_THAT(next_batch(inbox), ElementsAre(3, 900));
}

TEST(Inbox, PutsAnswersAndTrapsBeforeAFloodOfQueries) {
    Inbox inbox{{.general_requests = 1}};
    inbox.push(arrival_from(5, 1, wire::Method::trap, wire::MadClass::subnet));
    for (unsigned transaction = 10; transaction < 20; ++transaction) inbox.push(arrival_from(5, transaction));
    inbox.push(arrival_from(5, 2, wire::Method::report_response));
    Arrival returned = arrival_from(5, 3, wire::Method::report);
    returned.is_returned = true;
    inbox.push(returned);
    EXPECT_THAT(next_batch(inbox), ElementsAre(2, 3, 1, 19));
}

}  // namespace
}  // namespace weft::daemon
