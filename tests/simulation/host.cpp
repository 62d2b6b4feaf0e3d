#include "simulation/host.hpp"

#include "weftctl/command_line.hpp"
#include "weftctl/commands/families.hpp"

namespace weft::test {
namespace {

constexpr Duration patience_of_a_host = 3s;

std::uint32_t transaction_of(const wire::Mad& mad) {
    return static_cast<std::uint32_t>(mad.header().transaction);
}

}  // namespace

Host::Host(Rig& rig, std::string name)
    : rig_(rig), name_(std::move(name)), transport_(rig.network.attach(name_)) {
    transport_->deliver_to(this);
}

wire::Mad Host::blank_request(Method method, wire::AttributeId attribute, ComponentMask components) {
    wire::Mad mad;
    mad.set_header({.mad_class = wire::MadClass::subnet_administration,
                    .class_version = 2,
                    .method = method,
                    .transaction = ++last_transaction_,
                    .attribute = attribute});
    mad.set_payload(wire::AdministrationHeader{.key = key, .components = components});
    return mad;
}

void Host::send(const wire::Mad& request) {
    const std::vector<PKey>& keys = rig_.network.pkey_table({name_});
    const auto index =
        static_cast<std::uint16_t>(std::ranges::find(keys, default_partition, &PKey::base) - keys.begin());
    const mad::Address administrator =
        mad::Address::general_services(rig_.network.port_info({name_}).sm_lid, index);
    answers_.erase(transaction_of(request));
    EXPECT_THAT(transport_->send({administrator, request}, patience_of_a_host), Succeeds());
}

bool Host::has_answer_to(const wire::Mad& request) const {
    return answers_.contains(transaction_of(request));
}

std::vector<std::uint8_t> Host::await(const wire::Mad& request) {
    send(request);
    if (!rig_.loop.run_until([&] { return has_answer_to(request); }, patience_of_a_host)) {
        rig_.loop.run_for(patience_of_a_host);
        return {};
    }
    return std::move(answers_.extract(transaction_of(request)).mapped());
}

void Host::on_packet(const mad::Packet& packet) {
    if (packet.mad.header().method != Method::report) {
        on_table(packet, packet.mad.bytes);
    } else if (reports_to_ignore > 0) {
        --reports_to_ignore;
    } else {
        last_report = packet.mad.payload<wire::ReportedNotice>();
        reports.push_back(wire::Codec<wire::Notice>::decode(last_report.notice));
        EXPECT_THAT(transport_->send({packet.peer, response_to(packet.mad)}, Duration::zero()), Succeeds());
    }
}

void Host::on_table(const mad::Packet& start, wire::ConstBytes message) {
    answers_[transaction_of(start.mad)].assign(message.begin(), message.end());
}

Answered<wire::PathRecord> Host::ipoib_path(Gid destination, PKey pkey) {
    return ask(Method::get,
               wire::PathRecord{.destination = destination, .source = gid(), .path_count = 1, .pkey = pkey},
               ComponentMask{0x340c});
}

Answered<wire::PathRecord> Host::rdma_cm_path(Gid destination, PKey pkey, bool is_ipv6) {
    const wire::PathRecord asked{.service_id_low = 0x0106'4e20,
                                 .destination = destination,
                                 .source = gid(),
                                 .reversible = true,
                                 .path_count = 1,
                                 .pkey = pkey};
    return ask(Method::get, asked, ComponentMask{is_ipv6 ? 0x3c0f : 0x780f});
}

Answered<wire::MemberRecord> Host::join_broadcast(PKey pkey) {
    const Gid broadcast = test::gid(fmt::format("ff12:401b:{:x}::ffff:ffff", pkey.as_full().value()));
    return ask(
        Method::set,
        wire::MemberRecord{
            .mgid = broadcast, .port_gid = gid(), .pkey = pkey.as_full(), .join_state = wire::JoinState{1}},
        ComponentMask{0x10083});
}

wire::Mad Host::join_request(Gid mgid, const wire::MemberRecord& broadcast, std::uint8_t state) {
    wire::MemberRecord asked = broadcast;
    asked.mgid = mgid;
    asked.port_gid = gid();
    asked.mlid = {};
    asked.join_state = wire::JoinState{state};
    return request(Method::set, asked, ComponentMask{0x173f7});
}

wire::Mad Host::leave_request(Gid mgid, std::uint8_t state) {
    return request(Method::remove,
                   wire::MemberRecord{.mgid = mgid, .port_gid = gid(), .join_state = wire::JoinState{state}},
                   ComponentMask{0x10003});
}

Gid gid(std::string_view text) {
    const Result<Gid> parsed = parse_gid(text);
    EXPECT_THAT(parsed, Succeeds());
    return parsed.value_or(Gid{});
}

ctl::Outcome run_weftctl(Rig& rig, const Site& site, const std::vector<std::string>& words) {
    const auto send = [&](const ctl::Daemon& /*daemon*/, api::Request request,
                          Duration /*patience*/) -> Result<api::Response> {
        request.caller = {"alice", api::Access::change};
        return finish(rig.loop, site.manager().handle(std::move(request)));
    };
    return ctl::run_command_line(ctl::all_commands(), words, send, {});
}

std::string weftctl(Rig& rig, const Site& site, const std::vector<std::string>& words) {
    const ctl::Outcome outcome = run_weftctl(rig, site, words);
    return outcome.out + outcome.err;
}

}  // namespace weft::test
