#include "archive/reader.hpp"

#include "archive/layout_codec.hpp"
#include "history/merge.hpp"

namespace weft::archive {
namespace {

using history::ImagePtr;

Result<ImagePtr> merge_all(std::span<const Entry> entries,
                           const std::function<Result<ImagePtr>(const Entry&)>& load) {
    ImagePtr merged;
    for (const Entry& entry : entries) {
        const ImagePtr image = WEFT_TRY(load(entry));
        merged = merged ? history::merge(*merged, *image) : image;
    }
    return merged;
}

}  // namespace

Result<Header> ImageLoader::header(const Entry& entry) {
    std::optional<Header> found = decode_header(WEFT_TRY(file_.header(entry)));
    // The row has no checksum, but the header has.
    if (!found || found->image.sweeps() != entry.sweeps || found->image.start != entry.start ||
        found->image.end != entry.end) {
        return file_.damaged();
    }
    return *std::move(found);
}

Result<Table> ImageLoader::block(const Entry& entry, std::size_t number) {
    constexpr std::size_t most_block_bytes = 4U << 20;
    if (auto table = Table::parse(WEFT_TRY(file_.block(entry, number)), most_block_bytes))
        return *std::move(table);
    return file_.damaged();
}

Result<Table> ImageLoader::layout(std::int64_t id) {
    if (auto table = Table::parse(WEFT_TRY(file_.layout(id)))) return *std::move(table);
    return file_.damaged();
}

Result<std::shared_ptr<const fabric::Fabric>> ImageLoader::topology(const Entry& entry) {
    if (auto fabric = decode_topology(WEFT_TRY(layout(entry.topology)))) return fabric;
    return file_.damaged();
}

Result<ImagePtr> ImageLoader::decode(const Entry& entry, const Loaded* previous) {
    const Header heading = WEFT_TRY(header(entry));
    history::Image image = heading.image;
    const bool same_topology = previous != nullptr && previous->entry.topology == entry.topology;
    image.fabric = same_topology ? previous->image->fabric : WEFT_TRY(topology(entry));
    if (image.fabric->ports().size() != heading.ports) return file_.damaged();
    if (same_topology && previous->entry.memberships == entry.memberships) {
        image.keys = previous->image->keys;
        image.virtual_fabrics = previous->image->virtual_fabrics;
        image.lane_maps = previous->image->lane_maps;
    } else {
        decode_memberships(WEFT_TRY(layout(entry.memberships)), image);
    }

    std::vector<Table> blocks;
    // Several times what the largest subnet needs. A small file from elsewhere can claim far more.
    constexpr std::size_t most_image_bytes = 512U << 20;
    for (std::size_t bytes = 0; blocks.size() * ports_per_block < heading.ports;) {
        blocks.push_back(WEFT_TRY(block(entry, blocks.size())));
        bytes += blocks.back().size();
        if (bytes > most_image_bytes) return file_.damaged();
    }
    const bool follows = previous != nullptr && entry.row != entry.chain;
    BlockReader{heading, blocks, heading.ports}.fill(image, follows ? previous->image.get() : nullptr);
    return std::make_shared<const history::Image>(std::move(image));
}

Result<ImagePtr> ImageLoader::load(const Entry& entry) {
    if (entry.image) return entry.image;
    Loaded& latest = latest_[entry.tier];
    const bool is_on_the_way =
        latest.image && latest.entry.chain == entry.chain && latest.entry.row <= entry.row;
    const std::int64_t done = is_on_the_way ? latest.entry.row : -1;
    for (const Entry& link : WEFT_TRY(file_.chain_to(entry))) {
        if (link.row <= done) continue;
        ImagePtr image = WEFT_TRY(decode(link, latest.image ? &latest : nullptr));
        latest = {link, std::move(image)};
    }
    return latest.image;
}

Result<ImagePtr> ImageLoader::merge(std::span<const Entry> entries) {
    return merge_all(entries, [&](const Entry& entry) { return load(entry); });
}

Result<> with_file(const Catalog& catalog, const std::function<Result<>(HistoryFile&)>& job) {
    Result<HistoryFile> file = HistoryFile::open_to_read(catalog.file);
    Result<> outcome = file ? job(*file) : fail(file.error());
    if (outcome || !store::is_damage(outcome.error())) return outcome;
    *catalog.is_damaged = true;
    return fail(ErrorCode::io_error, "{} is damaged{}", catalog.file.native(),
                catalog.settings ? "; it will be set aside, and a new history begun"
                                 : ", or is not a history of Weft's");
}

Result<ImagePtr> read_image(const Plan& plan) {
    ImagePtr image;
    if (plan.is_in_memory()) {
        image = WEFT_TRY(merge_all(plan.entries, &Entry::image));
    } else {
        WEFT_TRY(with_file(*plan.catalog, [&](HistoryFile& file) -> Result<> {
            image = WEFT_TRY(ImageLoader{file}.merge(plan.entries));
            return {};
        }));
    }
    if (!image->merged || image->merged->resolution == plan.resolution) return image;
    history::Image range = *image;
    range.merged->resolution = plan.resolution;
    return std::make_shared<const history::Image>(std::move(range));
}

Result<CatalogPtr> read_catalog(const std::filesystem::path& path) {
    auto catalog = std::make_shared<Catalog>();
    catalog->file = path;
    WEFT_TRY(with_file(*catalog, [&](HistoryFile& file) -> Result<> {
        catalog->entries = WEFT_TRY(file.entries());
        catalog->file_bytes = WEFT_TRY(file.bytes_in_use());
        return {};
    }));
    return catalog;
}

}  // namespace weft::archive
