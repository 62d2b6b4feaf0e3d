// The hosts' IPoIB drivers. Like Linux's, one joins its partition's broadcast group, and joins again only
// when its link restarts, its key comes back, its SM LID changes or it is told to.
#pragma once

#include "soak/world.hpp"

namespace weft::soak {

class Ipoib final : private mad::Receiver {
public:
    Ipoib(World& world, Seat seat);
    Ipoib(const Ipoib&) = delete;
    Ipoib& operator=(const Ipoib&) = delete;
    ~Ipoib() override = default;

    Seat seat() const { return seat_; }
    void toggle();  // the interface goes up or down
    void notice_port_events();
    bool wants_to_join() const { return is_up_ && is_member_; }
    std::optional<Lid> joined_mlid() const { return mlid_; }

private:
    void ask(wire::Method method);
    void join_after(Duration delay);
    void on_packet(const mad::Packet& packet) override;
    void on_unanswered(const wire::Header& /*request*/) override {}

    World& world_;
    Seat seat_;
    std::unique_ptr<mad::Transport> transport_;
    bool is_up_ = false;
    bool is_member_ = false;
    Lid sm_lid_;
    unsigned reregistrations_ = 0;
    std::optional<Lid> mlid_;
    std::uint32_t transaction_ = 0;
    TimePoint left_at_;
    Timer next_try_;
};

}  // namespace weft::soak
