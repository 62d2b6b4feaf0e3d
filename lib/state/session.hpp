// One end of a master's talk with one standby. Each has put a random number into its keys, so that nothing
// from another session, nor from a host without the secret, opens in this one.
#pragma once

#include <optional>

#include "base/secret_key.hpp"
#include "wire/between_managers.hpp"

namespace weft::state {

struct Parties {
    Guid master;
    Guid standby;

    bool operator==(const Parties&) const = default;
};

// What a standby says of the last message that it has all the parts of. It is a receipt's `offset`.
enum class Progress : std::uint8_t { working, stored, not_stored, refused };

class Session {
public:
    enum class End : std::uint8_t { master, standby };

    // The standby has not given its number yet, so these are sealed with zero in its place.
    static Session for_hello(const SecretKey& secret, Parties parties, std::uint64_t id, End end) {
        return {secret, parties, id, 0, end};
    }
    Session(const SecretKey& secret, Parties parties, std::uint64_t id, std::uint64_t standbys_number,
            End end);

    std::uint64_t id() const { return id_; }

    // An answer is tied to the nonce of its request.
    wire::ReplicaFrame seal(wire::AttributeId attribute, wire::ReplicaFrame frame,
                            std::uint64_t answered = 0);
    std::optional<wire::ReplicaFrame> open(wire::AttributeId attribute, wire::ReplicaFrame frame,
                                           std::uint64_t answered = 0) const;

private:
    std::uint64_t id_;
    SecretKey sending_key_;
    SecretKey receiving_key_;
    std::uint64_t frames_sealed_ = 0;
};

// The answer to a hello carries the standby's number in two fields that are sealed but not encrypted.
std::uint64_t standbys_number_in(const wire::ReplicaFrame& frame);
wire::ReplicaFrame frame_with_standbys_number(std::uint64_t number);

// Numbers that this process and no other has drawn before. They are not secret.
class Nonces {
public:
    explicit Nonces(std::uint64_t seed) : seed_(seed) {}
    std::uint64_t next();

private:
    std::uint64_t seed_;
    std::uint64_t drawn_ = 0;
};

}  // namespace weft::state
