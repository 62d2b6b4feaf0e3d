#include "wire/lanes.hpp"

#include <random>

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <infiniband/mad.h>

namespace weft::wire {
namespace {

// libibmad has no fields for these tables, only functions that print them.
template <class Table>
std::string printed_by(ib_mad_dump_fn* dump, Mad mad) {
    std::array<char, 1024> text{};
    dump(text.data(), text.size(), &mad.bytes.at(payload_offset<Table>), 64);
    return text.data();
}

template <class Table>
void expect_printed_alike(ib_mad_dump_fn* dump, std::string (*print)(const Table&)) {
    for (unsigned seed = 0; seed < 16; ++seed) {
        std::mt19937 random{seed};
        Mad received;
        for (std::uint8_t& byte : received.bytes) byte = static_cast<std::uint8_t>(random());
        const auto table = received.payload<Table>();
        Mad sent;
        sent.set_payload(table);
        EXPECT_EQ(print(table), printed_by<Table>(dump, received)) << "seed " << seed;
        EXPECT_EQ(print(table), printed_by<Table>(dump, sent)) << "seed " << seed;
    }
}

TEST(Sl2VlTable, AgreesWithLibibmad) {
    expect_printed_alike<Sl2VlTable>(mad_dump_sltovl, [](const Sl2VlTable& map) {
        std::string text = "|";
        for (const Lane lane : map.lanes) text += fmt::format("{:2}|", lane.value());
        return text + "\n";
    });
    EXPECT_EQ(Sl2VlTable::modifier(PortNumber{3}, PortNumber{7}), 0x0307);
}

TEST(VlArbBlock, AgreesWithLibibmad) {
    expect_printed_alike<VlArbBlock>(mad_dump_vlarbitration, [](const VlArbBlock& block) {
        std::string lanes;
        std::string weights;
        for (const VlArbEntry turn : block.entries) {
            lanes += fmt::format("0x{:<2X}|", turn.lane.value());
            weights += fmt::format("0x{:<2X}|", turn.weight);
        }
        return fmt::format("\nVL    : |{}\nWEIGHT: |{}\n", lanes, weights);
    });
    EXPECT_EQ(VlArbBlock::modifier(PortNumber{7}, VlArbBlock::Part::high_first), 0x0003'0007);
}

}  // namespace
}  // namespace weft::wire
