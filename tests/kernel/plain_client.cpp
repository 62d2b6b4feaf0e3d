#include "kernel/plain_client.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>

#include <endian.h>
#include <infiniband/umad_sa.h>
#include <infiniband/umad_types.h>

namespace weft::test {
namespace {

constexpr const char* soft_roce_device = "rxe0";

int checked(int returned, const char* call) {
    if (returned < 0) throw std::system_error{-returned, std::generic_category(), call};
    return returned;
}

}  // namespace

std::uint64_t number_at(const RawBytes& bytes, std::size_t offset, std::size_t size) {
    std::uint64_t value = 0;
    for (std::size_t index = 0; index < size; ++index) value = value << 8 | bytes.at(offset + index);
    return value;
}

void put_number(RawBytes& bytes, std::size_t offset, std::size_t size, std::uint64_t value) {
    for (; size > 0; --size, value >>= 8) bytes.at(offset + size - 1) = static_cast<std::uint8_t>(value);
}

std::vector<RawBytes> RawMessage::records() const {
    const std::size_t stride = 8 * number_at(bytes, offsetof(umad_sa_packet, attr_offset), 2);
    std::vector<RawBytes> found;
    for (std::size_t start = sa_header_size; stride > 0 && start + stride <= bytes.size(); start += stride) {
        found.emplace_back(&bytes[start], &bytes[start] + stride);
    }
    return found;
}

PlainClient::PlainClient(std::optional<std::uint8_t> method_served)
    : port_(checked(umad_open_port(soft_roce_device, 1), "umad_open_port")) {
    umad_reg_attr wanted{.mgmt_class = UMAD_CLASS_SUBN_ADM,
                         .mgmt_class_version = UMAD_SA_CLASS_VERSION,
                         .method_mask = {method_served ? std::uint64_t{1} << *method_served : 0, 0},
                         .rmpp_version = UMAD_RMPP_VERSION};
    checked(-umad_register2(port_, &wanted, &agent_), "umad_register2");

    umad_port_t port{};
    checked(umad_get_port(soft_roce_device, 1, &port), "umad_get_port");
    gid_.global.subnet_prefix = port.gid_prefix;
    gid_.global.interface_id = port.port_guid;
    umad_release_port(&port);
}

std::uint64_t PlainClient::gid_prefix() const {
    return be64toh(gid_.global.subnet_prefix);
}

std::uint64_t PlainClient::gid_guid() const {
    return be64toh(gid_.global.interface_id);
}

void PlainClient::send(const RawQuery& query) {
    umad_sa_packet head{};
    head.mad_hdr = {.base_version = UMAD_BASE_VERSION,
                    .mgmt_class = UMAD_CLASS_SUBN_ADM,
                    .class_version = UMAD_SA_CLASS_VERSION,
                    .method = query.method,
                    .tid = htobe64(++last_transaction_),
                    .attr_id = htobe16(query.attribute)};
    head.comp_mask = htobe64(query.components);
    if (query.record.size() > sizeof head.data) {
        constexpr std::uint8_t data_segment = 1;
        head.rmpp_hdr = {.rmpp_version = UMAD_RMPP_VERSION,
                         .rmpp_type = data_segment,
                         .rmpp_rtime_flags = UMAD_RMPP_FLAG_ACTIVE};
    }
    RawBytes message(std::max(sizeof head, sa_header_size + query.record.size()));
    std::memcpy(message.data(), &head, sa_header_size);
    std::ranges::copy(query.record, &message[sa_header_size]);

    ib_mad_addr_t to{
        .qpn = htobe32(1), .grh_present = 1, .hop_limit = 64, .traffic_class = query.traffic_class};
    to.ib_gid = gid_;
    constexpr int patience_ms = 50'000;
    transmit(to, message, patience_ms);
}

void PlainClient::acknowledge(RawMessage request) {
    request.bytes.at(3) |= UMAD_METHOD_RESP_MASK;
    transmit(request.from, request.bytes, 0);
}

void PlainClient::transmit(const ib_mad_addr_t& to, const RawBytes& message, int timeout_ms) const {
    RawBytes buffer(umad_size() + message.size());
    *umad_get_mad_addr(buffer.data()) = to;
    umad_get_mad_addr(buffer.data())->qkey = htobe32(UMAD_QKEY);
    std::ranges::copy(message, &buffer[umad_size()]);
    checked(umad_send(port_, static_cast<int>(agent_), buffer.data(), static_cast<int>(message.size()),
                      timeout_ms, 0),
            "umad_send");
}

std::optional<RawMessage> PlainClient::poll() const {
    int length = sizeof(umad_sa_packet);
    RawBytes buffer;
    int returned = -ENOSPC;
    while (returned == -ENOSPC) {
        buffer.resize(umad_size() + length);
        returned = umad_recv(port_, buffer.data(), &length, 0);
    }
    if (returned == -EAGAIN) return std::nullopt;
    checked(returned, "umad_recv");
    const std::uint8_t* start = &buffer[umad_size()];
    return RawMessage{umad_status(buffer.data()), *umad_get_mad_addr(buffer.data()), {start, start + length}};
}

}  // namespace weft::test
