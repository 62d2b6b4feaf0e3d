// What one Weft says to another, beyond the standard. docs/dev/formats.md describes the protocols.
#pragma once

#include <array>
#include <cstdint>

#include "wire/subnet.hpp"

namespace weft::wire {

using LogWriter = Id<struct LogWriterTag, std::uint64_t>;  // random, and new at every start of a daemon
using LogIndex = Id<struct LogIndexTag, std::uint64_t>;    // from 1

// Names an entry of the log on every manager. Zeros come before the first.
struct LogPosition {
    LogWriter writer;
    LogIndex index;

    bool operator==(const LogPosition&) const = default;
};

// It follows SMInfo in the same SMP, where other managers send zeros and read nothing. SMInfo is the only
// attribute that reaches a manager by directed route, and so before the fabric is up.
struct SmInfoExtension {
    static constexpr std::uint32_t weft = 0x57'66'74'32;  // "Wft2"; another layout needs another mark

    std::uint32_t mark = 0;
    SmState state{};                // the true one, whatever SMInfo shows
    bool has_given_secret = false;  // in secrets.yaml
    bool declines = false;          // it does not want to replace a running master
    bool has_copy = false;          // of the state of the master that it follows
    bool has_claim = false;         // it, or a peer, has run this fabric with tenants
    bool applies_policy = false;    // it is master, and does not hold
    LogPosition head;  // of its log; a master's shows no entry that is still on its way to a standby
    std::uint64_t policy_digest = 0;  // zero if it has no policy
    std::uint64_t seal = 0;
};

struct ExtendedSmInfo {
    static constexpr AttributeId id = AttributeId::sm_info;

    SmInfo info;
    SmInfoExtension extension;
};

// A locally administered one, for MadClass::replication.
constexpr std::uint32_t replication_oui = 0x02'57'46;

// Every MAD of that class, in both directions.
struct ReplicaFrame {
    // A frame ends at byte 224, since ibsim's library garbles what follows.
    static constexpr std::size_t most_bytes = 140;

    std::uint32_t oui = replication_oui;
    std::uint64_t session = 0;  // the master's random number
    std::uint64_t nonce = 0;    // the sender's, never used twice in a session
    std::uint32_t message = 0;
    std::uint32_t offset = 0;
    std::uint32_t length = 0;  // of the whole message
    std::array<std::uint8_t, 16> seal{};
    std::array<std::uint8_t, most_bytes> bytes{};
};

template <>
inline constexpr std::size_t payload_offset<ReplicaFrame> = 36;

}  // namespace weft::wire
