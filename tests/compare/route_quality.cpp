#include "compare/route_quality.hpp"

#include <sstream>

#include <fmt/ranges.h>

namespace weft::compare {

Quality quality_of_routes(const test::Ibsim& fabric, const std::vector<fabric::Rail>& rails) {
    const test::ScratchFolder folder;
    std::string lines;
    for (const fabric::Rail& rail : rails) lines += fmt::format("{}\n", fmt::join(rail, " "));
    const std::filesystem::path found = folder.write("found.topo", fabric.tool({"ibnetdiscover"}));
    std::size_t missing_routes = 0;
    bool has_loop = false;
    double bandwidth = 0;
    test::CollectiveBandwidth of_jobs;
    std::istringstream{fabric.tool({WEFT_FABRIC_CLIENT, "routes", found, folder.write("rails", lines)})} >>
        missing_routes >> has_loop >> bandwidth >> of_jobs.ring >> of_jobs.all_to_all;
    if (missing_routes > 0) return {.flaw = "routes missing"};
    return {has_loop ? "loop" : "", bandwidth, of_jobs};
}

}  // namespace weft::compare
