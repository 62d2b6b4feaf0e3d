// What the bits of a multicast GID say (IBA 4.1.1, RFC 4391).
#pragma once

#include <cstdint>

#include "base/gid.hpp"

namespace weft::sa::mgid {

constexpr std::uint8_t link_local_scope = 2;
constexpr std::uint16_t ipv4_signature = 0x401b;
constexpr std::uint16_t ipv6_signature = 0x601b;
constexpr std::uint16_t assigned_signature = 0xa01b;  // of a group that the administrator named

constexpr std::uint8_t flags(Gid gid) {
    return gid.high >> 52 & 0xfU;
}
constexpr std::uint8_t scope(Gid gid) {
    return gid.high >> 48 & 0xfU;
}
constexpr std::uint16_t signature(Gid gid) {
    return gid.high >> 32 & 0xffffU;
}
constexpr bool is_ip(Gid gid) {
    return signature(gid) == ipv4_signature || signature(gid) == ipv6_signature;
}
// RDMA CM and ibacm name their groups as IPoIB does, but with 0x01 for 0x1b.
constexpr bool names_partition(Gid gid) {
    return is_ip(gid) || signature(gid) == 0x4001 || signature(gid) == 0x6001;
}
constexpr PKey partition(Gid ip_group) {
    return PKey{ip_group.high >> 16};
}

constexpr Gid with_scope(Gid gid, std::uint8_t scope) {
    return {(gid.high & ~(0xfULL << 48)) | std::uint64_t{scope & 0xfU} << 48, gid.low};
}
constexpr Gid with_partition(Gid ip_group, PKey key) {
    return {(ip_group.high & ~(0xffffULL << 16)) | std::uint64_t{key.as_full().value()} << 16, ip_group.low};
}
constexpr Gid transient(std::uint16_t signature, std::uint8_t scope, PKey key, std::uint64_t number) {
    return with_partition(with_scope({0xff10ULL << 48 | std::uint64_t{signature} << 32, number}, scope), key);
}

constexpr Gid broadcast(PKey key, std::uint8_t scope = link_local_scope) {
    return transient(ipv4_signature, scope, key, 0xffff'ffff);
}
constexpr bool is_broadcast(Gid gid) {
    return gid == broadcast(partition(gid), scope(gid));
}
// IPv6 has one such group for each address, for neighbour discovery.
constexpr bool is_solicited_node(Gid gid) {
    return signature(gid) == ipv6_signature && (gid.high & 0xffffU) == 0 && gid.low >> 24 == 0x1ff;
}

}  // namespace weft::sa::mgid
