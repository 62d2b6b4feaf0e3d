#include "compare/managers.hpp"

#include <stdexcept>
#include <thread>

#include <nlohmann/json.hpp>

#include "compare/shapes.hpp"

namespace weft::compare {
namespace {

constexpr Duration longest_start = 15min;

std::string id_of(const sim::NodeSpec& host) {
    return fmt::format("H-{:016x}", host.guid.value());
}

void wait_until(const std::function<bool()>& condition, const char* failure) {
    if (!test::eventually(condition, longest_start)) throw std::runtime_error{failure};
}

}  // namespace

// The lower GUID is master, since neither has a priority.
TwoManagers::TwoManagers(const sim::Topology& topology, const std::optional<std::string>& engine,
                         const std::string& partitions)
    : fabric_(text_of(topology)), master_(fabric_, engine), standby_(fabric_, engine) {
    const sim::NodeSpec& last = host_at(topology, host_count(topology) - 1);
    last_host_ = id_of(last);
    last_hosts_gid_ = to_string(Gid::of_port(link_local_prefix, last.ports[1].guid));
    for (Contender* manager : {&master_, &standby_})
        manager->write_partitions(partitions + membership_line(topology, 0, host_count(topology) - 1));

    const TimePoint began = time_now();
    master_.start(id_of(host_at(topology, 0)));
    cold_start_ = time_of_last_set(master_.settle(longest_start).value()) - began;
    wait_until([this] { return is_served(); }, "the fabric never came up");

    standby_.start(id_of(host_at(topology, host_count(topology) / 2)));
    if (engine) {
        if (!standby_.settle(longest_start)) throw std::runtime_error{"the standby never came to rest"};
    } else {
        wait_until([this] { return standby_.weftctl({"status"}).find("standby") != std::string::npos; },
                   "the second manager never stood by");
        standby_.weftctl({"enrol", nlohmann::json::parse(master_.weftctl({"enrol", "--json"})).at("token")});
        wait_until([this] { return master_.weftctl({"status"}).find("in step") != std::string::npos; },
                   "the standby never came into step");
    }
    std::this_thread::sleep_for(5s);
}

bool TwoManagers::is_served() const {
    const test::ScratchFolder folder;
    const test::Outcome asked =
        test::run({{"saquery", "-t", "50", "--sgid-to-dgid", last_hosts_gid_ + "-" + last_hosts_gid_},
                   folder.path(),
                   fabric_.environment(last_host_)});
    return asked.status == 0 && asked.output.find("PathRecord dump") != std::string::npos;
}

}  // namespace weft::compare
