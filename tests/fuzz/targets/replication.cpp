// What a master that holds the secret may send its standby; hosts without it are the mad target's business.
// An input's first byte is one of `Use`, and the rest is either a message without its checksum and
// compression, or frames:
//
//     an attribute, a message's number, an offset and a length in two bytes each, a count, and that many
//     bytes
#include "base/text.hpp"
#include "fuzz/compression.hpp"
#include "fuzz/queries.hpp"
#include "fuzz/subnet.hpp"
#include "fuzz/target.hpp"
#include "sa/administrator.hpp"
#include "state/codec.hpp"
#include "state/session.hpp"
#include "support/await.hpp"

namespace weft::fuzz {
namespace {

using state::Session;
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
        const state::Parties parties{subnet_.network.guid({Subnet::masters_host}),
                                     subnet_.network.guid({Subnet::standbys_host})};
        const std::optional<ReplicaFrame> answer =
            exchange(hello, Session::for_hello(secret, parties, id, Session::End::master).seal(hello, {}));
        require(answer.has_value(), "a standby answers its master's hello");
        return {secret, parties, id, state::standbys_number_in(*answer), Session::End::master};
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
                                    wire::AttributeId::replica_hello, wire::AttributeId::replica_fetch,
                                    wire::AttributeId::sm_info};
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

// The checksum is made right, so that the fuzzer gets past it.
std::string message_of(std::string_view cbor) {
    return compressed(fmt::format("{:016x}{}", digest_of(cbor), cbor));
}

std::string cbor_of(const std::string& message) {
    return decompressed(message).substr(16);
}

bool is_delta(const std::string& message) {
    const Result<state::Delta> delta = state::unpack<state::Delta>(message);
    if (!delta) return false;
    const std::string packed = state::pack(*delta);
    const Result<state::Delta> again = state::unpack<state::Delta>(packed);
    require(again && state::pack(*again) == packed, "a delta can be passed on",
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
        } else if (const std::string message = message_of(input);
                   is_delta(message) && use == Use::then_take_over) {
            take_over_with(message);
        }
    };
}

state::Delta delta_of_every_kind() {
    Subnet subnet{Subnet::Managers::two};
    Machine& master = *subnet.master;
    const mad::Address host = mad::Address::general_services(subnet.network.lid({"gpu002"}), 0);
    for (const auto& [name, set] : registrations_by(subnet.network, "gpu002")) {
        master.splice.on_packet({host, set});
        subnet.loop.run_for(50ms);
    }
    const Guid port = subnet.network.guid({"gpu002"});
    const fabric::HeldPort uplink{{subnet.network.guid({"leaf01"}), PortNumber{3}}, {}, "leaf01:3", true};
    state::Delta delta =
        state::unpack<state::Backup>(test::finish(subnet.loop, master.manager->backup()).value())->whole;
    delta.entries.push_back(
        {{wire::LogWriter{9}, wire::LogIndex{delta.state->head.index.value() + 1}},
         {.cards = {{.port = port, .host = "gpu002", .pin = policy::Pin::by_name}},
          .holds = {{{.kind = fabric::HoldKind::drained, .port = uplink, .far_ends = {uplink}}}}},
         state::Audit{.who = "alice"}});
    delta.registrations[{"service", "gone"}] = std::nullopt;
    return delta;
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
    const std::string whole = state::pack(delta_of_every_kind());
    const std::string empty = state::pack(state::Delta{});
    return {{"whole", static_cast<char>(Use::then_take_over) + cbor_of(whole)},
            {"empty", static_cast<char>(Use::only_read) + cbor_of(empty)},
            {"deep-lists", static_cast<char>(Use::only_read) + std::string(500'000, '\x81')},
            {"deep-text", static_cast<char>(Use::only_read) + std::string(500'000, '\x7f')},
            {"frames", frames_of(whole)}};
}

}  // namespace

Target replication_target() {
    return {"replication", prepare_replication, make_replication_seeds};
}

}  // namespace weft::fuzz
