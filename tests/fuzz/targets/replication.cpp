// What a master that holds the secret may send its standby; hosts without it are the mad target's business.
// An input's first byte is one of `Use`, and the rest is either a message before its compression, or frames:
//
//     an attribute, a message's number, an offset and a length in two bytes each, a count, and that many
//     bytes
#include "base/text.hpp"
#include "fuzz/compression.hpp"
#include "fuzz/queries.hpp"
#include "fuzz/subnet.hpp"
#include "fuzz/target.hpp"
#include "replica/news.hpp"
#include "replica/session.hpp"
#include "sa/administrator.hpp"

namespace weft::fuzz {
namespace {

using replica::Session;
using wire::ReplicaFrame;

enum class Use : std::uint8_t { only_read, as_frames, then_take_over };

constexpr unsigned most_frames = 32;

// Opens a session in the master's name.
class Understudy {
public:
    Understudy(Subnet& subnet, std::uint64_t id) : subnet_(subnet), session_(greet(id)) {}

    bool send(wire::AttributeId attribute, const ReplicaFrame& frame) {
        return exchange(attribute, session_.seal(attribute, frame)).has_value();
    }

    void send_first_message(std::string_view message) {
        for (std::uint32_t offset = 0; offset < message.size(); offset += ReplicaFrame::most_bytes) {
            ReplicaFrame part{
                .message = 1, .offset = offset, .length = static_cast<std::uint32_t>(message.size())};
            std::ranges::copy(message.substr(offset, ReplicaFrame::most_bytes), part.bytes.begin());
            require(send(wire::AttributeId::replica_part, part), "a standby takes parts that are in order");
        }
    }

private:
    Session greet(std::uint64_t id) {
        constexpr wire::AttributeId hello = wire::AttributeId::replica_hello;
        const SecretKey secret{Subnet::secret};
        const replica::Parties parties{subnet_.network.guid({Subnet::masters_host}),
                                       subnet_.network.guid({Subnet::standbys_host})};
        const std::optional<ReplicaFrame> answer =
            exchange(hello, Session::for_hello(secret, parties, id, Session::End::master).seal(hello, {}));
        require(answer.has_value(), "a standby answers its master's hello");
        return {secret, parties, id, replica::standbys_number_in(*answer), Session::End::master};
    }

    std::optional<ReplicaFrame> exchange(wire::AttributeId attribute, const ReplicaFrame& sealed) {
        mad::Packet packet{mad::Address::general_services(subnet_.network.lid({Subnet::masters_host}), 0)};
        packet.mad.set_header(
            {.mad_class = wire::MadClass::replication, .method = wire::Method::set, .attribute = attribute});
        packet.mad.set_payload(sealed);
        Splice& splice = subnet_.standby->splice;
        splice.on_packet(packet);
        const wire::Header answer = splice.last_sent.header();
        if (answer.attribute != attribute || answer.status != wire::Status::ok) return std::nullopt;
        return splice.last_sent.payload<ReplicaFrame>();
    }

    Subnet& subnet_;
    Session session_;
};

void send_frames(Subnet& subnet, std::uint64_t session, std::string_view input) {
    constexpr std::array attributes{wire::AttributeId::replica_part, wire::AttributeId::replica_receipt,
                                    wire::AttributeId::replica_hello, wire::AttributeId::sm_info};
    Understudy master{subnet, session};
    for (unsigned count = 0; count < most_frames && !input.empty(); ++count) {
        const wire::AttributeId attribute = attributes.at(take_byte(input) % attributes.size());
        ReplicaFrame frame{
            .message = take_byte(input), .offset = take_two_bytes(input), .length = take_two_bytes(input)};
        std::ranges::copy(take_bytes(input, take_byte(input)).substr(0, frame.bytes.size()),
                          frame.bytes.begin());
        master.send(attribute, frame);
        if (attribute == wire::AttributeId::replica_receipt) subnet.loop.run_for(1ms);
    }
}

bool is_news(const std::string& message) {
    const Result<replica::News> news = replica::unpack(message);
    if (!news) return false;
    const std::string packed = replica::pack(*news);
    const Result<replica::News> again = replica::unpack(packed);
    require(again && replica::pack(*again) == packed, "news can be passed on",
            printable(decompressed(packed)));
    return true;
}

void take_over_with(std::string_view message) {
    Subnet subnet{Subnet::Managers::two};
    Understudy{subnet, 1}.send_first_message(message);
    subnet.master.reset();
    subnet.loop.run_for(8s);
    require(subnet.standby->role() == sm::Role::master, "a standby takes over, whatever it was told");
}

Trial prepare_replication() {
    return [kept = KeptSubnet{Subnet::Managers::two},
            sessions = std::uint64_t{0}](std::string_view input) mutable {
        const auto use = static_cast<Use>(take_byte(input));
        if (use == Use::as_frames) {
            send_frames(kept.get(), ++sessions, input);
        } else if (const std::string message = compressed(input);
                   is_news(message) && use == Use::then_take_over) {
            take_over_with(message);
        }
    };
}

replica::News news_of_every_kind() {
    Subnet subnet{Subnet::Managers::two};
    Machine& master = *subnet.master;
    const mad::Address host = mad::Address::general_services(subnet.network.lid({"gpu002"}), 0);
    for (const auto& [name, set] : registrations_by(subnet.network, "gpu002")) {
        master.splice.on_packet({host, set});
        subnet.loop.run_for(50ms);
    }
    const store::Registrations& rows = master.manager->administrator()->registry().journal.rows();
    const Guid port = subnet.network.guid({"gpu002"});
    const fabric::HeldPort uplink{{subnet.network.guid({"leaf01"}), PortNumber{3}}, {}, "leaf01:3", true};
    replica::News news{.policy = {.is_whole = true,
                                  .lineage = {9, {1, 2}},
                                  .revision = master.manager->policy()->revision,
                                  .pins = {{port, "gpu002", true}}},
                       .holds = {{{.kind = fabric::HoldKind::drained, .port = uplink, .far_ends = {uplink}}}},
                       .registrations = {rows.begin(), rows.end()}};
    news.memory.leases.push_back({port, Lid{77}});
    news.memory.key_pasts[port] = fabric::PKeyTable{{PKey{0x7fff}, PKey{}, PKey{0x8010}}};
    news.registrations[{"service", "gone"}] = std::nullopt;
    return news;
}

std::string frames_of(std::string_view message) {
    std::string input{static_cast<char>(Use::as_frames)};
    for (std::size_t offset = 0; offset < message.size(); offset += ReplicaFrame::most_bytes) {
        const std::string_view part = message.substr(offset, ReplicaFrame::most_bytes);
        input += {0, 1};
        for (const std::size_t number : {offset, message.size()}) put_two_bytes(input, number);
        input += static_cast<char>(part.size());
        input += part;
    }
    return input + std::string(14, '\x01');  // two questions for a receipt
}

Seeds make_replication_seeds() {
    const std::string whole = replica::pack(news_of_every_kind());
    const std::string empty = replica::pack({});
    return {{"whole", static_cast<char>(Use::then_take_over) + decompressed(whole)},
            {"empty", static_cast<char>(Use::only_read) + decompressed(empty)},
            {"deep-lists", static_cast<char>(Use::only_read) + std::string(500'000, '\x81')},
            {"deep-text", static_cast<char>(Use::only_read) + std::string(500'000, '\x7f')},
            {"frames", frames_of(whole)}};
}

}  // namespace

Target replication_target() {
    return {"replication", prepare_replication, make_replication_seeds};
}

}  // namespace weft::fuzz
