// Carries out plans. Every call blocks, so none is for the event loop.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "archive/history_file.hpp"
#include "archive/timeline.hpp"

namespace weft::archive {

// Decodes the images of one file. It is quickest when they are asked for oldest first.
class ImageLoader {
public:
    explicit ImageLoader(HistoryFile& file) : file_(file) {}

    Result<history::ImagePtr> load(const Entry& entry);
    Result<history::ImagePtr> merge(std::span<const Entry> entries);  // at least one

    // These check what they read.
    Result<Header> header(const Entry& entry);
    Result<Table> block(const Entry& entry, std::size_t number);
    Result<Table> layout(std::int64_t id);
    Result<std::shared_ptr<const fabric::Fabric>> topology(const Entry& entry);

private:
    struct Loaded {
        Entry entry;
        history::ImagePtr image;
    };

    Result<history::ImagePtr> decode(const Entry& entry, const Loaded* previous);

    HistoryFile& file_;
    std::map<Tier, Loaded> latest_;
};

// Opens the catalog's file for one job. If the job meets damage, the file's writer hears of it.
Result<> with_file(const Catalog& catalog, const std::function<Result<>(HistoryFile&)>& job);

// The plan's images as one.
Result<history::ImagePtr> read_image(const Plan& plan);

// Of a file that no daemon is writing, such as an export.
Result<CatalogPtr> read_catalog(const std::filesystem::path& path);

}  // namespace weft::archive
