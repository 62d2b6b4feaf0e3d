#include "config/node_names.hpp"

#include <cerrno>
#include <vector>

#include <sys/mman.h>
#include <unistd.h>

extern "C" {
#include <complib/cl_nodenamemap.h>
}

#include <algorithm>
#include <array>

#include "base/file.hpp"
#include "base/text.hpp"
#include "config/lines.hpp"

namespace weft::config {
namespace {

struct MapLine {
    Place place;
    std::string_view text;
    bool has_comment = false;
};

struct MapEntry {
    Guid guid;
    std::string rest;  // of the line
};

// libcomplib gives no line numbers, so it gets only the lines that hold an entry, and we count.
Result<std::vector<MapLine>> lines_with_entries(Lines lines) {
    constexpr std::size_t longest = 254;  // libcomplib would read the rest as another line
    std::vector<MapLine> found;
    for (std::string_view line = lines.next(); !line.empty(); line = lines.next()) {
        const Place place = lines.place_of(line);
        if (line.size() > longest) return place.refuse_excess("longer than the limit of {} bytes", longest);
        if (found.size() == most_node_names)
            return place.refuse_excess("more than the limit of {} names", most_node_names);
        found.push_back({place, line, lines.has_comment()});
    }
    return found;
}

// The entries up to the first line that libcomplib refuses. It reads only from a path.
Result<std::vector<MapEntry>> parse_with_complib(const std::vector<MapLine>& lines) {
    std::string text;
    for (const MapLine& line : lines) text.append(line.text).push_back('\n');
    const FileDescriptor copy{::memfd_create("node-name-map", MFD_CLOEXEC)};
    if (!copy || ::write(copy.get(), text.data(), text.size()) != std::ssize(text)) {
        return fail_with_errno(errno, "cannot copy the node-name map");
    }

    std::vector<MapEntry> entries;
    const auto keep = [](void* kept, std::uint64_t guid,
                         char* rest) {  // NOLINT(readability-non-const-parameter): libcomplib's type
        static_cast<std::vector<MapEntry>*>(kept)->push_back({Guid{guid}, rest});
        return 0;
    };
    const std::string path = fmt::format("/proc/self/fd/{}", copy.get());
    if (::parse_node_map(path.c_str(), keep, &entries) != 0 && errno != EIO)
        return fail_with_errno(errno, path);
    return entries;
}

// Editors and chat programs change the quotes, and a name that kept them would match nothing. As in
// infiniband-diags, a # ends a name even within quotes.
Result<std::string> name_in(std::string_view rest, const MapLine& line) {
    const Place& place = line.place;
    constexpr auto quotes =
        std::to_array<std::string_view>({"\"", "'", "“", "”", "„", "‘", "’", "‚", "«", "»", "`"});
    const auto* opening = std::ranges::find_if(quotes, [&](auto quote) { return rest.starts_with(quote); });
    if (opening != quotes.end()) {
        rest.remove_prefix(opening->size());
        std::size_t end = rest.find(*opening);
        for (const std::string_view other : quotes) {
            if (end == std::string_view::npos) end = rest.find(other);
        }
        if (end == std::string_view::npos && !line.has_comment)
            return place.refuse("the closing quote is missing");
        rest = rest.substr(0, end);
    }
    if (trim(rest).empty()) return place.refuse("the GUID has no name after it");
    return printable(trim(rest));
}

// libcomplib takes a leading zero for octal, and lets signs and overflow pass.
bool starts_with_guid(std::string_view line, Guid guid) {
    return guid != Guid{} && parse_unsigned(line.substr(0, line.find_first_of(" \t"))) == guid.value();
}

}  // namespace

Result<NodeNames> load_node_names(const std::filesystem::path& file) {
    const std::string text = WEFT_TRY(read_text_file(file, most_node_name_map_bytes));
    // After a failed write, hosts would go by the names that they give themselves.
    if (trim(text).empty())
        return Place{file.native()}.refuse("the file is empty; for no names, write a # comment");
    const std::vector<MapLine> lines = WEFT_TRY(lines_with_entries({text, file.native()}));
    const std::vector<MapEntry> entries = WEFT_TRY(parse_with_complib(lines));

    NodeNames names;
    for (std::size_t at = 0; at < lines.size(); ++at) {
        const auto& [place, line, has_comment] = lines[at];
        if (at == entries.size() || !starts_with_guid(line, entries[at].guid)) {
            return place.refuse("{} is not a GUID and a name; write them like 0x0002c90300000020 \"gpu001\"",
                                in_quotes(line));
        }
        const std::string name = WEFT_TRY(name_in(entries[at].rest, lines[at]));
        if (const auto first = names.emplace(entries[at].guid, name).first; first->second != name) {
            return place.refuse("{} is already named {}", first->first, in_quotes(first->second));
        }
    }
    return names;
}

}  // namespace weft::config
