#include "probe/channel.hpp"

#include <algorithm>
#include <random>

namespace weft::probe {
namespace {

constexpr std::string_view protocol_name = "weftprb1";
constexpr std::size_t shortest_token = 8;

SecretKey key_of_sender(const SecretKey& token, bool is_listener, const Greeting& first,
                        const Greeting& second) {
    return token.derive_key(is_listener ? "probe listener" : "prober", {first.nonce(), second.nonce()});
}

}  // namespace

std::string make_token() {
    return fmt::format("{:016x}{:016x}", random_number(), random_number());
}

Result<SecretKey> parse_token(std::string_view text) {
    if (text.size() >= shortest_token) return SecretKey{text};
    return fail(ErrorCode::invalid_argument, "a token has at least {} characters", shortest_token);
}

Greeting Greeting::make() {
    Greeting greeting;
    std::ranges::copy(protocol_name, greeting.bytes.begin());
    std::random_device device;
    for (std::uint8_t& byte : std::span{greeting.bytes}.subspan(protocol_name.size()))
        byte = static_cast<std::uint8_t>(device());
    return greeting;
}

bool Greeting::is_of_this_protocol() const {
    return std::equal(protocol_name.begin(), protocol_name.end(), bytes.begin());
}

std::uint64_t Greeting::nonce() const {
    std::uint64_t number = 0;
    for (const std::uint8_t byte : std::span{bytes}.subspan(protocol_name.size()))
        number = number << 8 | byte;
    return number;
}

Seals::Seals(const SecretKey& token, Side side, const Greeting& of_listener, const Greeting& of_prober)
    : outgoing_(key_of_sender(token, side == Side::listener, of_listener, of_prober)),
      incoming_(key_of_sender(token, side != Side::listener, of_listener, of_prober)) {}

SealedFrame Seals::seal(const Message& message) {
    Frame frame = encode(message);
    const SecretKey::Seal proof = outgoing_.encrypt(sent_++, {}, frame);
    SealedFrame sealed{};
    std::ranges::copy(proof, std::ranges::copy(frame, sealed.begin()).out);
    return sealed;
}

Result<Message> Seals::open(const SealedFrame& sealed) {
    Frame frame{};
    SecretKey::Seal proof{};
    std::ranges::copy(std::span{sealed}.first<sizeof frame>(), frame.begin());
    std::ranges::copy(std::span{sealed}.last<sizeof proof>(), proof.begin());
    if (!incoming_.decrypt(received_++, {}, frame, proof))
        return fail(ErrorCode::permission_denied, "a message that was not sealed with this token");
    return decode(frame);
}

Result<Channel> Channel::greet(Socket socket, const SecretKey& token, TimePoint deadline) {
    Greeting theirs;
    if (!receive_all(socket, theirs.bytes, deadline) || !theirs.is_of_this_protocol()) {
        return fail(ErrorCode::refused, "what answers at {} is not a probe listener of this version",
                    to_string(socket.address));
    }
    const Greeting own = Greeting::make();
    WEFT_TRY(send_all(socket, own.bytes));
    return Channel{std::move(socket), Seals{token, Seals::Side::prober, theirs, own}};
}

Result<Message> Channel::receive(TimePoint deadline) {
    SealedFrame sealed{};
    WEFT_TRY(receive_all(socket_, sealed, deadline));
    const std::string peer = to_string(socket_.address);
    if (sealed == SealedFrame{})
        return fail(ErrorCode::permission_denied,
                    "{} refuses the token; use the one that it printed or was given", peer);
    Result<Message> message = seals_.open(sealed);
    if (!message) return fail(message.error().code, "{} sent {}", peer, message.error().message);
    return message;
}

Failure Channel::out_of_turn() const {
    return fail(ErrorCode::invalid_argument, "{} sent a message out of turn", to_string(socket_.address));
}

}  // namespace weft::probe
