// Work requests, and what comes of them.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "base/ids.hpp"

namespace weft::rdma {

using RemoteKey = Id<struct RemoteKeyTag, std::uint32_t>;

enum class Operation : std::uint8_t { write, read };

// A piece of the connection's own buffer.
struct Segment {
    std::size_t offset = 0;
    std::uint32_t length = 0;

    bool operator==(const Segment&) const = default;
};

struct RemoteMemory {
    std::uint64_t address = 0;
    RemoteKey key;

    bool operator==(const RemoteMemory&) const = default;
};

struct WorkRequest {
    Operation operation = Operation::write;
    std::span<const Segment> segments;  // gathered by a write, scattered to by a read
    RemoteMemory remote;
};

// libibverbs' codes. Those without a name here have their words all the same.
enum class Status : std::uint32_t { success = 0, flushed = 5, remote_access = 10, retry_exceeded = 12 };

struct Completion {
    Operation operation = Operation::write;
    Status status = Status::success;
    std::uint32_t vendor_syndrome = 0;
};

struct StatusWords {
    std::string_view code;  // for scripts: "retry_exceeded"
    std::string_view text;  // "retry exceeded"
    std::string_view likely_cause;
};

StatusWords words_for(Status status);
std::string_view to_string(Operation operation);  // "write"

}  // namespace weft::rdma
