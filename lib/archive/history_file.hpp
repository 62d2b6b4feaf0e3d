// The SQLite file of a history. It stores and fetches bytes, and knows nothing of what is in them. Every call
// blocks, and a file belongs to one thread at a time.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "archive/catalog.hpp"
#include "archive/image_codec.hpp"
#include "store/database.hpp"

namespace weft::archive {

// The rows of `images` that can be read, in the order of writing.
struct Listing {
    std::vector<Entry> entries;
    std::vector<history::ImageId> unlisted_after;  // as in a Catalog
};

class HistoryFile {
public:
    static Result<HistoryFile> open_to_write(const std::filesystem::path& path);  // creates it if need be
    // It sees the file as it is at the first read, whatever is written later. One that was cut short opens.
    static Result<HistoryFile> open_to_read(const std::filesystem::path& path);

    bool is_cut_short() const { return is_cut_short_; }
    Result<Listing> list();
    // From the start of its chain up to the entry. Fails with `expired` if that is no longer there.
    Result<Listing> chain_to(const Entry& entry);
    Result<std::string> layout(std::int64_t id);
    Result<std::string> copy_of_layout(std::int64_t id);
    Result<std::string> header(const Entry& entry);  // fails likewise
    Result<std::string> block(const Entry& entry, std::size_t number);

    Result<std::uint64_t> bytes_in_use();

    // All or nothing. Without a chain to join, the image starts one.
    Result<Entry> add(Tier tier, const EncodedImage& image, std::optional<std::int64_t> chain);
    Result<> add_loss(history::ImageId after);  // an export lacks what followed that sweep, for damage
    Result<> remove_chain(std::int64_t chain);
    Result<> give_back_space();
    Result<> make_self_contained();  // no other file beside it, so that it can be copied

    Failure damaged() const { return store::damaged(database_.file_name()); }

private:
    explicit HistoryFile(store::Database database) : database_(std::move(database)) {}

    Result<store::Statement> query(std::string_view sql, std::initializer_list<store::Parameter> parameters);
    Result<> run(std::string_view sql, std::initializer_list<store::Parameter> parameters);
    Result<std::string> only_blob(store::Statement statement, Failure if_none) const;
    Result<store::Statement> rows_from(std::int64_t first, std::int64_t last);
    Result<Listing> list_rows(std::int64_t first, std::int64_t last);
    Result<> list_losses(std::vector<history::ImageId>& losses);
    bool is_believable(const Entry& entry);
    Result<std::int64_t> add_layout(std::string_view bytes);

    store::Database database_;
    bool has_format_1_ = false;  // a file that is only read is not migrated
    bool is_cut_short_ = false;
};

}  // namespace weft::archive
