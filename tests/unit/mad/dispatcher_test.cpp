#include "mad/dispatcher.hpp"

#include <gtest/gtest.h>

#include "scripted_transport.hpp"

namespace weft::mad {
namespace {

class Dispatching : public testing::Test {
protected:
    static Packet counters_request() {
        Packet packet{.peer = Address::general_services(Lid{5}, 0)};
        packet.mad.set_header({.mad_class = wire::MadClass::performance,
                               .method = wire::Method::get,
                               .attribute = wire::AttributeId::port_counters});
        return packet;
    }

    TransactionId ask() {
        return dispatcher
            .ask(counters_request(), 1s,
                 [this](const wire::Mad* response) { ++(response ? answers : losses); })
            .value();
    }

    void answer_but(void (*alter)(wire::Header&)) {
        Packet response = transport.response_to(0);
        wire::Header header = response.mad.header();
        alter(header);
        response.mad.set_header(header);
        transport.receiver->on_packet(response);
    }

    test::ScriptedTransport transport;
    Dispatcher dispatcher{transport};
    int answers = 0;
    int losses = 0;
};

TEST_F(Dispatching, AQuestionIsSettledOnce) {
    ask();
    ask();
    transport.answer(0);
    transport.answer(0);
    transport.report_lost(0);
    transport.report_lost(1);
    transport.answer(1);
    EXPECT_EQ(answers, 1);
    EXPECT_EQ(losses, 1);
}

TEST_F(Dispatching, AnAbandonedQuestionHearsNothing) {
    dispatcher.abandon(ask());
    transport.answer(0);
    EXPECT_EQ(answers, 0);
}

TEST_F(Dispatching, TheKernelMayRewriteTheTopOfTheTransactionId) {
    ask();
    answer_but([](wire::Header& header) { header.transaction |= 0xabcdULL << 32; });
    EXPECT_EQ(answers, 1);
}

TEST_F(Dispatching, ForeignResponsesLeaveTheQuestionOpen) {
    ask();
    answer_but([](wire::Header& header) { ++header.transaction; });
    answer_but([](wire::Header& header) { header.mad_class = wire::MadClass::subnet; });
    answer_but([](wire::Header& header) { header.attribute = wire::AttributeId::port_counters_extended; });
    answer_but([](wire::Header& header) { header.method = wire::Method::get; });
    Packet from_another_host = transport.response_to(0);
    from_another_host.peer.lid = Lid{6};
    transport.receiver->on_packet(from_another_host);
    EXPECT_EQ(answers + losses, 0);

    transport.answer(0);
    EXPECT_EQ(answers, 1);
}

TEST_F(Dispatching, ARedirectionCountsAsAnAnswer) {
    ask();
    answer_but([](wire::Header& header) {
        header.status = wire::Status::redirect;
        header.attribute = wire::AttributeId::class_port_info;
    });
    EXPECT_EQ(answers, 1);
}

TEST_F(Dispatching, RequestsGoToTheServerOfTheirClassWhileItServes) {
    const auto respond = [this](const Packet& request) {
        dispatcher.respond({request.peer, wire::response_to(request.mad)});
    };
    dispatcher.serve(wire::MadClass::subnet, respond);
    transport.receiver->on_packet(counters_request());
    EXPECT_EQ(transport.sent.size(), 0);

    dispatcher.serve(wire::MadClass::performance, respond);
    transport.receiver->on_packet(counters_request());
    EXPECT_EQ(transport.sent.size(), 1);
    EXPECT_EQ(transport.listens_for, 0s);

    dispatcher.serve(wire::MadClass::performance, {});
    transport.receiver->on_packet(counters_request());
    EXPECT_EQ(transport.sent.size(), 1);
}

TEST(Dispatcher, LetsGoOfTheTransportWhenDestroyed) {
    test::ScriptedTransport transport;
    std::make_unique<Dispatcher>(transport).reset();
    EXPECT_EQ(transport.receiver, nullptr);
}

}  // namespace
}  // namespace weft::mad
