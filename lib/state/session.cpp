#include "state/session.hpp"

namespace weft::state {
namespace {

SecretKey key_of(const SecretKey& secret, Parties parties, std::uint64_t id, std::uint64_t standbys_number,
                 bool is_masters) {
    return secret.derive_key(is_masters ? "from the master" : "from the standby",
                             {parties.master.value(), parties.standby.value(), id, standbys_number});
}

}  // namespace

Session::Session(const SecretKey& secret, Parties parties, std::uint64_t id, std::uint64_t standbys_number,
                 End end)
    : id_(id),
      sending_key_(key_of(secret, parties, id, standbys_number, end == End::master)),
      receiving_key_(key_of(secret, parties, id, standbys_number, end != End::master)) {}

wire::ReplicaFrame Session::seal(wire::AttributeId attribute, wire::ReplicaFrame frame,
                                 std::uint64_t answered) {
    frame.session = id_;
    frame.nonce = ++frames_sealed_;
    frame.seal = sending_key_.encrypt(
        frame.nonce,
        {static_cast<std::uint64_t>(attribute), answered, frame.message, frame.offset, frame.length},
        frame.bytes);
    return frame;
}

std::optional<wire::ReplicaFrame> Session::open(wire::AttributeId attribute, wire::ReplicaFrame frame,
                                                std::uint64_t answered) const {
    const bool is_genuine = receiving_key_.decrypt(
        frame.nonce,
        {static_cast<std::uint64_t>(attribute), answered, frame.message, frame.offset, frame.length},
        frame.bytes, frame.seal);
    return is_genuine ? std::optional{frame} : std::nullopt;
}

std::uint64_t standbys_number_in(const wire::ReplicaFrame& frame) {
    return std::uint64_t{frame.offset} << 32 | frame.length;
}

wire::ReplicaFrame frame_with_standbys_number(std::uint64_t number) {
    return {.offset = static_cast<std::uint32_t>(number >> 32), .length = static_cast<std::uint32_t>(number)};
}

std::uint64_t Nonces::next() {
    return digest_of(fmt::format("{} {}", seed_, ++drawn_)) | 1U;
}

}  // namespace weft::state
