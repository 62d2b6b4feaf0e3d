#include "mad/recorder.hpp"

#include <memory>

#include "base/waiting.hpp"

namespace weft::mad {

Task<Result<std::string>> Recorder::capture(Duration length) {
    constexpr std::size_t most_at_once = 2;
    if (length > longest_capture)
        co_return fail(ErrorCode::limit_exceeded, "a capture lasts at most {} minutes",
                       longest_capture / 1min);
    if (captures_.size() == most_at_once)
        co_return fail(ErrorCode::conflict, "{} captures are running already", most_at_once);
    if (ahead_.empty()) record_ahead();
    const auto file = ahead_.begin();
    captures_.splice(captures_.end(), ahead_);
    const auto end = [file](Recorder* recorder) { recorder->captures_.erase(file); };
    const std::unique_ptr<Recorder, decltype(end)> ends_if_cancelled{this, end};
    co_await sleep_for(loop_, length);
    co_return file->take();
}

template <class Add>
void Recorder::record(Direction direction, const Address& peer, const Add& add) {
    for (std::list<PcapFile>* files : {&ahead_, &captures_}) {
        for (PcapFile& file : *files) add(file, CapturedMad{loop_.wall_now(), direction, own_lid_(), peer});
    }
}

void Recorder::deliver_to(Receiver* receiver) {
    receiver_ = receiver;
    inner_.deliver_to(receiver != nullptr ? this : nullptr);
}

Result<> Recorder::send(const Packet& packet, Duration answer_within) {
    WEFT_TRY(inner_.send(packet, answer_within));
    record(Direction::sent, packet.peer,
           [&](PcapFile& file, const CapturedMad& captured) { file.add(captured, packet.mad); });
    return {};
}

Result<> Recorder::send_rmpp(const Address& peer, wire::ConstBytes message) {
    WEFT_TRY(inner_.send_rmpp(peer, message));
    record(Direction::sent, peer,
           [&](PcapFile& file, const CapturedMad& captured) { file.add_table(captured, message); });
    return {};
}

void Recorder::on_packet(const Packet& packet) {
    record(Direction::received, packet.peer,
           [&](PcapFile& file, const CapturedMad& captured) { file.add(captured, packet.mad); });
    receiver_->on_packet(packet);
}

}  // namespace weft::mad
