#include "probe/messages.hpp"

#include <cstring>
#include <limits>

#include <endian.h>

#include "probe/workload.hpp"

namespace weft::probe {
namespace {

constexpr std::uint64_t any_number = std::numeric_limits<std::uint64_t>::max();

// Each field is 64 bits, big-endian. These lists serve both directions: field(value, least, most).
void fields(auto& field, rdma::Endpoint& endpoint) {
    field(endpoint.lid, 0, last_unicast_lid.value());
    field(endpoint.gid.high, 0, any_number);
    field(endpoint.gid.low, 0, any_number);
    field(endpoint.gid_type, 0, static_cast<std::uint64_t>(local::GidType::infiniband));
    field(endpoint.mtu, static_cast<std::uint64_t>(wire::Mtu::bytes_256),
          static_cast<std::uint64_t>(wire::Mtu::bytes_4096));
    field(endpoint.pkey, 1, default_partition.as_full().value());
    field(endpoint.queue_pair, 2, rdma::largest_24_bit_number);  // 0 and 1 are for management
    field(endpoint.first_packet, 0, rdma::largest_24_bit_number);
    field(endpoint.reads_served, 0, std::numeric_limits<std::uint8_t>::max());
}

void fields(auto& field, Request& request) {
    fields(field, request.endpoint);
    field(request.service_level, 0, rdma::last_service_level.value());
    field(request.buffer_bytes, 1, most_message_bytes);
}

void fields(auto& field, Offer& offer) {
    fields(field, offer.endpoint);
    field(offer.memory.address, 0, any_number);
    field(offer.memory.key, 0, std::numeric_limits<rdma::RemoteKey::Value>::max());
}

void fields(auto& field, Refusal& refusal) {
    field(refusal.reason, 0, static_cast<std::uint64_t>(Refusal::Reason::cannot_connect));
}

void fields(auto& field, Written& written) {
    field(written.round, 0, most_rounds - 1);
}

void fields(auto& field, Damage& damage) {
    field(damage.wrong_bytes, 0, most_message_bytes);
    field(damage.first_offset, 0, most_message_bytes);
}

void fields(auto& field, Farewell& farewell) {
    field(farewell.passed, 0, 1);
}

struct FrameWriter {
    std::span<std::uint8_t> rest;

    template <class Value>
    void operator()(Value value, std::uint64_t least, std::uint64_t most) {
        if constexpr (requires { value.value(); }) {
            (*this)(value.value(), least, most);
        } else {
            const std::uint64_t word = htobe64(static_cast<std::uint64_t>(value));
            std::memcpy(rest.data(), &word, sizeof word);
            rest = rest.subspan(sizeof word);
        }
    }
};

struct FrameReader {
    std::span<const std::uint8_t> rest;
    bool is_in_range = true;

    template <class Value>
    void operator()(Value& value, std::uint64_t least, std::uint64_t most) {
        std::uint64_t word = 0;
        std::memcpy(&word, rest.data(), sizeof word);
        rest = rest.subspan(sizeof word);
        word = be64toh(word);
        is_in_range = is_in_range && word >= least && word <= most;
        value = static_cast<Value>(word);
    }
};

template <std::size_t... Kinds>
std::array<Message, sizeof...(Kinds)> blank_messages(std::index_sequence<Kinds...> /*kinds*/) {
    return {Message{std::in_place_index<Kinds>}...};
}

constexpr std::size_t message_kinds = std::variant_size_v<Message>;

}  // namespace

Frame encode(Message message) {
    Frame frame{};
    FrameWriter writer{frame};
    writer(message.index(), 0, message_kinds - 1);
    std::visit([&](auto& body) { fields(writer, body); }, message);
    return frame;
}

Result<Message> decode(const Frame& frame) {
    FrameReader reader{frame};
    std::size_t kind = 0;
    reader(kind, 0, message_kinds - 1);
    if (!reader.is_in_range) return fail(ErrorCode::invalid_argument, "a message of an unknown kind");
    Message message = blank_messages(std::make_index_sequence<message_kinds>{})[kind];
    std::visit([&](auto& body) { fields(reader, body); }, message);
    if (!reader.is_in_range) return fail(ErrorCode::invalid_argument, "a message with a value out of range");
    return message;
}

}  // namespace weft::probe
