// A transport that keeps what is sent, and delivers only what a test tells it to.
#pragma once

#include <vector>

#include "mad/transport.hpp"

namespace weft::test {

struct ScriptedTransport final : mad::Transport {
    void deliver_to(mad::Receiver* new_receiver) override { receiver = new_receiver; }
    Result<> claim_subnet_manager() override { return {}; }

    Result<> send(const mad::Packet& packet, Duration answer_within) override {
        if (is_down) return fail(ErrorCode::io_error, "the port is down");
        sent.push_back(packet);
        listens_for = answer_within;
        return {};
    }

    mad::Packet response_to(std::size_t index, wire::Status status = wire::Status::ok) const {
        return {sent.at(index).peer, wire::response_to(sent.at(index).mad, status)};
    }
    void answer(std::size_t index, wire::Status status = wire::Status::ok) const {
        receiver->on_packet(response_to(index, status));
    }
    void report_lost(std::size_t index) const { receiver->on_unanswered(sent.at(index).mad.header()); }

    mad::Receiver* receiver = nullptr;
    std::vector<mad::Packet> sent;
    Duration listens_for{};
    bool is_down = false;
};

}  // namespace weft::test
