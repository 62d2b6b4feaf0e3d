#include <algorithm>
#include <cstdio>
#include <stdexcept>

#include "compare/comparisons.hpp"
#include "compare/route_quality.hpp"
#include "compare/shapes.hpp"

namespace weft::compare {
namespace {

constexpr std::size_t largest_topology_file = 256 << 20;

struct Subject {
    std::string name;
    std::string text;
};

std::string to_string(const Quality& quality) {
    if (!quality.bandwidth) return quality.flaw;
    return fmt::format("{:.3f}{}{}", *quality.bandwidth, quality.flaw.empty() ? "" : ", ", quality.flaw);
}

Quality quality_of(const Subject& subject, std::optional<std::string> engine) {
    test::Ibsim fabric{subject.text};
    Contender manager{fabric, std::move(engine)};
    manager.start();
    if (!manager.settle(longest_routing)) return {.flaw = "did not finish"};

    return quality_of_routes(fabric);
}

std::vector<Subject> usual_shapes() {
    const sim::Topology two_levels = sim::fat_tree({.leaves = 36, .spines = 18, .hosts_per_leaf = 18});
    return {{"Three-level fat tree, radix 20", text_of(sim::three_level_fat_tree(20))},
            {"The same, 2% cut", text_of(with_cables_cut(sim::three_level_fat_tree(20), 2))},
            {"Two-level fat tree, radix 36, 2% cut", text_of(with_cables_cut(two_levels, 2))},
            {"Dragonfly+, 9 groups of 8", text_of(dragonfly_plus(9, 8))},
            {"Torus, 8 by 8", text_of(sim::torus(8, 8, 4))},
            {"Random, 64 switches of degree 6",
             text_of(sim::random_fabric({.switches = 64, .degree = 6, .hosts_per_switch = 4}))}};
}

Subject read_subject(const std::filesystem::path& file) {
    Result<std::string> text = read_text_file(file, largest_topology_file);
    // The simulator's parser names the place of a mistake, which ibsim does not.
    const Result<sim::Topology> parsed =
        text.and_then([&](const std::string& read) { return sim::parse_topology(read, file.native()); });
    if (!parsed) throw std::runtime_error{parsed.error().message};
    return {file.filename(), *std::move(text)};
}

}  // namespace

void compare_routes(const std::vector<std::string>& files) {
    std::vector<Subject> subjects = files.empty() ? usual_shapes() : std::vector<Subject>{};
    std::ranges::transform(files, std::back_inserter(subjects), read_subject);

    fmt::print(
        "\n| Fabric | {} | Weft | Ratio to the best without a flaw |\n|---|---|---|---|---|---|---|---|\n",
        fmt::join(opensm_engines, " | "));
    for (const Subject& subject : subjects) {
        std::string row = "| " + subject.name;
        double best = 0;
        for (const char* engine : opensm_engines) {
            const Quality theirs = quality_of(subject, engine);
            best = std::max(best, theirs.if_sound());
            row += " | " + to_string(theirs);
        }
        const Quality ours = quality_of(subject, std::nullopt);
        fmt::print("{} | {} | {} |\n", row, to_string(ours),
                   best > 0 ? fmt::format("{:.2f}", ours.if_sound() / best) : "");
        std::ignore = std::fflush(stdout);
    }
}

}  // namespace weft::compare
