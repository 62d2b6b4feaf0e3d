#include "sa/administrator.hpp"

#include <algorithm>

#include "fabric/names.hpp"
#include "sa/handlers.hpp"
#include "sa/mgid.hpp"

namespace weft::sa {
namespace {

using wire::AttributeId;
using wire::Method;
using wire::Status;

constexpr Duration time_of_warnings = 5min;

struct AttributeHandlers {
    AttributeId attribute;
    Handler* find = nullptr;
    Handler* set = nullptr;
    Handler* remove = nullptr;
};

constexpr auto attribute_handlers = std::to_array<AttributeHandlers>({
    {AttributeId::path_record, find_paths},
    {AttributeId::member_record, find_members, join_group, leave_group},
    {AttributeId::class_port_info, describe_administrator},
    {AttributeId::node_record, find_nodes},
    {AttributeId::port_info_record, find_ports},
    {AttributeId::switch_info_record, find_switches},
    {AttributeId::link_record, find_links},
    {AttributeId::sm_info_record, find_managers},
    {AttributeId::guid_info_record, find_guids, set_aliases, remove_aliases},
    {AttributeId::pkey_table_record, find_pkey_tables},
    {AttributeId::sl_to_vl_record, find_lane_maps},
    {AttributeId::vl_arbitration_record, find_arbitration_tables},
    {AttributeId::linear_forwarding_record, find_forwarding_tables},
    {AttributeId::multicast_forwarding_record, find_multicast_tables},
    {AttributeId::service_record, find_services, register_service, remove_service},
    {AttributeId::inform_info, nullptr, subscribe},
    {AttributeId::inform_info_record, find_subscriptions},
});

// What a host needs to open a connection or to keep IPoIB up, and nothing that lists the fabric.
bool may_answer_provisionally(const wire::Header& header) {
    return header.attribute == AttributeId::path_record || header.attribute == AttributeId::class_port_info ||
           (header.attribute == AttributeId::member_record && header.method != Method::get_table);
}

Answer handle(Registry& registry, const Request& request) {
    const wire::Header& header = request.header;
    if (header.base_version != 1 || header.class_version != wire::administration_version)
        return {Status::bad_version};
    const auto* const found =
        std::ranges::find(attribute_handlers, header.attribute, &AttributeHandlers::attribute);
    const AttributeHandlers handlers = found != attribute_handlers.end() ? *found : AttributeHandlers{};
    Handler* handler = nullptr;
    switch (header.method) {
        case Method::get: handler = handlers.find; break;
        case Method::get_table:
            handler = header.attribute != AttributeId::class_port_info ? handlers.find : nullptr;
            break;
        case Method::set: handler = handlers.set; break;
        case Method::remove: handler = handlers.remove; break;
        default: return {Status::unsupported_method};
    }
    return handler != nullptr ? handler(registry, request) : Answer{Status::unsupported_attribute};
}

}  // namespace

Administrator::Administrator(const Context& context, const config::Settings& settings)
    : loop_(context.loop), dispatcher_(context.dispatcher), registry_(context) {
    configure(settings);
    dispatcher_.serve(wire::MadClass::subnet_administration,
                      [this](const mad::Packet& packet) { receive(packet); });
}

Administrator::~Administrator() {
    dispatcher_.serve(wire::MadClass::subnet_administration, nullptr);
}

void Administrator::configure(const config::Settings& settings) {
    subnet_prefix_ = settings.sm.subnet_prefix;
    registry_.quotas = settings.sa;
    rate_limiter_.set_rate(settings.sa.requests_per_second);
    on_snapshot(registry_.view().snapshot, nullptr);
}

void Administrator::set_key(std::uint64_t key) {
    if (std::exchange(key_, key) != key) registry_.subscriptions.note_new_key(key != config::well_known_key);
}

void Administrator::on_snapshot(std::shared_ptr<const fabric::Snapshot> snapshot, const PolicyPtr& policy) {
    if (!snapshot) responder_.drop_long_jobs();
    const bool serves_all = snapshot && !snapshot->is_provisional;
    std::shared_ptr<RouteMap> routes = snapshot ? registry_.view().routes : nullptr;
    if (snapshot && !(routes && routes->is_of(*snapshot))) routes = std::make_shared<RouteMap>(*snapshot);
    config::QosPtr qos = policy ? policy->qos : registry_.view().qos;
    registry_.follow(
        {std::move(snapshot), subnet_prefix_, registry_.quotas.max_rate, std::move(routes), std::move(qos)},
        policy);
    // Their retries may have run out.
    if (serves_all && !put_off_registrations_.empty()) {
        const std::set<Guid> ports = std::exchange(put_off_registrations_, {});
        registry_.subnet.ask_to_reregister({ports.begin(), ports.end()});
    }
}

// The adapter writes the source LID, so a host cannot lie about it. Only RoCE has none.
std::optional<PortIndex> Administrator::sender_of(const mad::Packet& packet) const {
    const View& view = registry_.view();
    if (!view.snapshot) return std::nullopt;
    if (packet.peer.global && !is_unicast(packet.peer.lid))
        return view.fabric().find_end_port(packet.peer.global->peer.guid());
    return view.fabric().find_end_port(packet.peer.lid);
}

void Administrator::receive(const mad::Packet& packet) {
    ++statistics_.requests;
    if (const std::optional<PortIndex> sender = sender_of(packet)) {
        rate_limiter_.admit(registry_.view().fabric()[*sender].guid, packet);
    } else {
        ++statistics_.unanswered;
    }
}

void Administrator::put_off(PortIndex sender, const wire::Header& header) {
    ++statistics_.unanswered;
    if (header.method == Method::set || header.method == Method::remove)
        put_off_registrations_.insert(registry_.view().fabric()[sender].guid);
}

void Administrator::serve(const mad::Packet& packet) {
    const View& view = registry_.view();
    const std::optional<PortIndex> sender = sender_of(packet);
    const auto envelope = packet.mad.payload<wire::AdministrationHeader>();
    const wire::Header header = packet.mad.header();
    // A wrong key gets no answer (IBA C15-0.1.3), and a Report is for a subscriber on this same port.
    if (!sender || (envelope.key != 0 && envelope.key != key_) || header.method == Method::report) {
        ++statistics_.unanswered;
        return;
    }
    if (view.snapshot->is_provisional && !may_answer_provisionally(header)) {
        put_off(*sender, header);
        return;
    }
    const bool is_trusted =
        envelope.key != 0 && (key_ != config::well_known_key || view.trusts_well_known_key(*sender));
    Request request{view, *sender, is_trusted, packet, header, envelope.components};
    Answer answer = handle(registry_, request);
    // A provisional snapshot may lack ports, so it proves no refusal and no list. The host will ask again.
    if (view.snapshot->is_provisional && (answer.status != Status::ok || answer.table.size() == 0)) {
        put_off(*sender, header);
        return;
    }
    if (header.method == Method::set || header.method == Method::remove) {
        responder_.answer_change(request, answer);
    } else {
        responder_.answer_query(std::move(request), std::move(answer));
    }
}

std::vector<Problem> Administrator::problems() const {
    std::vector<Problem> problems = registry_.problems();
    const View& view = registry_.view();
    if (!view.snapshot) return problems;

    std::vector<std::string> noisy;
    for (const PortLoad& load : rate_limiter_.loads()) {
        const std::optional<PortIndex> port =
            load.last_held_back ? view.fabric().find_end_port(load.port) : std::nullopt;
        if (port && loop_.now() < *load.last_held_back + time_of_warnings)
            noisy.push_back(port_label(view.fabric(), *port));
    }
    report(problems,
           {"noisy_host", "hosts ask the subnet administrator more than their quota allows",
            Problem::Severity::warning},
           noisy);

    std::vector<std::string> over_quota;
    for (const auto& [guid, refusal] : registry_.refusals.over_quota()) {
        const std::optional<PortIndex> port = view.fabric().find_end_port(guid);
        if (port && loop_.now() < refusal.time + time_of_warnings)
            over_quota.push_back(fmt::format("{} ({})", port_label(view.fabric(), *port), refusal.reason));
    }
    report(problems, {"sa_quota_reached", "hosts were refused for their quota", Problem::Severity::warning},
           over_quota);

    std::vector<std::string> without_ipoib;
    for (const Refusal& refusal : registry_.refusals.all()) {
        // Every host tries the default partition, whether it is meant to have IPoIB there or not.
        const bool matters = refusal.kind == Refusal::Kind::join && mgid::is_broadcast(refusal.subject) &&
                             registry_.groups.find(refusal.subject) != nullptr;
        const std::optional<PortIndex> port =
            matters ? view.fabric().find_end_port(refusal.port) : std::nullopt;
        if (port && loop_.wall_now() < refusal.last_time + time_of_warnings)
            without_ipoib.push_back(fmt::format("{} ({})", port_label(view.fabric(), *port), refusal.reason));
    }
    report(problems, {"ipoib_refused", "hosts cannot bring IPoIB up", Problem::Severity::warning},
           without_ipoib);
    return problems;
}

}  // namespace weft::sa
