// The transport over a real port. Threads wait in libibumad and hand what comes to the loop in batches.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "base/log.hpp"
#include "daemon/inbox.hpp"
#include "daemon/loop_notifier.hpp"
#include "daemon/umad_port.hpp"
#include "mad/transport.hpp"

namespace weft::daemon {

// If a device fails for good, as when it is removed, the port is closed, and then opened and claimed again as
// soon as that works. In between every send fails, so the manager finds its own port silent.
class UmadTransport final : public mad::Transport {
public:
    using Reopen = std::function<Result<PortDevices>()>;

    UmadTransport(SystemLoop& loop, PortDevices devices, Reopen reopen, Log log);
    ~UmadTransport() override;

    void deliver_to(mad::Receiver* receiver) override { receiver_ = receiver; }
    Result<> send(const mad::Packet& packet, Duration answer_within) override;
    Result<> send_rmpp(const mad::Address& peer, wire::ConstBytes message) override;
    Result<> claim_subnet_manager() override;
    void give_up_claim();

    bool is_open() const { return !devices_.empty(); }

private:
    Result<UmadPort*> device_for(wire::MadClass mad_class) const;
    void start_receiving();
    void stop_receiving();
    void receive_until(UmadPort& device, const std::stop_token& stop);
    void close_after_failure();
    Result<> open_again();
    void try_to_open_again();
    void let_answers_land(UmadPort& device);
    void enqueue(const std::vector<Arrival>& burst);
    void deliver_batch();
    void report_shedding(const Shedding& shedding);

    SystemLoop& loop_;
    PortDevices devices_;  // none while the port is away
    Reopen reopen_;
    Log log_;
    mad::Receiver* receiver_ = nullptr;
    std::vector<Arrival> batch_;
    std::size_t shed_unreported_ = 0;
    TimePoint next_shedding_report_;
    bool is_claimed_ = false;
    Timer next_attempt_;
    std::string last_obstacle_;  // to opening it again

    std::mutex inbox_mutex_;
    Inbox inbox_;
    LoopNotifier inbox_filled_;  // has been notified whenever the inbox is not empty
    LoopNotifier device_failed_;
    std::vector<std::jthread> threads_;  // one for each device
};

}  // namespace weft::daemon
