#include <random>

#include "archive/layout_codec.hpp"
#include "archive/rows.hpp"
#include "fabric/names.hpp"
#include "unit/archive/rig.hpp"

namespace weft::archive {
namespace {

using namespace test;
using enum history::Counter;

ImagePtr through_a_file(const std::vector<EncodedImage>& chain) {
    const ScratchFolder folder;
    HistoryFile file = HistoryFile::open_to_write(folder.path() / "one.db").value();
    std::optional<Entry> last;
    for (const EncodedImage& image : chain)
        last = file.add(Tier::fine, image, last ? std::optional{last->chain} : std::nullopt).value();
    return ImageLoader{file}.load(last.value()).value();
}

TEST(Table, GivesBackAnyNumbers) {
    constexpr unsigned seed = 1;
    SCOPED_TRACE(fmt::format("seed {}", seed));
    std::mt19937_64 random{seed};
    for (int round = 0; round < 300; ++round) {
        Numbers values(random() % 40);
        const unsigned shift = round % 2 == 0 ? 0 : random() % 64;
        for (std::uint64_t& value : values)
            value = random() % 4 == 0 ? 0 : random() >> random() % 64 << shift;
        if (round % 10 == 0) values.insert(values.end(), {1, ~0ULL});
        TableWriter writer;
        writer.add_bytes("before", "text");
        writer.add_numbers("values", values);
        const Table table = Table::parse(writer.finish()).value();
        ASSERT_EQ(table.numbers("values", values.size()), values);
        ASSERT_EQ(table.bytes("before"), "text");
    }
}

TEST(Table, NoticesAnyChangedOrMissingByte) {
    TableWriter writer;
    writer.add_numbers("values", Numbers{7, 123'456'789, 0, 42});
    const std::string frame = writer.finish();
    for (std::size_t at = 0; at < frame.size(); ++at) {
        std::string changed = frame;
        changed[at] = static_cast<char>(~changed[at]);
        EXPECT_FALSE(Table::parse(changed)) << at;
        EXPECT_FALSE(Table::parse(frame.substr(0, at))) << at;
    }
}

TEST(StoredImage, ComesBackWithEverythingInIt) {
    BusyImages source{two_level_fat_tree(12, 16).build(), {.service_levels = 2}};
    const ImagePtr first = source.next();
    Image image = *source.next();
    ASSERT_GT(image.readings.size(), ports_per_block);
    const fabric::PortIndex odd = resolve_port(*image.fabric, "host191").value();
    image.readings[odd].saturated.insert(xmit_wait);
    image.readings[odd].supported.erase(unicast_rcv_packets);
    image.readings[odd].unexpected_clear = image.readings[odd].is_first = true;
    image.managers.others = {{Guid{9}, 3, wire::SmState::standby}};

    const ImagePtr back = through_a_file({encode_image(*first, nullptr), encode_image(image, first.get())});
    EXPECT_EQ(std::tie(back->id, back->start, back->end, back->interval, back->merged),
              std::tie(image.id, image.start, image.end, image.interval, image.merged));
    EXPECT_TRUE(*back->fabric == *image.fabric && *back->keys == *image.keys &&
                *back->lane_maps == *image.lane_maps);
    EXPECT_TRUE(*back->virtual_fabrics == *image.virtual_fabrics && back->managers == image.managers);
    EXPECT_TRUE(totals_of(*back) == totals_of(image));
    EXPECT_TRUE(deltas_of(back) == deltas_of(std::make_shared<Image>(image)));
    ASSERT_EQ(back->parts.size(), image.parts.size());
    for (const fabric::PortIndex port : image.readings.indices()) {
        const history::Reading& was = image.readings[port];
        const history::Reading& is = back->readings[port];
        ASSERT_EQ(flag_names(is), flag_names(was));
        ASSERT_TRUE(std::tie(is.supported, is.saturated, is.splits) ==
                    std::tie(was.supported, was.saturated, was.splits));
        ASSERT_LE(std::chrono::abs(is.period - was.period), 50us);
        ASSERT_LT(std::chrono::abs(is.time - was.time), 1ms);
        ASSERT_EQ(back->parts.back().totals[port], image.parts.back().totals[port]);
        ASSERT_EQ(back->parts.front().deltas[port], image.parts.front().deltas[port]);
    }
}

TEST(StoredImage, OfALaterReleaseIsReadByItsCountersNames) {
    EncodedImage encoded = encode_image(*BusyImages{Cabling{"alice-bob"}.build()}.next(), nullptr);
    TableWriter header;
    for (const char* name : {"first_sweep", "last_sweep", "start_ms", "self"}) header.add_number(name, 1);
    header.add_number("end_ms", 10'001);
    header.add_number("ports", 2);
    header.add_number("yet_to_be_invented", 5);
    write_rows(header, "counters", std::vector<std::string>{"fec_corrections", "link_downs"}, whole_value);
    TableWriter block;
    block.add_numbers("supported", Numbers{0b11, 0b01});
    block.add_numbers("delta.fec_corrections", Numbers{900, 800});
    block.add_numbers("delta.link_downs", Numbers{3, 0});
    encoded.header = header.finish();
    encoded.blocks = {block.finish()};

    const ImagePtr image = through_a_file({encoded});
    history::CounterSet known;
    known.insert(link_downs);
    EXPECT_EQ(image->readings.front().supported, known);
    EXPECT_FALSE(image->readings.back().has_totals());
    EXPECT_EQ(image->totals[link_downs][fabric::PortIndex{0}], 3);
}

TEST(StoredTopology, ThatMakesNoSenseIsRefusedOrConsistent) {
    constexpr unsigned seed = 2;
    SCOPED_TRACE(fmt::format("seed {}", seed));
    std::mt19937 random{seed};
    int accepted = 0;
    for (int round = 0; round < 2000; ++round) {
        TableWriter writer;
        for (const char* name :
             {"nodes", "ports", "manager_port", "nodes.guid", "nodes.type", "nodes.port_count",
              "nodes.description", "ports.peer", "ports.guid", "ports.lid"}) {
            writer.add_numbers(name, Numbers{random() % 4, random() % 4, random() % 4});
        }
        const Table table = Table::parse(writer.finish()).value();
        const auto fabric = decode_topology(table);
        if (!fabric) continue;
        ++accepted;
        for (const fabric::PortIndex port : fabric->ports().indices()) {
            ASSERT_EQ(fabric->find_port(fabric->id_of(port)), port);
            ASSERT_EQ(find_stored_port(table, fabric->id_of(port)).value().index, port);
            ASSERT_EQ((*fabric)[(*fabric)[port].peer.value_or(port)].peer.value_or(port), port);
        }
    }
    EXPECT_GT(accepted, 0);
}

TEST(Format1, IsTakenOverWholeByTheDaemon) {
    ArchiveRig rig;
    rig.disk.reset();
    std::filesystem::copy_file("tests/unit/archive/format1.db", rig.file());
    const ImagePtr before =
        read_image(Timeline{read_catalog(rig.file()).value(), {}}.cover({midnight, midnight + 1h}).value())
            .value();
    rig.restart();
    rig.source = BusyImages{rig.cabling.build(), {.start = midnight + 2h}};
    rig.run(2min);

    EXPECT_THAT(rig.disk->problems(), testing::IsEmpty());
    const ImagePtr after = rig.range(0s, 1h).value();
    EXPECT_EQ(after->sweeps(), before->sweeps());
    EXPECT_TRUE(deltas_of(after) == deltas_of(before));
    EXPECT_TRUE(totals_of(*after) == totals_of(*before));
    EXPECT_TRUE(rig.adds_up(rig.range(2h, 3h).value()));
}

// The file never changes: every release must read what the first one wrote.
TEST(Format1, StaysReadable) {
    const CatalogPtr catalog = read_catalog("tests/unit/archive/format1.db").value();
    const Timeline timeline{catalog, {}};
    const ImagePtr whole = read_image(timeline.cover({midnight, midnight + 1h}).value()).value();
    const ImagePtr chained = read_image(timeline.select(midnight + 80s).value()).value();
    const fabric::PortIndex alice = resolve_port(*whole->fabric, "alice").value();

    EXPECT_EQ(whole->end - whole->start, 90s);
    EXPECT_EQ(whole->composition().sweeps, 9);
    EXPECT_EQ(port_label(*whole->fabric, (*whole->fabric)[alice].peer.value()), "Leaf:1");
    EXPECT_EQ(to_string((*whole->fabric)[alice].rate), "4xEDR");
    EXPECT_EQ(whole->virtual_fabrics->at(1).name, "vf1");
    EXPECT_EQ((*whole->keys)[alice].at(0), PKey{0x8010});
    EXPECT_EQ(whole->lane_of(alice, 1), wire::Lane{1});
    EXPECT_EQ(whole->readings[alice].status, history::ReadingStatus::ok);
    EXPECT_EQ(whole->deltas[xmit_bytes][alice], 650'679'123'560);
    EXPECT_EQ(chained->totals[xmit_bytes][alice], 650'679'123'560);
    EXPECT_EQ(chained->deltas[unicast_rcv_packets][alice], 85'755'766);
    EXPECT_EQ(chained->find({history::Split::rcv_bytes_by_level, 1})->deltas[alice], 93'034'273'076);
}

}  // namespace
}  // namespace weft::archive
