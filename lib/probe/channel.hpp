// Messages between two that hold the same token. The token is never sent: with a greeting from each side it
// makes the keys that seal every frame, so an onlooker learns no remote key and can replay nothing.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "base/secret_key.hpp"
#include "probe/messages.hpp"
#include "probe/tcp.hpp"

namespace weft::probe {

std::string make_token();
Result<SecretKey> parse_token(std::string_view text);

// The first thing that each side sends, the listener before the prober.
struct Greeting {
    std::array<std::uint8_t, 16> bytes{};  // the protocol's name and version, then a random number

    static Greeting make();
    bool is_of_this_protocol() const;
    std::uint64_t nonce() const;
};

// All zeros is how a listener says that it could not open the first one.
using SealedFrame = std::array<std::uint8_t, sizeof(Frame) + sizeof(SecretKey::Seal)>;

// The keys and counts of one side.
class Seals {
public:
    enum class Side : std::uint8_t { listener, prober };

    Seals(const SecretKey& token, Side side, const Greeting& of_listener, const Greeting& of_prober);

    SealedFrame seal(const Message& message);
    Result<Message> open(const SealedFrame& sealed);

private:
    SecretKey outgoing_;
    SecretKey incoming_;
    std::uint64_t sent_ = 0;
    std::uint64_t received_ = 0;
};

class Channel {
public:
    Channel(Socket socket, const Seals& seals) : socket_(std::move(socket)), seals_(seals) {}
    // The prober's half of the greetings. pending_connections.cpp has the listener's.
    static Result<Channel> greet(Socket socket, const SecretKey& token, TimePoint deadline);

    Result<> send(const Message& message) { return send_all(socket_, seals_.seal(message)); }
    Result<Message> receive(TimePoint deadline);
    Failure out_of_turn() const;  // for a message that was not due

    const Socket& socket() const { return socket_; }

private:
    Socket socket_;
    Seals seals_;
};

}  // namespace weft::probe
