#include "interop/rig/ibsim.hpp"

#include <algorithm>
#include <fstream>
#include <regex>
#include <sstream>
#include <stdexcept>

namespace weft::test {
namespace {

// For each match, its groups.
std::vector<Words> find_all(const std::string& text, const char* pattern) {
    const std::regex expression{pattern};
    std::vector<Words> found;
    for (std::sregex_iterator match{text.begin(), text.end(), expression}, end; match != end; ++match) {
        found.emplace_back(match->begin() + 1, match->end());
    }
    return found;
}

bool is_listening(const std::string& socket_name) {
    std::ostringstream sockets;
    sockets << std::ifstream{"/proc/net/unix"}.rdbuf();
    return sockets.str().find(fmt::format("@{}:ctl", socket_name)) != std::string::npos;
}

// Its own limits are 256 switches and 13,312 ports, and it takes the memory for higher ones at once.
Words ibsim_for(const std::string& topology) {
    constexpr std::ptrdiff_t lines_that_surely_fit = 1000;
    if (std::ranges::count(topology, '\n') < lines_that_surely_fit) return {"ibsim", "-s"};
    return {"ibsim", "-s", "-N", "60000", "-S", "6000", "-P", "400000", "-L", "49152"};
}

}  // namespace

Ibsim::Ibsim(Wiring wiring, Simulator simulator) : Ibsim(wiring.text(), simulator) {
    wiring_ = std::move(wiring);
}

Ibsim::Ibsim(const std::string& topology, Simulator simulator)
    : process_({.words = (simulator == Simulator::ibsim ? ibsim_for(topology) : Words{"weft-sim"}) +
                         Words{folder_.write("fabric.net", topology)},
                .folder = folder_.path(),
                .environment = {{"IBSIM_SOCKNAME", folder_.path().filename()}}}) {
    const bool settled =
        eventually([this] { return is_listening(folder_.path().filename()) || !process_.is_running(); });
    if (!settled || !process_.is_running()) {
        throw std::runtime_error{"ibsim did not start: " + process_.output() + process_.errors()};
    }
    // It listens before it prints its greeting, which must not pass for the answer to a command.
    console("#started");
}

std::string Ibsim::console(const std::string& line) {
    // ibsim echoes a comment when it gets to it.
    const std::string marker = fmt::format("#done {}.", ++commands_);
    const std::size_t start = process_.output_size();
    process_.type(line);
    process_.type(marker);
    if (!eventually([&] { return process_.output(start).find(marker) != std::string::npos; })) {
        throw std::runtime_error{"ibsim did not take " + line};
    }
    const std::string output = process_.output(start);
    return output.substr(0, output.find(marker));
}

Environment Ibsim::environment(const std::string& node) const {
    Environment environment{{"IBSIM_SOCKNAME", folder_.path().filename()}, {"LD_PRELOAD", WEFT_SHIM}};
    if (!node.empty()) environment["SIM_HOST"] = node;
    // Without the shim, a manager would take to this machine's real fabric.
    if (!std::filesystem::exists(WEFT_SHIM)) throw std::runtime_error{WEFT_SHIM " is missing"};
    return environment;
}

Outcome Ibsim::attempt(const Words& words) const {
    return run({words, folder_.path(), environment()});
}

std::string Ibsim::tool(const Words& words) const {
    const Outcome outcome = attempt(words);
    if (outcome.status != 0)
        throw std::runtime_error{words[0] + " failed: " + outcome.output + outcome.errors};
    return outcome.output;
}

std::map<std::string, unsigned> Ibsim::lids() const {
    std::map<std::string, unsigned> lids;
    // CA     3  1 0x0002c90300000021 4x SDR - SW     2  1 0x0002c90300000060 ( 'h2' - 'leaf1' )
    for (const Words& port :
         find_all(tool({"ibnetdiscover", "--ports"}), R"((?:CA|SW) +(\d+) .*\( '(\w+)')")) {
        lids[port[1]] = static_cast<unsigned>(std::stoul(port[0]));
    }
    return lids;
}

std::map<std::string, std::size_t> Ibsim::link_states() const {
    std::map<std::string, std::size_t> states;
    for (const Words& end : find_all(tool({"iblinkinfo"}), R"((\w+)/ *LinkUp)")) ++states[end[0]];
    return states;
}

Words Ibsim::trace(unsigned from_lid, unsigned to_lid) const {
    const Outcome traced = attempt({"ibtracert", std::to_string(from_lid), std::to_string(to_lid)});
    Words nodes;
    if (traced.status != 0) return nodes;
    for (const Words& hop : find_all(traced.output, R"re(\] -> .*"(\w+)")re")) nodes.push_back(hop[0]);
    return nodes;
}

bool Ibsim::is_served_by(const std::string& host) const {
    const std::map<std::string, unsigned> by_name = lids();
    const std::string manager = fmt::format("SMLid:...........................{}\n", by_name.at(host));
    return tool({"smpquery", "-D", "portinfo", "0"}).find(manager) != std::string::npos &&
           is_given_path(by_name.at("h1"), by_name.at("h3"));
}

bool Ibsim::is_given_path(unsigned from_lid, unsigned to_lid) const {
    const Outcome asked =
        attempt({"saquery", "-t", "50", "--src-to-dst", fmt::format("{}:{}", from_lid, to_lid)});
    return asked.status == 0 && asked.output.find("PathRecord dump") != std::string::npos;
}

std::set<unsigned> Ibsim::pkeys(const std::string& node, unsigned port) const {
    const std::string table =
        tool({"smpquery", "pkeys", std::to_string(lids().at(node)), std::to_string(port)});
    std::set<unsigned> keys;
    for (const Words& key : find_all(table, R"(0x([0-9a-f]{4})\b)")) {
        keys.insert(static_cast<unsigned>(std::stoul(key[0], nullptr, 16)));
    }
    keys.erase(0);
    return keys;
}

}  // namespace weft::test
