#include "archive/export.hpp"

#include <algorithm>
#include <cerrno>

#include <fcntl.h>
#include <unistd.h>

#include "archive/reader.hpp"
#include "archive/rows.hpp"
#include "base/file.hpp"
#include "base/text.hpp"

namespace weft::archive {
namespace {

constexpr std::uint64_t page_format = 1;
constexpr std::uint64_t page_bytes = 32U << 20;  // a page ends with the image that passes this
constexpr std::size_t most_page_images = 1024;

// Where an image comes in an export. The finest tier is last, as it is the one that grows meanwhile.
struct Position {
    std::uint64_t pass = 0;
    history::ImageId first;

    auto operator<=>(const Position&) const = default;
};

Position position_of(const Entry& entry) {
    return {stored_tiers.size() + 1 - static_cast<std::size_t>(entry.tier), entry.sweeps.first};
}

Result<Position> parse_cursor(std::string_view cursor) {
    if (cursor.empty()) return Position{};
    const std::vector<std::string_view> words = split(cursor, '.');
    const auto pass = parse_digits(words.front(), 16);
    const auto first = parse_digits(words.back(), 16);
    if (words.size() == 2 && pass && first) return Position{*pass, history::ImageId{*first}};
    return fail(ErrorCode::invalid_argument, "{} is not the cursor of a page", in_quotes(cursor));
}

// The first image after the cursor, and those that follow it in its chain.
std::vector<Entry> next_entries(const Timeline& timeline, const Plan& plan, Position after) {
    const history::Sweeps within{plan.entries.front().sweeps.first, plan.entries.back().sweeps.last};
    std::vector<Entry> rest;
    std::ranges::copy_if(timeline.entries(), std::back_inserter(rest), [&](const Entry& entry) {
        const bool overlaps = entry.sweeps.last >= within.first && entry.sweeps.first <= within.last;
        const bool fits = entry.sweeps.first >= within.first && entry.sweeps.last <= within.last;
        return entry.tier != Tier::sweep && position_of(entry) > after &&
               (entry.tier == Tier::fine ? overlaps : fits);
    });
    std::ranges::stable_sort(rest, {}, position_of);
    std::size_t count = 0;
    const auto chain_of = [](const Entry& entry) { return std::pair{entry.file, entry.chain}; };
    for (std::uint64_t bytes = 0;
         count < rest.size() && bytes < page_bytes && chain_of(rest[count]) == chain_of(rest.front());
         ++count) {
        bytes += rest[count].bytes;
    }
    rest.resize(count);
    return rest;
}

constexpr auto page_image_fields = [](auto& image, const auto& field) {
    field("topology", image.topology);
    field("memberships", image.memberships);
    field("header", image.header);
    field("route_base", image.routes.base);
    field("route_changes", image.routes.changes);
    field("is_steady", image.is_steady);
};

Result<EncodedImage> as_stored(CatalogReader& reader, const Entry& entry) {
    ImageLoader& loader = *WEFT_TRY(reader.loader_for(entry));
    EncodedImage encoded = WEFT_TRY(loader.encoded(entry));
    if (entry.moved == Duration::zero()) return encoded;
    Header header = WEFT_TRY(loader.header(entry));
    header.image.start = entry.start;
    header.image.end = entry.end;
    header.image.readings.resize(header.ports);
    encoded.header = encode_header(header.image);
    return encoded;
}

struct Page {
    std::vector<EncodedImage> images;
    const Entry* last = nullptr;  // that it has dealt with
    std::size_t damaged = 0;
    std::vector<history::ImageId> losses;  // the sweep before each image for which no finer ones stand in
};

// The first image of a page is stored without those before it. Returns whether later ones may rest on it.
Result<bool> begin_page(Page& page, CatalogReader& reader, const Entry& entry) {
    const history::ImagePtr image = WEFT_TRY(reader.load(entry));
    page.images.push_back(encode_image(*image, nullptr));
    page.images.back().routes = RouteEncoder{}.encode(image->routes);
    page.damaged += image->damaged;
    return std::ranges::none_of(image->readings, &history::Reading::totals_incomplete);
}

Result<bool> extend_page(Page& page, CatalogReader& reader, const Entry& entry) {
    page.images.push_back(WEFT_TRY(as_stored(reader, entry)));
    return true;
}

// Each page is a chain, so it ends where damage breaks that.
Result<Page> encode_page(const Catalog& catalog, const std::vector<Entry>& entries) {
    CatalogReader reader{catalog};
    Page page;
    for (const Entry& entry : entries) {
        const bool is_first = page.images.empty();
        const auto is_in_between = [&](history::ImageId id) {
            return page.last->sweeps.last <= id && id < entry.sweeps.first;
        };
        if (!is_first && (entry.image || std::ranges::any_of(catalog.unlisted_after, is_in_between))) break;
        const Result<bool> goes_on =
            is_first ? begin_page(page, reader, entry) : extend_page(page, reader, entry);
        if (!goes_on && !reader.is_damage(entry, goes_on.error())) return fail(goes_on.error());
        if (!goes_on && !is_first) break;
        page.last = &entry;
        if (goes_on) {
            page.images.back().is_steady = entry.is_steady;
        } else {
            ++page.damaged;
            if (!reader.has_all_parts(entry)) page.losses.emplace_back(entry.sweeps.first.value() - 1);
        }
        if (goes_on == false) break;
    }
    return page;
}

// Returns the next cursor, which is empty after the last page.
Result<std::string> add_page(HistoryFile& file, std::string_view bytes, std::size_t& damaged) {
    const std::optional<Table> page = Table::parse(bytes);
    if (!page || page->number("format") != page_format || page->number("tier") > stored_tiers.size()) {
        return fail(ErrorCode::unsupported,
                    "the daemon's history is in a form that this weftctl does not know; use its own");
    }
    std::optional<std::int64_t> chain;
    std::size_t number = 0;
    for (EncodedImage& image :
         read_rows<EncodedImage>(*page, "images", page_image_fields, most_page_images)) {
        image.blocks = read_rows<std::string>(*page, fmt::format("blocks{}", number++), whole_value);
        chain = WEFT_TRY(file.add(from_number<Tier>(page->number("tier")), image, chain)).chain;
    }
    for (const history::ImageId after : read_rows<history::ImageId>(*page, "losses", whole_value))
        WEFT_TRY(file.add_loss(after));
    damaged += page->number("damaged");
    return std::string{page->bytes("cursor")};
}

Result<std::size_t> fill_export(const std::filesystem::path& path, const FetchPage& fetch) {
    HistoryFile file = WEFT_TRY(HistoryFile::open_to_write(path));
    WEFT_TRY(file.make_self_contained());
    std::string cursor;
    std::size_t damaged = 0;
    for (bool more = true; more; more = !cursor.empty())
        cursor = WEFT_TRY(add_page(file, WEFT_TRY(fetch(cursor)), damaged));
    return damaged;
}

}  // namespace

Result<std::string> export_page(const Timeline& timeline, const Plan& plan, std::string_view cursor) {
    const std::vector<Entry> entries = next_entries(timeline, plan, WEFT_TRY(parse_cursor(cursor)));
    TableWriter page;
    page.add_number("format", page_format);
    if (entries.empty()) return page.finish();

    auto [images, last_entry, damaged, losses] = WEFT_TRY(encode_page(*plan.catalog, entries));
    if (cursor.empty()) {
        damaged += plan.unlisted_after.size();
        std::ranges::copy(plan.unlisted_after, std::back_inserter(losses));
    }
    page.add_number("damaged", damaged);
    write_rows(page, "losses", losses, whole_value);
    page.add_number("tier", to_number(entries.front().tier));
    write_rows(page, "images", images, page_image_fields);
    for (std::size_t number = 0; number < images.size(); ++number) {
        write_rows(page, fmt::format("blocks{}", number), images[number].blocks, whole_value);
    }
    // The image that is still being gathered is the last there is.
    const Position last = position_of(*last_entry);
    if (!last_entry->image) page.add_bytes("cursor", fmt::format("{:x}.{:x}", last.pass, last.first.value()));
    return page.finish();
}

Result<std::size_t> write_export(const std::filesystem::path& path, const FetchPage& fetch) {
    std::error_code ignored;
    if (std::filesystem::exists(std::filesystem::symlink_status(path, ignored))) {
        return fail(ErrorCode::conflict, "{} exists already; remove it, or name another file", path.native());
    }
    const std::filesystem::path draft =
        std::filesystem::absolute(fmt::format("{}.{}.part", path.native(), ::getpid()), ignored);
    if (!FileDescriptor{::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)}) {
        return fail_with_errno(errno, "cannot write " + path.native());
    }
    Result<std::size_t> outcome = fill_export(draft, fetch);
    if (outcome && ::rename(draft.c_str(), path.c_str()) != 0)
        outcome = fail_with_errno(errno, "cannot write " + path.native());
    if (!outcome) std::filesystem::remove(draft, ignored);
    return outcome;
}

}  // namespace weft::archive
