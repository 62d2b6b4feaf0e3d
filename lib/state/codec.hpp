// The log's records as bytes: CBOR with the members' names as keys, and policies as YAML text. A key that is
// missing reads as its default, and one that is unknown is passed over, so members can be added but never
// renamed.
#pragma once

#include <string>
#include <string_view>

#include "state/delta.hpp"

namespace weft::state {

// Packed or not. A fabric of 49,151 LIDs needs a tenth of it.
constexpr std::size_t longest_message = 256 << 20;

// A State, Entry, Audit or KnownFiles, after a checksum.
template <class Record>
std::string encode(const Record& record);
template <class Record>
Result<Record> decode(std::string_view bytes);

// A Delta or a Backup, with a format number, in a zstd frame.
template <class Message>
std::string pack(const Message& message);
template <class Message>
Result<Message> unpack(std::string_view bytes);

}  // namespace weft::state
