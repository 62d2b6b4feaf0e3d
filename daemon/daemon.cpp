#include "daemon/daemon.hpp"

#include <algorithm>

#include <sys/resource.h>
#include <unistd.h>

#include "base/secret_key.hpp"
#include "base/task_group.hpp"
#include "base/text.hpp"
#include "base/waiting.hpp"
#include "config/settings_file.hpp"
#include "daemon/api_listener.hpp"
#include "daemon/http_server.hpp"
#include "daemon/listening_socket.hpp"
#include "daemon/local_ports.hpp"
#include "daemon/logging.hpp"
#include "daemon/metrics_listener.hpp"
#include "daemon/service.hpp"
#include "daemon/signals.hpp"
#include "daemon/state_owner.hpp"
#include "daemon/umad_transport.hpp"
#include "manager/manager.hpp"
#include "sim/demo.hpp"

namespace weft::daemon {
namespace {

// A standby that was not reached by then sees that the port has no manager.
constexpr Duration longest_resignation = 600ms;
constexpr Duration time_for_last_questions = 100ms;

// The way to the fabric.
struct Attachment {
    std::unique_ptr<sim::Network> simulation;  // null on a real port
    std::unique_ptr<mad::Transport> transport;
    std::string description;
    std::function<void()> give_up_claim = [] {};
    std::optional<local::ManagementPort> port;  // as it was when it was chosen
    bool was_wrong_guess = false;
    // Cancelled at a stop, so that it cannot start the manager again on another port.
    std::unique_ptr<TaskGroup> port_check = std::make_unique<TaskGroup>();
};

local::PortFilter filter_of(const config::PortSettings& settings) {
    return {settings.device, PortNumber{settings.number}};
}

Result<Attachment> attach_to_port(SystemLoop& loop, const Log& log, const local::PortFilter& filter,
                                  bool observe) {
    const local::ManagementPort port = WEFT_TRY(local::choose_management_port(list_local_ports(), filter));
    PortDevices devices = WEFT_TRY(open_devices(port));
    if (!observe) WEFT_TRY(devices.back()->check_unclaimed());
    const auto reopen = [port] { return local::find_again(list_local_ports(), port).and_then(open_devices); };
    auto transport = std::make_unique<UmadTransport>(loop, std::move(devices), reopen, log);
    const auto give_up_claim = [&claimant = *transport] { claimant.give_up_claim(); };
    return Attachment{.transport = std::move(transport),
                      .description = port.name(),
                      .give_up_claim = give_up_claim,
                      .port = port};
}

// While no port has a link, the choice is a guess. A manager cannot change ports, so a wrong guess ends it.
Task<> check_guess(SystemLoop& loop, Log log, local::PortFilter filter, Attachment& fabric) {
    Task<local::ManagementPort> waiting = await_port_with_link(loop, std::move(filter));
    const local::ManagementPort first = co_await waiting;
    if (first.is_same_port(*fabric.port)) co_return;
    log.info("{} has a link and {} has none; starting again there", first.name(), fabric.description);
    fabric.was_wrong_guess = true;
    loop.stop();
}

Result<Attachment> attach_to_simulation(SystemLoop& loop, const std::optional<std::filesystem::path>& file) {
    sim::Topology topology = file ? WEFT_TRY(sim::read_topology(*file)) : sim::demo_topology();
    Attachment attachment{.simulation = std::make_unique<sim::Network>(loop, std::move(topology)),
                          .description = "a simulated fabric"};
    sim::start_demo_traffic(*attachment.simulation);
    attachment.transport = attachment.simulation->attach();
    return attachment;
}

// With the HTTP servers full, the usual limit of 1024 would leave no descriptor for the state's files.
void allow_more_descriptors() {
    constexpr rlim_t enough = 4096;
    rlimit limit{};
    if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
    limit.rlim_cur = std::clamp(enough, limit.rlim_cur, limit.rlim_max);
    ::setrlimit(RLIMIT_NOFILE, &limit);
}

// Simulated hosts ask for no path records, so they are told the service levels of their partitions.
Task<> tell_service_levels(EventLoop& loop, const manager::Manager& manager, sim::Network& network) {
    while (true) {
        for (const fabric::VirtualFabric& each : *manager.snapshot()->virtual_fabrics)
            network.traffic().set_service_level(each.pkey, each.service_level);
        co_await sleep_for(loop, 100ms);
    }
}

Task<> stop_after(Task<> task, SystemLoop& loop) {
    co_await task;
    loop.stop();
}

// The successor asks every port that says that it has a manager, and would wait for this one's answer.
Task<> withdraw(EventLoop& loop, manager::Manager& manager, const Attachment& fabric) {
    co_await manager.resign();
    fabric.give_up_claim();
    if (!manager.status().subnet.others.empty()) co_await sleep_for(loop, time_for_last_questions);
}

struct Sockets {
    std::unique_ptr<ListeningSocket> admin;
    std::optional<TcpSocket> metrics;
    std::optional<TcpSocket> api;
};

Result<Sockets> open_sockets(const Invocation& invocation, const config::Settings& settings) {
    Sockets sockets{WEFT_TRY(ListeningSocket::open(invocation.socket))};
    if (settings.metrics.listen)
        sockets.metrics = WEFT_TRY(listen_on(*settings.metrics.listen, "metrics.listen"));
    if (settings.api.listen) sockets.api = WEFT_TRY(listen_on(*settings.api.listen, "api.listen"));
    return sockets;
}

// Everything that can refuse to start has had its say by now.
Result<> serve(SystemLoop& loop, const Log& log, manager::Manager& manager, Attachment& fabric,
               const Sockets& sockets, const config::AdminSettings& settings) {
    PeerAuth peer_auth{settings, ::geteuid(), log};
    const auto identify = [&](const Credentials& credentials) { return peer_auth.identify(credentials); };
    const auto handle = [&](api::Request request) { return manager.handle(std::move(request)); };
    const auto server = WEFT_TRY(HttpServer::start(loop, sockets.admin->descriptor(), identify, handle));

    std::unique_ptr<HttpServer> metrics_server;
    if (sockets.metrics) {
        const auto scrape = [&](api::Request request) {
            return manager.api().handle_scrape(std::move(request));
        };
        metrics_server = WEFT_TRY(serve_scrapers(loop, *sockets.metrics, scrape));
        log.info("metrics are at http://{}/metrics", to_string(sockets.metrics->address));
    }

    std::unique_ptr<ApiListener> api_listener;
    if (sockets.api) api_listener = WEFT_TRY(ApiListener::start(loop, log, *sockets.api, manager));

    // The supervisor must not hear of a stop when only the port changes.
    Service service{loop, manager, [&](const std::string& lines) {
                        if (!fabric.was_wrong_guess) notify_supervisor(lines);
                    }};
    TaskGroup stopping;
    const auto stop = [&] {
        if (stopping.size() > 0) return;
        fabric.port_check = nullptr;
        stopping.spawn(stop_after(sleep_for(loop, longest_resignation), loop));
        stopping.spawn(stop_after(withdraw(loop, manager, fabric), loop));
    };
    const auto signals =
        WEFT_TRY(SignalWatch::start(loop, {.reload = [&] { service.reload(); }, .stop = stop}));
    return loop.run();
}

enum class Ending : std::uint8_t { stopped, wrong_port };

Result<Ending> run_manager(const Invocation& invocation, const Log& log) {
    const config::Settings settings = WEFT_TRY(config::load_settings(invocation.sources));
    log.set_level(settings.log.level);
    const auto loop = WEFT_TRY(SystemLoop::create());
    Attachment fabric = WEFT_TRY(
        invocation.simulate ? attach_to_simulation(*loop, invocation.topology)
                            : attach_to_port(*loop, log, filter_of(settings.port), invocation.observe));
    const Sockets sockets = WEFT_TRY(open_sockets(invocation, settings));
    const manager::Options options{.sources = invocation.sources,
                                   .settings = settings,
                                   .state_folder = invocation.state_folder,
                                   .observe = invocation.observe,
                                   .seed = random_number(),
                                   .captures_start = invocation.capture};
    const auto manager = WEFT_TRY(manager::Manager::start(*loop, *fabric.transport, log, options));
    TaskGroup simulated_hosts;
    if (fabric.simulation) simulated_hosts.spawn(tell_service_levels(*loop, *manager, *fabric.simulation));
    log.info("Weft {} runs on {}, with its admin socket at {}", WEFT_VERSION, fabric.description,
             invocation.socket.native());
    if (fabric.port && !fabric.port->smi.is_up())
        fabric.port_check->spawn(check_guess(*loop, log, filter_of(settings.port), fabric));
    WEFT_TRY(serve(*loop, log, *manager, fabric, sockets, settings.admin));
    return fabric.was_wrong_guess ? Ending::wrong_port : Ending::stopped;
}

}  // namespace

Result<> run(const Invocation& invocation) {
    hold_signals();
    allow_more_descriptors();
    const Log log = open_log();
    WEFT_TRY(become_state_owner({.state_folder = invocation.state_folder, .socket = invocation.socket}, log));
    while (WEFT_TRY(run_manager(invocation, log)) == Ending::wrong_port) {
    }
    log.info("stopping; the fabric is left as it is");
    return {};
}

}  // namespace weft::daemon
