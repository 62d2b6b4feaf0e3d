// A history file from elsewhere, as weftctl reads it. An input is the number of a query, and then the tables
// of up to two images before their compression, since no change to a frame would pass its checksum:
//
//     the header, the topology, the memberships and one block, each after its length in two bytes
#include "admin/file_api.hpp"
#include "api/json.hpp"
#include "archive/history_file.hpp"
#include "fuzz/compression.hpp"
#include "fuzz/target.hpp"
#include "support/busy_images.hpp"
#include "support/fabrics.hpp"
#include "support/scratch.hpp"

namespace weft::fuzz {
namespace {

// Between them they use every stored field, of one image and of both merged.
std::vector<api::Request> history_queries() {
    const api::NamedValues::value_type both{"from", "1h ago"};
    const api::NamedValues::value_type port{"port", "alice"};
    return {{"GET", "/v1/status"},
            {"GET", "/v1/nodes"},
            {"GET", "/v1/links"},
            {"GET", "/v1/metrics", {{"detail", "full"}}},
            {"GET", "/v1/image", {both}},
            {"GET", "/v1/counters", {port}},
            {"GET", "/v1/focus", {both}},
            {"GET", "/v1/groups", {{"statistics", ""}}},
            {"GET", "/v1/groups/all/links", {both}},
            {"GET", "/v1/virtual-fabrics", {{"statistics", ""}, both}},
            {"GET", "/v1/virtual-fabrics/vf0/counters", {port}},
            {"GET", "/v1/history"},
            {"GET", "/v1/history/series", {port}},
            {"GET", "/v1/history/export"}};
}

std::string take_table(std::string_view& input) {
    return compressed(take_bytes(input, take_two_bytes(input)));
}

void put_table(std::string& input, std::string_view frame) {
    const std::string content = decompressed(frame);
    put_two_bytes(input, content.size());
    input += content;
}

class HistoryTrial {
public:
    void operator()(std::string_view input) {
        const api::Request& query = queries_.at(take_byte(input) % queries_.size());
        const std::optional<std::int64_t> chain = store(input, std::nullopt);
        if (!chain) return;
        store(input, chain);
        if (const Result<admin::AnswerNow> answer = admin::serve_history_file(path_)) check((*answer)(query));
        require(file_->remove_chain(*chain).has_value(), "whatever was stored can be removed");
    }

private:
    std::optional<std::int64_t> store(std::string_view& input, std::optional<std::int64_t> chain) {
        archive::EncodedImage image;
        for (std::string* table :
             {&image.header, &image.topology, &image.memberships, &image.blocks.emplace_back()})
            *table = take_table(input);
        const Result<archive::Entry> entry = file_->add(archive::Tier::fine, image, chain);
        return entry ? std::optional{entry->chain} : std::nullopt;
    }

    static void check(const api::Response& response) {
        if (response.content_type != "application/json") return;
        require(api::JsonValue::parse(response.body, api::limits::body_depth).has_value(), "a reply is JSON",
                response.body);
    }

    std::vector<api::Request> queries_ = history_queries();
    std::shared_ptr<test::ScratchFolder> folder_ = std::make_shared<test::ScratchFolder>();
    std::filesystem::path path_ = folder_->path() / "history.db";
    std::shared_ptr<archive::HistoryFile> file_ =
        std::make_shared<archive::HistoryFile>(archive::HistoryFile::open_to_write(path_).value());
};

Seeds make_history_seeds() {
    test::BusyImages source{test::Cabling{"Leaf-alice Leaf-bob"}.build(), {.service_levels = 2}};
    std::string images;
    history::ImagePtr previous;
    for (const history::ImagePtr& image : {source.next(), source.next()}) {
        const archive::EncodedImage encoded = archive::encode_image(*image, previous.get());
        for (const std::string& frame :
             {encoded.header, encoded.topology, encoded.memberships, encoded.blocks.at(0)})
            put_table(images, frame);
        previous = image;
    }
    Seeds seeds;
    for (std::size_t query = 0; query < history_queries().size(); ++query)
        seeds[fmt::format("query-{}", query)] = static_cast<char>(query) + images;
    return seeds;
}

}  // namespace

Target history_target() {
    return {"history", [] { return HistoryTrial{}; }, make_history_seeds};
}

}  // namespace weft::fuzz
