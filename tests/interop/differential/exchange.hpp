// Requests to a subnet administrator and its answers, in OpenSM's types. Nothing here uses Weft's codecs.
#pragma once

#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <iba/ib_types.h>

#include "interop/rig/ibsim.hpp"

namespace weft::test::differential {

using Bytes = std::vector<std::uint8_t>;

// Of the 200 bytes of records in a MAD, ibsim's shim delivers only these intact.
constexpr std::size_t intact_bytes = 168;

template <class Record>
Bytes bytes_of(const Record& record) {
    Bytes bytes(sizeof record);
    std::memcpy(bytes.data(), &record, sizeof record);
    return bytes;
}

template <class Record>
Record read_as(const Bytes& bytes) {
    Record record{};
    std::copy_n(bytes.begin(), std::min(bytes.size(), sizeof record),
                reinterpret_cast<std::uint8_t*>(&record));  // NOLINT(*-reinterpret-cast): a C struct
    return record;
}

// As in ib_types.h, numbers are in network order.
struct Question {
    std::string caller;
    std::uint8_t method = IB_MAD_METHOD_GET;
    ib_net16_t attribute = 0;
    ib_net64_t mask = 0;
    Bytes record;
    ib_net64_t key = 0;
    ib_net32_t modifier = 0;
    bool may_be_ignored = false;  // so its answer is not waited for long

    bool has(ib_net64_t components) const { return (mask & components) == components; }
    bool is_query() const { return method == IB_MAD_METHOD_GET || method == IB_MAD_METHOD_GETTABLE; }
};

struct Reply {
    bool came = false;
    std::uint8_t method = 0;
    ib_net16_t attribute = 0;
    ib_net16_t status = 0;
    ib_net64_t key = 0;
    // The table is longer than the shim carries. Records past `intact_bytes` are left out.
    bool is_cut = false;
    std::vector<Bytes> records;

    template <class Record>
    void edit(auto change) {
        for (Bytes& bytes : records) {
            auto record = read_as<Record>(bytes);
            change(record);
            std::memcpy(bytes.data(), &record, std::min(bytes.size(), sizeof record));
        }
    }
    bool operator==(const Reply&) const = default;
};

std::string describe(const Question& question);
std::string describe(const Reply& reply);

// In order, each from its caller's node.
std::vector<Reply> ask(const Ibsim& fabric, std::span<const Question> questions);

}  // namespace weft::test::differential
