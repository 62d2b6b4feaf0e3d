// A host list, as names and as members of a partition.
#include "base/host_list.hpp"

#include <set>

#include "base/text.hpp"
#include "config/host_folding.hpp"
#include "config/values.hpp"
#include "fuzz/target.hpp"

namespace weft::fuzz {
namespace {

constexpr std::size_t most_listed = 500;

void try_as_names(std::string_view list) {
    const auto names = expand_host_list(list, most_listed);
    if (!names) {
        require(printable(names.error().message) == names.error().message, "a refusal is safe to print");
        return;
    }
    require(!names->empty() && names->size() <= most_listed, "the number of names is within the limit");
    require(!expand_host_list(list, names->size() - 1), "the limit is exact");
    require(expand_host_list(fmt::to_string(fmt::join(*names, ",")), names->size()) == *names,
            "each name stands for itself");
}

void try_as_members(std::string_view list) {
    const auto members = config::parse_selectors(list, most_listed);
    if (!members) return;
    const std::string folded = fmt::to_string(fmt::join(config::fold_selectors(*members), ","));
    const auto unfolded = config::parse_selectors(folded, most_listed);
    require(unfolded.has_value(), "folded members can be read", folded);
    require(std::set(members->begin(), members->end()) == std::set(unfolded->begin(), unfolded->end()),
            "folding keeps the members", folded);
}

void try_host_list(std::string_view list) {
    try_as_names(list);
    try_as_members(list);
}

}  // namespace

Target host_list_target() {
    return {"host_list", [] { return try_host_list; }};
}

}  // namespace weft::fuzz
