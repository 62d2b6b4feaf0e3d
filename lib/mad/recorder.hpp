// A transport that passes everything on to another, and on request records it.
#pragma once

#include <functional>
#include <list>

#include "base/event_loop.hpp"
#include "base/task.hpp"
#include "mad/pcap.hpp"

namespace weft::mad {

class Recorder final : public Transport, private Receiver {
public:
    static constexpr Duration longest_capture = 10min;

    Recorder(EventLoop& loop, Transport& inner, std::function<Lid()> own_lid)
        : loop_(loop), inner_(inner), own_lid_(std::move(own_lid)) {}

    // The next capture begins with what passes from now on.
    void record_ahead() { ahead_.emplace_back(); }
    // The bytes of a pcap file.
    Task<Result<std::string>> capture(Duration length);

    void deliver_to(Receiver* receiver) override;
    Result<> send(const Packet& packet, Duration answer_within) override;
    Result<> send_rmpp(const Address& peer, wire::ConstBytes message) override;
    Result<> claim_subnet_manager() override { return inner_.claim_subnet_manager(); }

private:
    void on_packet(const Packet& packet) override;
    void on_unanswered(const wire::Header& request) override { receiver_->on_unanswered(request); }
    template <class Add>
    void record(Direction direction, const Address& peer, const Add& add);

    EventLoop& loop_;
    Transport& inner_;
    std::function<Lid()> own_lid_;
    Receiver* receiver_ = nullptr;
    std::list<PcapFile> ahead_;
    std::list<PcapFile> captures_;
};

}  // namespace weft::mad
