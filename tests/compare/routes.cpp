#include <algorithm>
#include <array>
#include <cstdio>
#include <sstream>
#include <stdexcept>

#include "compare/comparisons.hpp"
#include "compare/contender.hpp"
#include "compare/shapes.hpp"

namespace weft::compare {
namespace {

constexpr std::array engines{"minhop", "updn", "ftree", "dfsssp", "nue"};  // the first is its default
constexpr Duration longest_routing = 150s;
constexpr std::size_t largest_topology_file = 256 << 20;

struct Subject {
    std::string name;
    std::string text;
};

struct Quality {
    std::string flaw;  // empty if the routes are sound
    std::optional<double> bandwidth;

    double if_sound() const { return flaw.empty() ? bandwidth.value_or(0) : 0; }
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

    const test::ScratchFolder folder;
    const std::filesystem::path found = folder.write("found.topo", fabric.tool({"ibnetdiscover"}));
    std::size_t missing_routes = 0;
    bool has_loop = false;
    double bandwidth = 0;
    std::istringstream{fabric.tool({WEFT_FABRIC_CLIENT, "routes", found})} >> missing_routes >> has_loop >>
        bandwidth;
    if (missing_routes > 0) return {.flaw = "routes missing"};
    return {has_loop ? "loop" : "", bandwidth};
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
        fmt::join(engines, " | "));
    for (const Subject& subject : subjects) {
        std::string row = "| " + subject.name;
        double best = 0;
        for (const char* engine : engines) {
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
