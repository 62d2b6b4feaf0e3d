#include "sim/garbage.hpp"

#include <algorithm>

#include "wire/notice.hpp"

namespace weft::sim {
namespace {

constexpr std::size_t smp_payload_start = 64;
constexpr std::size_t smp_payload_size = 64;
constexpr std::size_t attribute_id_start = 16;

// Zeros and small numbers are more often valid, and so reach further than even noise does.
void fill_with_noise(wire::Bytes bytes, Random& random) {
    const double density = random.one_of({0.02, 0.2, 1.0});
    const std::size_t limit = random.one_of({4U, 256U});
    for (std::uint8_t& byte : bytes)
        byte = random.happens(density) ? static_cast<std::uint8_t>(random.below(limit)) : 0;
}

template <class Field>
void flip_a_bit(Field& field, unsigned bits, Random& random) {
    field = static_cast<Field>(static_cast<std::uint64_t>(field) ^ std::uint64_t{1} << random.below(bits));
}

wire::Mad garbage_trap(wire::Mad mad, Random& random) {
    using enum wire::TrapNumber;
    const auto small_lid = [&] { return Lid{random.below(24)}; };
    mad.set_payload(wire::Notice{
        .number = random.one_of({link_state_changed, link_integrity_errors, local_change, system_guid_changed,
                                 bad_m_key, bad_pkey, bad_pkey_at_switch, port_went}),
        .issuer = small_lid(),
        .lid = small_lid(),
        .port = PortNumber{random.below(256)},
        .destination = small_lid()});
    return mad;
}

wire::Header garbage_header(Random& random) {
    using enum wire::Method;
    using wire::AttributeId;
    using wire::MadClass;
    wire::Header header{.mad_class = random.one_of(
                            {MadClass::subnet, MadClass::subnet_administration, MadClass::replication}),
                        .method = random.one_of({get, set, trap, trap_repress, get_response}),
                        .transaction = random.below(~std::size_t{0}),
                        .modifier = static_cast<std::uint32_t>(random.below(8))};
    if (header.mad_class == MadClass::subnet) {
        header.attribute = header.method == trap ? AttributeId::notice : AttributeId::sm_info;
    } else if (header.mad_class == MadClass::replication) {
        header.attribute = static_cast<AttributeId>(0x10 + random.below(4));
    } else {
        header.class_version = 2;
        header.method = random.one_of({get, set, get_table, remove, get_multi, report_response});
        header.attribute = static_cast<AttributeId>(random.below(0x3a));
    }
    if (random.happens(0.1)) flip_a_bit(header.base_version, 8, random);
    if (random.happens(0.1)) flip_a_bit(header.class_version, 8, random);
    return header;
}

}  // namespace

wire::Mad malformed(const wire::Mad& answer, Random& random) {
    wire::Mad mad = answer;
    wire::Header header = mad.header();
    fill_with_noise(wire::Bytes{mad.bytes}.subspan(smp_payload_start, smp_payload_size), random);
    switch (random.below(7)) {
        case 0: flip_a_bit(header.base_version, 8, random); break;
        case 1: flip_a_bit(header.mad_class, 7, random); break;
        case 2: flip_a_bit(header.method, 7, random); break;
        case 3: flip_a_bit(header.attribute, 16, random); break;
        case 4: header.transaction ^= std::uint64_t{1} << (24 + random.below(40)); break;
        case 5: header.status = static_cast<wire::Status>(1 + random.below(0x1f)); break;
        default:
            std::fill(mad.bytes.begin() + random.below(attribute_id_start + 1), mad.bytes.end(), 0);
            return mad;
    }
    mad.set_header(header);
    return mad;
}

wire::Mad garbage_for_a_manager(Random& random) {
    wire::Mad mad;
    fill_with_noise(mad.bytes, random);
    const wire::Header header = garbage_header(random);
    mad.set_header(header);
    const bool is_trap = header.is_smp() && header.method == wire::Method::trap;
    return is_trap && random.happens(0.7) ? garbage_trap(mad, random) : mad;
}

}  // namespace weft::sim
