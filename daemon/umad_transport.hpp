// The transport over a real port. A thread waits in libibumad and hands what comes to the loop in batches.
#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "base/log.hpp"
#include "daemon/bell.hpp"
#include "daemon/inbox.hpp"
#include "daemon/umad_port.hpp"
#include "mad/transport.hpp"

namespace weft::daemon {

// If the port fails for good, as when its device is removed, this stops the loop with the reason.
class UmadTransport final : public mad::Transport {
public:
    UmadTransport(SystemLoop& loop, std::unique_ptr<UmadPort> port, Log log);
    ~UmadTransport() override;

    void deliver_to(mad::Receiver* receiver) override { receiver_ = receiver; }
    Result<> send(const mad::Packet& packet, Duration answer_within) override {
        return port_->send(packet, answer_within);
    }
    Result<> send_table(const mad::Address& peer, wire::ConstBytes message) override {
        return port_->send_table(peer, message);
    }
    Result<> claim_subnet_manager() override { return port_->claim(); }
    void give_up_claim() { port_->give_up_claim(); }

private:
    void receive_until(const std::stop_token& stop);
    Result<> receive_burst(std::vector<Arrival>& burst);
    void let_answers_land();
    void enqueue(const std::vector<Arrival>& burst);
    void deliver_batch();
    void report_shedding(const Shedding& shedding);

    SystemLoop& loop_;
    std::unique_ptr<UmadPort> port_;
    Log log_;
    mad::Receiver* receiver_ = nullptr;
    std::vector<Arrival> batch_;
    std::size_t shed_unreported_ = 0;
    TimePoint next_shedding_report_;

    std::mutex inbox_mutex_;
    Inbox inbox_;
    Bell inbox_filled_;  // has been rung whenever the inbox is not empty
    std::jthread thread_;
};

}  // namespace weft::daemon
