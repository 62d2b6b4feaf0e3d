#include "mad/client.hpp"

#include <map>
#include <set>

#include "base/task_group.hpp"
#include "base/virtual_loop.hpp"
#include "scripted_transport.hpp"
#include "support/matchers.hpp"
#include "wire/smp.hpp"

namespace weft::mad {
namespace {

using testing::ElementsAre;

// Requests are numbered from 0 as they are started, and carry their number as the modifier.
class MadClient : public testing::Test {
protected:
    Request request_through(unsigned gate, wire::Method method = wire::Method::get) {
        return {.packet = {Address::directed(),
                           wire::directed_smp({}, method, wire::AttributeId::port_info, started++)},
                .gate = Guid{gate}};
    }

    Task<> run(Request request) {
        Result<wire::Mad> result = co_await client.exchange(request);
        results.emplace(request.packet.mad.header().modifier, std::move(result));
    }

    void start(std::initializer_list<unsigned> gates) {
        for (const unsigned gate : gates) tasks->spawn(run(request_through(gate)));
    }

    void answer_last() { transport.answer(transport.sent.size() - 1); }

    void lose_one_and_recover(unsigned gate) {
        start({gate});
        loop.run_for(limits.timeout);
        answer_last();
    }

    std::vector<unsigned> sent() const {
        std::vector<unsigned> numbers;
        numbers.reserve(transport.sent.size());
        for (const Packet& packet : transport.sent) numbers.push_back(packet.mad.header().modifier);
        return numbers;
    }

    static constexpr ClientLimits limits{.window = 4, .window_per_gate = 2, .timeout = 100ms, .retries = 2};
    VirtualLoop loop;
    test::ScriptedTransport transport;
    Dispatcher dispatcher{transport};
    Client client{loop, dispatcher, limits};
    unsigned started = 0;
    std::map<unsigned, Result<wire::Mad>> results;
    std::optional<TaskGroup> tasks{std::in_place};
};

TEST_F(MadClient, AnswersReachTheirOwnRequestsInAnyOrder) {
    start({1});
    tasks->spawn(run(request_through(2, wire::Method::set)));
    transport.answer(1, wire::Status::invalid_field);
    transport.answer(0);
    EXPECT_EQ(results.at(0), transport.response_to(0).mad);
    EXPECT_EQ(results.at(1), transport.response_to(1, wire::Status::invalid_field).mad);
    EXPECT_EQ(client.statistics().gets, 1);
    EXPECT_EQ(client.statistics().sets, 1);
}

TEST_F(MadClient, KeepsToTheWindowOverall) {
    start({1, 2, 3, 4, 5, 6});
    EXPECT_THAT(sent(), ElementsAre(0, 1, 2, 3));
    transport.answer(2);
    EXPECT_THAT(sent(), ElementsAre(0, 1, 2, 3, 4));
}

TEST_F(MadClient, AFullGateHoldsUpOnlyItsOwnRequests) {
    start({1, 1, 1, 2});
    transport.answer(2);
    EXPECT_THAT(sent(), ElementsAre(0, 1, 3));
    transport.answer(0);
    EXPECT_THAT(sent(), ElementsAre(0, 1, 3, 2));
}

TEST_F(MadClient, GatesTakeTurns) {
    client.set_limits({.window = 1, .window_per_gate = 2});
    start({9, 1, 1, 1, 2, 2});
    while (results.size() < 6) answer_last();
    EXPECT_THAT(sent(), ElementsAre(0, 1, 4, 2, 5, 3));
}

TEST_F(MadClient, RetriesUnderFreshTransactionIdsAndThenGivesUp) {
    start({1});
    loop.run_for(299ms);
    EXPECT_TRUE(results.empty());
    loop.run_for(1ms);
    EXPECT_THAT(results.at(0), test::FailsWith(ErrorCode::timeout, "no answer"));

    std::set<std::uint64_t> transactions;
    for (const Packet& packet : transport.sent) transactions.insert(packet.mad.header().transaction);
    EXPECT_EQ(transactions.size(), 3);
    EXPECT_EQ(client.statistics().lost, 3);
    EXPECT_EQ(client.statistics().failed, 1);
}

TEST_F(MadClient, TriesMoreOftenOnceTheFabricIsSeenToLoseMads) {
    client.set_limits({.timeout = limits.timeout, .retries = 2, .retries_more_on_loss = true});
    const auto attempts_at_a_dead_node = [this] {
        transport.sent.clear();
        start({9});
        loop.run_for(1min);
        return transport.sent.size();
    };
    EXPECT_EQ(attempts_at_a_dead_node(), 3);
    EXPECT_EQ(attempts_at_a_dead_node(), 3) << "a dead node is no sign of loss";
    lose_one_and_recover(1);
    EXPECT_EQ(attempts_at_a_dead_node(), 7)
        << "one in ten is lost, so seven in a row are rarer than one in a million";
    for (int count = 0; count < 200; ++count) {
        start({1});
        answer_last();
    }
    EXPECT_EQ(attempts_at_a_dead_node(), 3);
}

TEST_F(MadClient, ALateAnswerToAnEarlierAttemptCountsAndIsNoLoss) {
    start({1});
    loop.run_for(2 * limits.timeout);
    transport.answer(0);
    EXPECT_THAT(results.at(0), test::Succeeds());
    EXPECT_EQ(client.window(), 4);
    loop.run_for(1min);
    EXPECT_EQ(transport.sent.size(), 3);
}

TEST_F(MadClient, ANodeThatKeepsAnsweringLateIsAskedOnlyOnce) {
    Pace pace;
    const auto tries_for_an_answer_after = [&](Duration delay) {
        transport.sent.clear();
        Request request = request_through(1);
        request.pace = &pace;
        tasks->spawn(run(request));
        loop.run_for(delay);
        transport.answer(0);
        return transport.sent.size();
    };
    for (int count = 0; count < 3; ++count) EXPECT_EQ(tries_for_an_answer_after(150ms), 2);
    EXPECT_EQ(tries_for_an_answer_after(150ms), 1);
    tries_for_an_answer_after(1ms);
    EXPECT_EQ(pace.delay(), 0s);
}

TEST_F(MadClient, AnAnswerOfAnotherVersionOrMethodIsIgnored) {
    start({1});
    Packet answer = transport.response_to(0);
    wire::Header of_other_version = answer.mad.header();
    wire::Header of_other_method = answer.mad.header();
    of_other_version.base_version = 3;
    of_other_method.method = wire::Method::report_response;
    for (const wire::Header& header : {of_other_version, of_other_method}) {
        answer.mad.set_header(header);
        transport.receiver->on_packet(answer);
    }
    EXPECT_TRUE(results.empty());
    transport.answer(0);
    EXPECT_THAT(results.at(0), test::Succeeds());
}

TEST_F(MadClient, RetriesAtOnceWhenTheTransportKnowsOfTheLoss) {
    start({1});
    transport.report_lost(0);
    EXPECT_THAT(sent(), ElementsAre(0, 0));
}

TEST_F(MadClient, AFailedSendIsRetriedLikeALoss) {
    transport.is_down = true;
    start({1});
    transport.is_down = false;
    loop.run_for(limits.timeout);
    transport.answer(0);
    EXPECT_THAT(results.at(0), test::Succeeds());
}

TEST_F(MadClient, ARequestMayBringItsOwnLimits) {
    Request hasty = request_through(1);
    hasty.timeout = 10ms;
    hasty.retries = 0;
    tasks->spawn(run(hasty));
    loop.run_for(10ms);
    EXPECT_THAT(results.at(0), test::FailsWith(ErrorCode::timeout, ""));
    EXPECT_EQ(transport.listens_for, 10ms);
}

TEST_F(MadClient, SilentNodesDoNotHoldUpOthersOrShrinkTheWindow) {
    start({1, 1, 2, 2, 1, 3});
    loop.run_for(limits.timeout / 4);
    EXPECT_THAT(sent(), ElementsAre(0, 1, 2, 3, 5)) << "the silent gate itself stays full";
    loop.run_for(1min);
    EXPECT_EQ(client.statistics().failed, 6);
    EXPECT_EQ(client.window(), 4);
}

TEST_F(MadClient, ASlowAnswerFreesItsPlaceOnlyOnce) {
    start({1});
    loop.run_for(limits.timeout / 2);
    transport.answer(0);
    start({1, 2, 3, 4, 5});
    EXPECT_THAT(sent(), ElementsAre(0, 1, 2, 3, 4));
}

TEST_F(MadClient, ALossHalvesTheWindowDownToOne) {
    for (const unsigned wanted : {2, 1, 1}) {
        lose_one_and_recover(1);
        EXPECT_EQ(client.window(), wanted);
    }
}

TEST_F(MadClient, ALossNarrowsItsOwnGate) {
    lose_one_and_recover(1);
    transport.sent.clear();
    start({1, 1, 2});
    EXPECT_THAT(sent(), ElementsAre(1, 3));
}

TEST_F(MadClient, WindowsGrowBackWithAnswersButNotPastTheirLimits) {
    lose_one_and_recover(1);
    for (int count = 0; count < 100; ++count) {
        start({1});
        answer_last();
    }
    EXPECT_EQ(client.window(), 4);
    transport.sent.clear();
    start({1, 1, 1});
    EXPECT_EQ(transport.sent.size(), 2);
}

TEST_F(MadClient, NewLimitsApplyFromTheNextAnswerOn) {
    start({1, 1, 1, 1});
    client.set_limits({.window = 4, .window_per_gate = 3});
    transport.answer(0);
    EXPECT_THAT(sent(), ElementsAre(0, 1, 2, 3));
}

TEST_F(MadClient, TheSameLimitsAgainDoNotUndoWhatALossTaught) {
    lose_one_and_recover(1);
    client.set_limits(limits);
    EXPECT_EQ(client.window(), 2);
}

TEST_F(MadClient, ABusyNodeIsAskedAgainForAsLongAsASilentOne) {
    start({1});
    for (std::size_t attempt = 0; attempt < 13; ++attempt) {
        transport.answer(attempt, wire::Status::busy);
        EXPECT_EQ(transport.sent.size(), attempt + 1);
        loop.run_for(limits.timeout / 4);
    }
    EXPECT_EQ(results.at(0).value().header().status, wire::Status::busy);
    EXPECT_EQ(client.window(), 4);
}

TEST_F(MadClient, CancelledRequestsSendNothingMoreAndMakeRoom) {
    start({1, 1, 1, 2, 2, 3});
    TaskGroup others;
    others.spawn(run(request_through(1)));
    tasks.reset();
    EXPECT_THAT(sent(), ElementsAre(0, 1, 3, 4));

    loop.run_for(0s);
    transport.answer(0);
    answer_last();
    loop.run_for(1min);
    EXPECT_THAT(sent(), ElementsAre(0, 1, 3, 4, 6));
    EXPECT_THAT(results, ElementsAre(testing::Key(6)));
}

TEST(MadStatus, TellsUnsupportedFromRefused) {
    const auto checked = [](wire::Status status) { return check_status(wire::response_to({}, status)); };
    EXPECT_THAT(checked(wire::Status::ok), test::Succeeds());
    EXPECT_THAT(checked(wire::Status::unsupported_attribute),
                test::FailsWith(ErrorCode::unsupported, "attribute"));
    EXPECT_THAT(checked(wire::Status::invalid_field), test::FailsWith(ErrorCode::refused, "invalid field"));
}

}  // namespace
}  // namespace weft::mad
