// Decodes the images of one file, and checks all that it reads. It is quickest when they are asked for oldest
// first. Every call blocks.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "archive/history_file.hpp"

namespace weft::archive {

class ImageLoader {
public:
    explicit ImageLoader(HistoryFile& file) : file_(file) {}

    Result<history::ImagePtr> load(const Entry& entry);
    Result<EncodedImage> encoded(const Entry& entry);

    Result<Header> header(const Entry& entry);
    Result<Table> block(const Entry& entry, std::size_t number);
    Result<Table> layout(std::int64_t id);
    Result<std::shared_ptr<const fabric::Fabric>> topology(const Entry& entry);

    bool has_met_damage() const { return has_met_damage_; }  // also such as it could do without

private:
    struct Loaded {
        Entry entry;
        history::ImagePtr image;
        bool has_whole_totals = true;
    };
    struct Layout {
        std::string bytes;
        Table table;
    };

    Result<Layout> sound_layout(std::int64_t id);
    Result<history::ImagePtr> decode(const Entry& entry, const Loaded& previous);
    Result<history::RoutesPtr> routes(const Layouts& layouts);

    HistoryFile& file_;
    std::map<Tier, Loaded> latest_;
    Layouts routes_from_;
    history::Routes route_base_;
    history::RoutesPtr routes_;
    bool has_met_damage_ = false;
};

}  // namespace weft::archive
