#include "archive/image_loader.hpp"

#include "archive/layout_codec.hpp"

namespace weft::archive {
namespace {

using history::ImagePtr;

constexpr std::size_t most_block_bytes = 4U << 20;
// Several times what the largest subnet needs. A small file from elsewhere can claim far more.
constexpr std::size_t most_image_bytes = 512U << 20;

}  // namespace

Result<Header> ImageLoader::header(const Entry& entry) {
    std::optional<Header> found = decode_header(WEFT_TRY(file_.header(entry)));

    if (!found || found->image.sweeps() != entry.sweeps || found->image.start != entry.start - entry.moved ||
        found->image.end != entry.end - entry.moved) {
        return file_.damaged();
    }
    return *std::move(found);
}

Result<Table> ImageLoader::block(const Entry& entry, std::size_t number) {
    if (auto table = Table::parse(WEFT_TRY(file_.block(entry, number)), most_block_bytes))
        return *std::move(table);
    return file_.damaged();
}

Result<ImageLoader::Layout> ImageLoader::sound_layout(std::int64_t id) {
    for (const auto fetch : {&HistoryFile::layout, &HistoryFile::copy_of_layout}) {
        Result<std::string> bytes = (file_.*fetch)(id);
        if (!bytes && !store::is_damage(bytes.error())) return fail(bytes.error());
        if (std::optional<Table> table = bytes ? Table::parse(*bytes) : std::nullopt)
            return Layout{*std::move(bytes), *std::move(table)};
        has_met_damage_ = true;
    }
    return file_.damaged();
}

Result<Table> ImageLoader::layout(std::int64_t id) {
    return WEFT_TRY(sound_layout(id)).table;
}

Result<std::shared_ptr<const fabric::Fabric>> ImageLoader::topology(const Entry& entry) {
    if (auto fabric = decode_topology(WEFT_TRY(layout(entry.layouts.topology)))) return fabric;
    return file_.damaged();
}

Result<history::RoutesPtr> ImageLoader::routes(const Layouts& layouts) {
    if (layouts.route_base == 0) return nullptr;
    if (layouts.route_base != routes_from_.route_base) {
        route_base_ = decode_route_base(WEFT_TRY(layout(layouts.route_base)));
        routes_from_ = {.route_base = layouts.route_base};
        routes_ = nullptr;
    }
    if (layouts.route_changes != routes_from_.route_changes) {
        routes_ = std::make_shared<const history::Routes>(
            decode_routes(route_base_, WEFT_TRY(layout(layouts.route_changes))));
        routes_from_ = layouts;
    }
    return routes_;
}

Result<ImagePtr> ImageLoader::decode(const Entry& entry, const Loaded& previous) {
    const Header heading = WEFT_TRY(header(entry));
    history::Image image = heading.image;
    const bool same_topology = previous.image && previous.entry.layouts.topology == entry.layouts.topology;
    image.fabric = same_topology ? previous.image->fabric : WEFT_TRY(topology(entry));
    if (image.fabric->ports().size() != heading.ports) return file_.damaged();
    if (same_topology && previous.entry.layouts.memberships == entry.layouts.memberships) {
        image.keys = previous.image->keys;
        image.virtual_fabrics = previous.image->virtual_fabrics;
        image.lane_maps = previous.image->lane_maps;
    } else {
        decode_memberships(WEFT_TRY(layout(entry.layouts.memberships)), image);
    }

    std::vector<Table> blocks;
    for (std::size_t bytes = 0; blocks.size() * ports_per_block < heading.ports;) {
        blocks.push_back(WEFT_TRY(block(entry, blocks.size())));
        bytes += blocks.back().size();
        if (bytes > most_image_bytes) return file_.damaged();
    }
    const bool follows =
        previous.image && previous.entry.chain == entry.chain && previous.entry.row < entry.row;
    BlockReader{heading, blocks, heading.ports}.fill(image, follows ? previous.image.get() : nullptr);
    return std::make_shared<const history::Image>(std::move(image));
}

// Only the totals rest on the earlier images of the chain, so it can do without a damaged one.
Result<ImagePtr> ImageLoader::load(const Entry& entry) {
    Loaded& latest = latest_[entry.tier];
    const bool is_on_the_way =
        latest.image && latest.entry.chain == entry.chain && latest.entry.row <= entry.row;
    if (!is_on_the_way && latest.entry.chain == entry.chain) latest = {};
    const std::int64_t done = is_on_the_way ? latest.entry.row : -1;
    const Listing chain = WEFT_TRY(file_.chain_to(entry));
    bool is_whole = (!is_on_the_way || latest.has_whole_totals) && chain.unlisted_after.empty() &&
                    chain.entries.front().row == entry.chain;
    for (const Entry& link : chain.entries) {
        if (link.row <= done) continue;
        Result<ImagePtr> image = decode(link, latest);
        if (!image && (link.row == entry.row || !store::is_damage(image.error()))) return image;
        is_whole = is_whole && image;
        if (image) latest = {link, *std::move(image), is_whole};
    }
    has_met_damage_ |= !is_whole;

    history::Image image = *latest.image;
    for (history::Reading& reading : image.readings)
        reading.totals_incomplete |= !is_whole && reading.has_totals();
    const Result<history::RoutesPtr> found = routes(entry.layouts);
    image.routes = found.value_or(nullptr);
    image.damaged = found ? 0 : 1;
    return moved_in_time(std::make_shared<const history::Image>(std::move(image)), entry.moved);
}

Result<EncodedImage> ImageLoader::encoded(const Entry& entry) {
    const Header heading = WEFT_TRY(header(entry));
    EncodedImage image;
    image.header = WEFT_TRY(file_.header(entry));
    image.topology = WEFT_TRY(sound_layout(entry.layouts.topology)).bytes;
    image.memberships = WEFT_TRY(sound_layout(entry.layouts.memberships)).bytes;
    if (entry.layouts.route_base != 0) {
        image.routes.base = WEFT_TRY(sound_layout(entry.layouts.route_base)).bytes;
        image.routes.changes = WEFT_TRY(sound_layout(entry.layouts.route_changes)).bytes;
    }
    while (image.blocks.size() * ports_per_block < heading.ports) {
        image.blocks.push_back(WEFT_TRY(file_.block(entry, image.blocks.size())));
        if (!Table::parse(image.blocks.back(), most_block_bytes)) return file_.damaged();
    }
    return image;
}

}  // namespace weft::archive
