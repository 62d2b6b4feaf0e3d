// Carries out plans, and does without the images that are damaged. Every call blocks, so none is for the
// event loop.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <span>
#include <vector>

#include "archive/image_loader.hpp"
#include "archive/timeline.hpp"

namespace weft::archive {

// The files of a catalog, for one job. If that meets damage, the file's writer hears of it.
class CatalogReader {
public:
    explicit CatalogReader(const Catalog& catalog) : catalog_(catalog) {}
    CatalogReader(const CatalogReader&) = delete;
    CatalogReader& operator=(const CatalogReader&) = delete;
    ~CatalogReader();

    Result<ImageLoader*> loader_for(const Entry& entry);
    Result<history::ImagePtr> load(const Entry& entry);

    // Takes the step for each entry. Where it meets damage, it takes it for the finer images in that entry's
    // place. Returns how many images are lost even so.
    using Step = std::function<Result<>(const Entry&)>;
    Result<std::size_t> for_each_sound(std::span<const Entry> entries, const Step& step);
    // Whether that is the error, which the writer is then told.
    bool is_damage(const Entry& entry, const Error& error) const;
    // Whether finer images can stand in for it.
    bool has_all_parts(const Entry& whole) const;

private:
    struct OpenFile {
        explicit OpenFile(HistoryFile opened) : file(std::move(opened)) {}
        HistoryFile file;
        ImageLoader loader{file};
    };

    std::vector<Entry> parts_of(const Entry& whole) const;

    const Catalog& catalog_;
    std::map<std::size_t, OpenFile> files_;
};

Failure fail_as_damaged(const Plan& plan);
// The plan's images as one.
Result<history::ImagePtr> read_image(const Plan& plan);
// Of a file that no daemon is writing, such as an export.
Result<CatalogPtr> read_catalog(const std::filesystem::path& path);

}  // namespace weft::archive
