// Management datagrams and their attributes as plain structs. Byte order ends in this module.
//
// Decoding cannot fail: any bytes give some value, and an enum may hold a code that has no name. Whoever
// uses a field checks it.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>

namespace weft::wire {

using Bytes = std::span<std::uint8_t>;
using ConstBytes = std::span<const std::uint8_t>;

constexpr std::size_t mad_size = 256;
constexpr std::size_t mad_header_size = 24;

enum class MadClass : std::uint8_t {
    subnet = 0x01,
    subnet_administration = 0x03,
    performance = 0x04,
    nvidia = 0x0a,
    congestion_control = 0x21,
    replication = 0x37,  // a vendor's class, and Weft's own
    subnet_directed = 0x81,
};

enum class Method : std::uint8_t {
    get = 0x01,
    set = 0x02,
    trap = 0x05,
    report = 0x06,
    trap_repress = 0x07,
    get_table = 0x12,
    get_trace_table = 0x13,
    get_multi = 0x14,
    remove = 0x15,  // SubnAdmDelete
    get_response = 0x81,
    report_response = 0x86,
    get_table_response = 0x92,
    remove_response = 0x95,
};

// Ids are unique only within a class.
enum class AttributeId : std::uint16_t {
    class_port_info = 0x01,
    notice = 0x02,
    inform_info = 0x03,

    node_description = 0x10,
    node_info = 0x11,
    switch_info = 0x12,
    guid_info = 0x14,
    port_info = 0x15,
    pkey_table = 0x16,
    sl_to_vl_table = 0x17,
    vl_arbitration_table = 0x18,
    linear_forwarding_table = 0x19,
    multicast_forwarding_table = 0x1b,
    hierarchy_info = 0x1e,
    sm_info = 0x20,
    general_info = 0xff17,  // these four are NVIDIA's
    adaptive_routing_info = 0xff20,
    mellanox_port_info = 0xff90,
    virtualization_info = 0xffb0,

    port_counters = 0x12,
    port_counters_extended = 0x1d,

    node_record = 0x11,
    port_info_record = 0x12,
    sl_to_vl_record = 0x13,
    switch_info_record = 0x14,
    linear_forwarding_record = 0x15,
    multicast_forwarding_record = 0x17,
    sm_info_record = 0x18,
    link_record = 0x20,
    guid_info_record = 0x30,
    service_record = 0x31,
    pkey_table_record = 0x33,
    path_record = 0x35,
    vl_arbitration_record = 0x36,
    member_record = 0x38,
    inform_info_record = 0xf3,

    replica_hello = 0x10,
    replica_part = 0x11,
    replica_receipt = 0x12,
    replica_fetch = 0x13,
};

enum class Status : std::uint16_t {
    ok = 0x00,
    busy = 0x01,
    redirect = 0x02,
    bad_version = 0x04,
    unsupported_method = 0x08,
    unsupported_attribute = 0x0c,
    invalid_field = 0x1c,

    // Of subnet administration.
    no_resources = 0x0100,
    invalid_request = 0x0200,
    no_records = 0x0300,
    too_many_records = 0x0400,
    invalid_gid = 0x0500,
    too_few_components = 0x0600,
    denied = 0x0700,
};

struct Header {
    std::uint8_t base_version = 1;
    MadClass mad_class{};
    std::uint8_t class_version = 1;
    Method method{};
    bool returning = false;  // directed routes: the direction bit, which shares a word with the status
    Status status = Status::ok;
    std::uint8_t hop_pointer = 0;  // directed routes
    std::uint8_t hop_count = 0;    // directed routes
    std::uint64_t transaction = 0;
    AttributeId attribute{};
    std::uint32_t modifier = 0;

    bool is_response() const { return (static_cast<unsigned>(method) & 0x80U) != 0; }
    bool is_smp() const { return mad_class == MadClass::subnet || mad_class == MadClass::subnet_directed; }
};

// Defined once for each struct, by its layout. The bytes must be at least as long as the struct's layout.
template <class Struct>
struct Codec {
    static Struct decode(ConstBytes bytes);
    static void encode(Struct value, Bytes bytes);
};

extern template struct Codec<Header>;

// Where an attribute starts in its MAD. An attribute's struct also has a static member `id`.
template <class Attribute>
constexpr std::size_t payload_offset = 64;

struct Mad {
    std::array<std::uint8_t, mad_size> bytes{};

    Header header() const { return Codec<Header>::decode(bytes); }
    void set_header(const Header& header) { Codec<Header>::encode(header, bytes); }

    template <class Attribute>
    Attribute payload() const {
        return Codec<Attribute>::decode(ConstBytes{bytes}.subspan(payload_offset<Attribute>));
    }
    template <class Attribute>
    void set_payload(const Attribute& attribute) {
        Codec<Attribute>::encode(attribute, Bytes{bytes}.subspan(payload_offset<Attribute>));
    }

    bool operator==(const Mad&) const = default;
};

Method method_answering(Method request);

// The request turned round, payload and all. Directed routes keep their paths and hop pointer, which is what
// both the kernel and ibsim expect.
Mad response_to(const Mad& request, Status status = Status::ok);

std::string to_string(Status status);

}  // namespace weft::wire
