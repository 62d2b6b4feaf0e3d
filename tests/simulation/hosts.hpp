// A rack of hosts with several cards, and two tenants to put them in.
#pragma once

#include <regex>

#include "base/text.hpp"
#include "simulation/gpu_rack.hpp"

namespace weft::test {

class Hosts : public ::testing::Test, protected GpuRack {
protected:
    static constexpr Guid new_guid{0x0002c903'77770001};

    static constexpr std::string_view red_and_blue = R"(partitions:
  - {name: red, pkey: 0x10, full: ["gpu[01-02]"]}
  - {name: blue, pkey: 0x20, full: [gpu03]}
)";

    void start_with_gpu01_and_gpu03() {
        start(red_and_blue);
        boot(1, "gpu01");
        boot(3, "gpu03");
    }
    // The first command that the text has between backticks.
    ctl::Outcome follow_advice(const std::string& text) {
        std::smatch match;
        EXPECT_TRUE(std::regex_search(text, match, std::regex{"`weftctl ([^`]*)`"})) << text;
        const std::string command = match[1];
        const std::vector<std::string_view> words = split(command, ' ');
        return ctl({words.begin(), words.end()});
    }
    std::vector<Problem> errors() const {
        std::vector<Problem> found = rig.site.problems();
        std::erase_if(found,
                      [](const Problem& problem) { return problem.severity != Problem::Severity::error; });
        return found;
    }
};

}  // namespace weft::test
