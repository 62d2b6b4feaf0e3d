// The envelope of subnet administration (IBA 15.2.1), and the components by which a request names records.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "base/gid.hpp"
#include "wire/mad.hpp"

namespace weft::wire {

constexpr std::uint8_t administration_version = 2;
constexpr std::size_t record_offset = 56;  // in a MAD
constexpr std::size_t longest_record = mad_size - record_offset;

// Bit n says that the request gives the record's nth component.
class ComponentMask : public Id<struct ComponentMaskTag, std::uint64_t> {
public:
    using Id::Id;

    template <class... Part>
    static constexpr ComponentMask of(Part... parts) {
        return ComponentMask{(std::uint64_t{0} | ... | (std::uint64_t{1} << static_cast<unsigned>(parts)))};
    }
    constexpr bool has(auto... parts) const {
        return (value() & of(parts...).value()) == of(parts...).value();
    }
    constexpr ComponentMask without(auto... parts) const {
        return ComponentMask{value() & ~of(parts...).value()};
    }
};

// How a component of a request is held against that of a record.
enum class MatchRule : std::uint8_t {
    exact,
    ignored,    // reserved, or not a property of the record
    partition,  // P_Keys, whatever their membership bits
    at_least,
    capabilities,   // exact, or with bit 31 of the modifier, every bit that is asked for
    capabilities2,  // likewise, with bit 30
    mtu,            // these three follow their selector, and count only with it
    rate,
    life,
};

struct Component {
    std::uint16_t offset = 0;  // in bits
    std::uint16_t width = 0;
    MatchRule rule = MatchRule::exact;

    std::uint64_t read(ConstBytes record) const;  // for one of up to 64 bits
};

// A record has an attribute `id`, a `record_size` that is a multiple of eight, and perhaps an enum of its
// `Part`s.
template <class Struct>
concept Record = requires { Struct::record_size; };

template <Record Struct>
inline constexpr std::size_t payload_offset<Struct> = record_offset;

// In the order of the mask's bits.
template <Record Struct>
std::span<const Component> components_of();

struct AdministrationHeader {
    static constexpr std::uint8_t rmpp_data = 1;
    static constexpr std::uint8_t rmpp_active = 1;

    std::uint8_t rmpp_version = 0;
    std::uint8_t rmpp_type = 0;
    std::uint8_t rmpp_response_time = 0;
    std::uint8_t rmpp_flags = 0;
    std::uint8_t rmpp_status = 0;
    std::uint32_t rmpp_segment = 0;
    std::uint32_t rmpp_length = 0;
    std::uint64_t key = 0;
    std::uint16_t record_words = 0;  // of eight bytes, from one record to the next
    ComponentMask components;
};

template <>
inline constexpr std::size_t payload_offset<AdministrationHeader> = mad_header_size;

// Bits of the administrator's ClassPortInfo.
enum class AdministrationCapability : std::uint16_t {
    multicast = 1U << 9,
    capability_mask_match = 1U << 13,
};

enum class AdministrationCapability2 : std::uint32_t {
    multicast_fdb_top = 1U << 3,
    alias_guids = 1U << 5,
    full_port_info_records = 1U << 6,
    extended_speeds = 1U << 7,
    capability_mask2_match = 1U << 10,
    send_only_full_members = 1U << 12,
    width_2x = 1U << 13,
    hdr = 1U << 15,
    ndr = 1U << 17,
};

// A notice as a subscriber gets it. The details of many traps mean nothing to Weft, so they stay bytes.
struct ReportedNotice {
    std::array<std::uint8_t, 64> notice{};
    Gid issuer;
};

template <>
inline constexpr std::size_t payload_offset<ReportedNotice> = record_offset;

}  // namespace weft::wire
