#include "health/phy_reader.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "fabric/cables.hpp"
#include "fabric/changes.hpp"

namespace weft::health {
namespace {

using fabric::Fabric;
using fabric::PortId;
using fabric::PortIndex;
using history::Image;

// A request that is lost is made again in the next round. Modules sit on a slow bus.
constexpr mad::ClientLimits limits{.window = 8, .window_per_gate = 1, .timeout = 500ms, .retries = 0};
constexpr unsigned most_misses = 3;
constexpr double failing_blocks_per_second = 1000;
constexpr Duration rest_after_silence = 1h;
constexpr Duration rest_after_refusal = 24h;
// By kind. The reason for a loss is read once.
constexpr std::array<Duration, 5> periods{1h, 0s, 15min, 5min, 5min};

wire::Mad get_of(wire::MadClass mad_class, wire::AttributeId attribute) {
    wire::Mad mad;
    mad.set_header({.mad_class = mad_class, .method = wire::Method::get, .attribute = attribute});
    return mad;
}

// Nothing if it answers for another port, group or page.
template <class Register>
std::optional<Register> register_in(const wire::Mad& answer, PortNumber port) {
    const auto found = answer.payload<Register>();
    return found.port.number == port && found.selected == Register::selector ? std::optional{found}
                                                                             : std::nullopt;
}

mad::OwnKeys own_keys(const Image& image) {
    const std::optional<PortIndex> own = image.fabric->manager_port();
    if (!own || !image.keys) return {};
    const fabric::PKeyTable& table = (*image.keys)[*own];
    return {static_cast<std::uint16_t>(
                table.index_of(table.key_for(default_partition).value_or(PKey{})).value_or(0)),
            table.entries()};
}

bool is_failing(const PortPhy* phy) {
    return phy != nullptr && phy->fec && phy->fec->is_failing;
}

}  // namespace

PhyReader::PhyReader(EventLoop& loop, mad::Dispatcher& dispatcher, std::function<void(const News&)> on_round)
    : loop_(loop), client_(loop, dispatcher, limits), on_round_(std::move(on_round)) {}

void PhyReader::follow(const history::ImagePtr& image) {
    note_changes(*image);
    if (round_.size() == 0) round_.spawn(run_round(image));
}

// The port may have another cable afterwards, and its node other firmware.
void PhyReader::note_loss(const Fabric& fabric, PortIndex port) {
    const auto [node, number] = fabric.id_of(port);
    const auto device = devices_.find(node);
    if (device == devices_.end()) return;
    if (fabric.node_of(port).is_switch()) device->second.losses[number] = joins_switches(fabric, port);
    device->second.has_lost_links |= joins_switches(fabric, port);
    for (const Kind kind : {Kind::module, Kind::fec, Kind::statistics})
        device->second.asked_at.erase({kind, number});
    if (readings_.find(fabric.id_of(port)) == nullptr) return;
    PortPhy& phy = readings_.edit(node).ports[number];
    phy = {.last_down = phy.last_down};
}

void PhyReader::note_changes(const Image& image) {
    const Fabric& fabric = *image.fabric;
    if (fabric_ && fabric_ != image.fabric) {
        for (const PortIndex port : with_peers(*fabric_, links_missing_from(fabric, *fabric_)))
            note_loss(*fabric_, port);
        std::erase_if(devices_, [&](const auto& entry) {
            const bool is_gone = !fabric.find_node(entry.first);
            if (is_gone) readings_.erase(entry.first);
            return is_gone;
        });
    }
    for (const PortIndex port : image.deltas[history::Counter::link_downs].nonzero_ports()) {
        // A link that was down in the last image has been dealt with.
        const std::optional<PortIndex> before =
            fabric_ ? fabric_->find_port(fabric.id_of(port)) : std::nullopt;
        if (!before || !(*fabric_)[*before].is_active()) continue;
        for (const PortIndex end : with_peers(fabric, {port})) note_loss(fabric, end);
    }
    for (const PortIndex port : fabric.ports().indices()) {
        const auto device =
            image.readings[port].unexpected_clear ? devices_.find(fabric.node_of(port).guid) : devices_.end();
        if (device != devices_.end()) device->second.asked_at.erase({Kind::general, PortNumber{}});
    }
    fabric_ = image.fabric;
}

bool PhyReader::may_ask(const Image& image, const Device& device, Job job) const {
    const Fabric& fabric = *image.fabric;
    const fabric::Node& node = fabric.node_of(job.port);
    if (loop_.now() < device.support.at(static_cast<std::size_t>(job.kind)).rests_until) return false;
    // A request that the driver does not know goes up to the manager on that port.
    const PortIndex end_port = fabric.end_port_of(job.port);
    const bool is_own = end_port == fabric.manager_port() && !image.managers.only_observes();
    if (!is_own && fabric[end_port].capabilities.has(wire::Capability::is_sm) &&
        !proven_.contains({node.device_id, job.kind}))
        return false;
    if (job.kind == Kind::fec) return fabric[job.port].rate.speed >= wire::Speed::fdr;
    if (!asks_vendor_ || node.vendor_id != wire::MellanoxPortInfo::vendor) return false;
    const DevicePhy* phy = readings_.find(node.guid);
    return job.kind == Kind::general || (phy != nullptr && phy->general && phy->general->has_register_gets);
}

// The most urgent first, and then those that have waited longest.
std::vector<PhyReader::Job> PhyReader::jobs_of(const Image& image, fabric::NodeIndex node) const {
    const Fabric& fabric = *image.fabric;
    const Device& device = devices_.at(fabric[node].guid);
    std::vector<std::pair<TimePoint, Job>> due;
    const auto offer = [&](Kind kind, PortIndex port, PortNumber number) {
        const auto asked = device.asked_at.find({kind, number});
        const TimePoint time = asked == device.asked_at.end()
                                   ? TimePoint{}
                                   : asked->second + periods.at(static_cast<std::size_t>(kind));
        if (time <= loop_.now() && may_ask(image, device, {kind, port}))
            due.emplace_back(time, Job{kind, port});
    };
    std::optional<PortIndex> answering;
    for (const PortIndex port : fabric.ports_of(node)) {
        if (image.readings[port].status != history::ReadingStatus::ok || !fabric[port].peer ||
            leads_to_built_in(fabric, port) || leads_to_built_in(fabric, *fabric[port].peer))
            continue;
        answering = port;
        for (const Kind kind : {Kind::module, Kind::fec, Kind::statistics})
            offer(kind, port, fabric[port].number);
    }
    if (!answering) return {};
    offer(Kind::general, *answering, PortNumber{});
    for (const auto& [number, was_trunk] : device.losses) {
        if (const std::optional<PortIndex> port = fabric.find_port(node, number))
            offer(Kind::link_down, *port, number);
    }
    std::ranges::stable_sort(due, {},
                             [](const auto& entry) { return std::pair{entry.first, entry.second.kind}; });
    std::vector<Job> jobs(std::min(due.size(), most_for_a_device));
    std::ranges::transform(std::span{due}.first(jobs.size()), jobs.begin(),
                           [](const auto& entry) { return entry.second; });
    return jobs;
}

// Devices take turns, but a switch that has lost a trunk goes first.
std::vector<PhyReader::Visit> PhyReader::plan_round(const Image& image) {
    const Fabric& fabric = *image.fabric;
    const std::size_t read =
        std::ranges::count(image.readings, history::ReadingStatus::ok, &history::Reading::status);
    std::size_t budget = std::max(least_budget, read * budget_percent / 100);
    std::vector<Guid> order;
    order.reserve(fabric.nodes().size());
    for (const fabric::Node& node : fabric.nodes()) order.push_back(node.guid);
    std::ranges::rotate(order, std::ranges::upper_bound(order, last_visited_));
    const std::size_t urgent = order.size() - std::ranges::stable_partition(order, [&](Guid node) {
                                                  return devices_[node].has_lost_links;
                                              }).size();

    std::vector<Visit> visits;
    for (std::size_t place = 0; place < order.size(); ++place) {
        std::vector<Job> jobs = jobs_of(image, *fabric.find_node(order[place]));
        if (jobs.size() > budget) break;
        budget -= jobs.size();
        if (place >= urgent) last_visited_ = order[place];
        devices_[order[place]].has_lost_links = false;
        if (!jobs.empty()) visits.push_back({order[place], std::move(jobs)});
    }
    return visits;
}

Task<> PhyReader::run_round(history::ImagePtr image) {
    const std::vector<Visit> visits = plan_round(*image);
    const auto step = [&](const Visit& device) { return visit(*image, device); };
    co_await for_each_concurrently(visits, limits.window, step);
    on_round_(std::exchange(news_, {}));
}

Task<> PhyReader::visit(const Image& image, const Visit& device) {
    const Fabric& fabric = *image.fabric;
    for (const Job job : device.jobs) {
        if (!devices_.contains(device.node) || !may_ask(image, devices_.at(device.node), job)) continue;
        const PortNumber number = fabric[job.port].number;

        const PortNumber asked = job.kind == Kind::general ? PortNumber{} : number;
        mad::Channel channel{device.node, fabric.lid_of(job.port)};
        const wire::Mad question = question_for(job.kind, number);
        const Result<wire::Mad> answer = co_await channel.ask(client_, own_keys(image), question);
        if (!devices_.contains(device.node)) co_return;

        Device& known = devices_.at(device.node);
        Support& support = known.support.at(static_cast<std::size_t>(job.kind));
        const bool is_silent = !answer && answer.error().code == ErrorCode::timeout;
        const Duration rest = is_silent ? rest_after_silence : rest_after_refusal;
        support.misses = answer ? 0 : support.misses + 1;
        if (!answer && (support.misses >= most_misses || answer.error().code == ErrorCode::unsupported))
            support.rests_until = loop_.now() + rest;
        if (is_silent) co_return;

        if (answer) take(fabric, job, *answer);
        if (job.kind == Kind::link_down) {
            known.losses.erase(number);
        } else if (job.kind != Kind::fec || !answer || !is_failing(readings_.find(fabric.id_of(job.port)))) {
            known.asked_at[{job.kind, asked}] = loop_.now();
        }
    }
}

wire::Mad PhyReader::question_for(Kind kind, PortNumber port) {
    switch (kind) {
        case Kind::general: return get_of(wire::MadClass::nvidia, wire::GeneralInfo::id);
        case Kind::link_down: return wire::register_get<wire::LinkDownInfo>(port);
        case Kind::module: return wire::register_get<wire::ModuleInfo>(port);
        case Kind::statistics: return wire::register_get<wire::PhyStatistics>(port);
        case Kind::fec: break;
    }
    wire::Mad question = get_of(wire::MadClass::performance, wire::FecCounters::id);
    question.set_payload(wire::FecCounters{.port = port});
    return question;
}

void PhyReader::take(const Fabric& fabric, Job job, const wire::Mad& answer) {
    const PortId id = fabric.id_of(job.port);
    proven_.emplace(fabric.node_of(job.port).device_id, job.kind);
    DevicePhy& device = readings_.edit(id.node);
    switch (job.kind) {
        case Kind::general: device.general = answer.payload<wire::GeneralInfo>(); break;
        case Kind::fec: take_fec(fabric, job.port, answer.payload<wire::FecCounters>()); break;
        case Kind::statistics:
            device.ports[id.number].statistics = register_in<wire::PhyStatistics>(answer, id.number);
            break;
        case Kind::module:
            device.ports[id.number].module = register_in<wire::ModuleInfo>(answer, id.number);
            news_.modules.push_back(id);
            break;
        case Kind::link_down:
            device.ports[id.number].last_down = register_in<wire::LinkDownInfo>(answer, id.number);
            if (devices_.at(id.node).losses[id.number]) news_.trunk_losses.push_back(id);
            break;
    }
}

// Someone else may have cleared them.
void PhyReader::take_fec(const Fabric& fabric, PortIndex port, const wire::FecCounters& counters) {
    const PortId id = fabric.id_of(port);
    if (fabric.node_of(port).is_switch() && counters.port != id.number) return;
    std::optional<FecReading>& last = readings_.edit(id.node).ports[id.number].fec;
    FecReading now{
        .corrected = counters.corrected(), .uncorrectable = counters.uncorrectable(), .time = loop_.now()};
    if (last && now.uncorrectable > last->uncorrectable) {
        const std::uint64_t blocks = now.uncorrectable - last->uncorrectable;
        news_.uncorrectable_blocks.emplace_back(id, blocks);
        now.is_failing =
            static_cast<double>(blocks) > failing_blocks_per_second * to_seconds(now.time - last->time);
    }
    const double bits = last ? to_seconds(now.time - last->time) *
                                   static_cast<double>(fabric[port].rate.data().bits_per_second)
                             : 0;
    if (bits > 0 && now.corrected >= last->corrected && !counters.is_saturated())
        now.corrected_per_bit = static_cast<double>(now.corrected - last->corrected) / bits;
    last = now;
}

}  // namespace weft::health
