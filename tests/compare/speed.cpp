#include <algorithm>
#include <csignal>
#include <sstream>
#include <stdexcept>
#include <thread>

#include "compare/comparisons.hpp"
#include "compare/contender.hpp"
#include "compare/shapes.hpp"
#include "wire/mad.hpp"

namespace weft::compare {
namespace {

using Entry = test::Trace::Entry;
using wire::AttributeId;

constexpr Duration longest_event = 15min;

struct Figure {
    std::string name;
    double value = 0;
};

bool sets(const Entry& smp, AttributeId attribute) {
    return smp.is_set && AttributeId{smp.attribute} == attribute;
}

Smps wait_for_quiet(Contender& manager) {
    const std::optional<Smps> smps = manager.settle(longest_event);
    if (!smps) throw std::runtime_error{"the manager never came to rest"};
    return *smps;
}

// A cable from the leaf in the middle of the fabric to a spine.
std::string command_to_cut_a_cable(const sim::Topology& topology) {
    const sim::NodeIndex leaf = topology.cables[host_count(topology) / 2].other.node;
    const sim::Cable& cable = *std::ranges::find_if(topology.cables, [&](const sim::Cable& candidate) {
        return candidate.one.node == leaf && joins_switches(topology, candidate);
    });
    return fmt::format("Unlink {}[{}]", label_of(topology.nodes[leaf]), cable.one.port);
}

class Course {
public:
    Course(const sim::Topology& topology, std::optional<std::string> engine)
        : topology_(topology), engine_(std::move(engine)) {}

    std::vector<Figure> run() && {
        go_through_events();
        ask_for_paths();
        return std::move(figures_);
    }

private:
    // An event lasts until the last SMP that `ends_it`. Any Set that comes later still counts as sent.
    Smps time_event(Contender& manager, const std::string& name, const auto& cause, const auto& ends_it) {
        manager.skip_smps();
        const TimePoint began = time_now();
        cause();
        const Smps smps = wait_for_quiet(manager);
        const auto last = std::find_if(smps.rbegin(), smps.rend(), ends_it);
        if (last == smps.rend())
            throw std::runtime_error{name + ": the manager did not do what that calls for"};
        const auto sent = (smps.rend() - last) + std::ranges::count_if(smps.rbegin(), last, &Entry::is_set);
        figures_.push_back({name + ", seconds", to_seconds(time_of(*last) - began)});
        figures_.push_back({name + ", SMPs", static_cast<double>(sent)});
        return smps;
    }

    void go_through_events() {
        const auto set_of = [](AttributeId attribute) {
            return [attribute](const Entry& smp) { return sets(smp, attribute); };
        };
        test::Ibsim fabric{text_of(topology_)};
        Contender manager{fabric, engine_};
        const std::string conf = four_tenants(topology_);
        manager.write_partitions(conf);
        time_event(manager, "Cold start", [&] { manager.start(); }, set_of(AttributeId::port_info));
        figures_.push_back({"Peak memory, MiB", manager.usage().peak_mebibytes});

        const std::string cut = command_to_cut_a_cable(topology_);
        time_event(
            manager, "Link lost", [&] { fabric.console(cut); }, set_of(AttributeId::linear_forwarding_table));

        const std::string host = label_of(host_at(topology_, host_count(topology_) / 2));
        fabric.console("Clear " + host);
        wait_for_quiet(manager);
        time_event(
            manager, "Host back", [&] { fabric.console("ReLink " + host); }, set_of(AttributeId::port_info));

        manager.write_partitions(conf + membership_line(topology_, 0, host_count(topology_) - 1));
        time_event(
            manager, "Partition edit", [&] { manager.signal(SIGHUP); }, set_of(AttributeId::pkey_table));

        manager.kill();
        const Smps smps = time_event(manager, "Restart", [&] { manager.start(); }, std::not_fn(is_routine));
        const auto table_sets = std::ranges::count_if(smps, set_of(AttributeId::linear_forwarding_table)) +
                                std::ranges::count_if(smps, set_of(AttributeId::pkey_table));
        figures_.push_back({"Restart, LFT and P_Key Sets", static_cast<double>(table_sets)});
    }

    // On a fabric without tenants, where every two ports have a path.
    void ask_for_paths() {
        test::Ibsim fabric{text_of(topology_)};
        Contender manager{fabric, engine_};
        manager.start();
        wait_for_quiet(manager);
        const test::ScratchFolder folder;
        const test::Command load{{WEFT_FABRIC_CLIENT, "paths", std::to_string(topology_.nodes.size()), "4"},
                                 folder.path(),
                                 fabric.environment()};
        const auto figures_of = [](test::Process& client) {
            const test::Outcome outcome = client.wait(longest_event);
            std::pair<double, double> figures;
            if (!(std::istringstream{outcome.output} >> figures.first >> figures.second))
                throw std::runtime_error{outcome.errors};
            return figures;
        };
        test::Process in_peace{load};
        figures_.push_back({"Path queries a second", figures_of(in_peace).first});

        test::Process in_trouble{load};
        std::this_thread::sleep_for(1s);
        fabric.console(command_to_cut_a_cable(topology_));
        figures_.push_back(
            {"Slowest path query while a link is lost, seconds", figures_of(in_trouble).second});
    }

    const sim::Topology& topology_;
    std::optional<std::string> engine_;
    std::vector<Figure> figures_;
};

std::string rounded(double value) {
    return value >= 100 ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value);
}

}  // namespace

void compare_speed(unsigned radix) {
    const sim::Topology topology = sim::three_level_fat_tree(radix);
    const std::vector<Figure> theirs = Course{topology, "ftree"}.run();
    const std::vector<Figure> ours = Course{topology, std::nullopt}.run();
    fmt::print("\n| Radix {}, {} hosts | OpenSM | Weft | Ratio |\n|---|---|---|---|\n", radix,
               host_count(topology));
    for (std::size_t row = 0; row < ours.size(); ++row) {
        fmt::print("| {} | {} | {} | {} |\n", ours[row].name, rounded(theirs[row].value),
                   rounded(ours[row].value),
                   theirs[row].value > 0 ? rounded(ours[row].value / theirs[row].value) : "");
    }
}

void measure_scale(unsigned radix) {
    const sim::Topology topology = sim::three_level_fat_tree(radix);
    test::Ibsim fabric{text_of(topology), test::Simulator::weft_sim};
    Contender manager{fabric, std::nullopt};
    const TimePoint began = time_now();
    manager.start();
    const Smps smps = wait_for_quiet(manager);

    fmt::print("\nRadix {}: {} end ports, {} SMPs, and {:.1f} s to the last Set\n", radix,
               topology.nodes.size(), smps.size(), to_seconds(time_of_last_set(smps) - began));
    fmt::print("\n| Process | CPU seconds | Peak memory, MiB |\n|---|---|---|\n");
    for (const auto& [name, usage] :
         {std::pair{"weftd", manager.usage()}, std::pair{"weft-sim", usage_of(fabric.process())}})
        fmt::print("| {} | {:.1f} | {:.0f} |\n", name, to_seconds(usage.cpu), usage.peak_mebibytes);
    fmt::print("\n{}", manager.weftctl({"status"}));
}

}  // namespace weft::compare
