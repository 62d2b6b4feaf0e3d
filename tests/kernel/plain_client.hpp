// A program on the soft-RoCE port that uses libibumad directly, and none of Weft's codecs. It sends to its
// own port.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <infiniband/umad.h>

namespace weft::test {

using RawBytes = std::vector<std::uint8_t>;

constexpr std::size_t sa_header_size = 56;

// Big-endian, as everything on the wire.
std::uint64_t number_at(const RawBytes& bytes, std::size_t offset, std::size_t size);
void put_number(RawBytes& bytes, std::size_t offset, std::size_t size, std::uint64_t value);

struct RawQuery {
    std::uint8_t method = 0;
    std::uint16_t attribute = 0;
    std::uint64_t components = 0;
    RawBytes record;  // more than a MAD holds goes in segments
    std::uint8_t traffic_class = 0;
};

struct RawMessage {
    int error_number = 0;
    ib_mad_addr_t from{};
    RawBytes bytes;

    std::uint8_t method() const { return bytes.at(3); }
    std::uint64_t status() const { return number_at(bytes, 4, 2); }
    std::vector<RawBytes> records() const;  // of a table
};

// Whatever fails throws.
class PlainClient {
public:
    explicit PlainClient(std::optional<std::uint8_t> method_served = {});
    PlainClient(const PlainClient&) = delete;
    PlainClient& operator=(const PlainClient&) = delete;
    ~PlainClient() { umad_close_port(port_); }

    std::uint64_t gid_prefix() const;
    std::uint64_t gid_guid() const;

    void send(const RawQuery& query);
    void acknowledge(RawMessage request);
    std::optional<RawMessage> poll() const;

private:
    void transmit(const ib_mad_addr_t& to, const RawBytes& message, int timeout_ms) const;

    int port_;
    std::uint32_t agent_ = 0;
    umad_gid gid_{};
    std::uint32_t last_transaction_ = 0;
};

}  // namespace weft::test
