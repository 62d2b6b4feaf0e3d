// MADs at running managers. If an input's first byte is even, the rest are MADs that nobody asked for:
//
//     the sender's LID, flags, a length, and that many bytes; the MAD goes on in zeros
//
// If it is odd, it names a node that reboots, and the rest falsifies the answers that the manager then gets:
//
//     how many answers to pass over, an offset, and the byte to put there
#include "fuzz/queries.hpp"
#include "fuzz/subnet.hpp"
#include "fuzz/target.hpp"
#include "wire/between_managers.hpp"
#include "wire/notice.hpp"
#include "wire/records.hpp"
#include "wire/smp.hpp"

namespace weft::fuzz {
namespace {

using wire::AttributeId;
using wire::Method;

constexpr unsigned most_mads = 16;
constexpr unsigned most_lies = 32;
// The flags. Their top half is the P_Key index.
constexpr unsigned with_global_route = 1;
constexpr unsigned then_pause = 2;
constexpr unsigned to_standby = 4;

constexpr std::array rebootable{"gpu002", "gpu004", "leaf01", "leaf02", "spine01"};

void send_unasked(Subnet& subnet, std::string_view& input) {
    const Lid sender{take_byte(input)};
    const unsigned flags = take_byte(input);
    mad::Packet packet{mad::Address::general_services(sender, static_cast<std::uint16_t>(flags >> 4))};
    std::ranges::copy(take_bytes(input, take_byte(input) + 1), packet.mad.bytes.begin());
    if (packet.mad.header().is_smp()) packet.peer = {.lid = sender};
    if ((flags & with_global_route) != 0)
        packet.peer.global = {.peer = Gid::of_port(link_local_prefix, subnet.network.guid({"gpu002"}))};
    ((flags & to_standby) != 0 ? subnet.standby : subnet.master)->splice.on_packet(packet);
    subnet.loop.run_for((flags & then_pause) != 0 ? 300ms : 1ms);
}

void falsify_answers(Subnet& subnet, std::string_view node, std::string_view lies) {
    unsigned to_pass = take_byte(lies);
    subnet.master->splice.alter = [&](wire::Mad& mad) {
        for (; to_pass == 0 && !lies.empty(); to_pass = take_byte(lies)) {
            const unsigned offset = take_byte(lies);
            mad.bytes.at(offset) = static_cast<std::uint8_t>(take_byte(lies));
        }
        --to_pass;
    };
    subnet.network.reboot(node);
    subnet.loop.run_for(2s);
    subnet.master->splice.alter = nullptr;
}

class MadTrial {
public:
    void operator()(std::string_view input) {
        const unsigned first = take_byte(input);
        if (first % 2 == 1) {
            falsify_answers(deceived_.get(), rebootable.at(first / 2 % rebootable.size()),
                            input.substr(0, std::size_t{3} * most_lies));
            return;
        }
        Subnet& subnet = pestered_.get();
        const auto keys = subnet.keys_of_hosts();
        for (unsigned count = 0; count < most_mads && !input.empty(); ++count) send_unasked(subnet, input);
        require(subnet.keys_of_hosts() == keys, "no MAD from a host changes anybody's keys");
    }

private:
    // Two, because nothing is promised of the keys of a device that lies about them.
    KeptSubnet pestered_{Subnet::Managers::two};
    KeptSubnet deceived_{Subnet::Managers::one};
};

std::string unasked(Lid sender, std::initializer_list<wire::Mad> mads, unsigned flags = 0) {
    std::string input(1, '\0');
    for (const wire::Mad& mad : mads) {
        std::string bytes{mad.bytes.begin(), mad.bytes.end()};
        bytes.resize(std::min(wire::mad_size, bytes.find_last_not_of('\0') + 65));
        input += {static_cast<char>(sender.value()), static_cast<char>(flags),
                  static_cast<char>(bytes.size() - 1)};
        input += bytes;
    }
    return input;
}

wire::Mad with_method(wire::Mad mad, Method method) {
    wire::Header header = mad.header();
    header.method = method;
    mad.set_header(header);
    return mad;
}

template <class Attribute>
wire::Mad smp(wire::MadClass mad_class, Method method, const Attribute& attribute,
              std::uint32_t modifier = 0) {
    wire::Mad mad;
    mad.set_header(
        {.mad_class = mad_class, .method = method, .attribute = Attribute::id, .modifier = modifier});
    mad.set_payload(attribute);
    return mad;
}

void add_administration_seeds(Seeds& seeds, const sim::Network& network) {
    const Lid lid = network.lid({"gpu002"});
    const Gid own = Gid::of_port(link_local_prefix, network.guid({"gpu002"}));
    for (const unsigned id :
         {0x11, 0x12, 0x13, 0x14, 0x15, 0x17, 0x18, 0x20, 0x30, 0x31, 0x33, 0x35, 0x36, 0x38, 0xf3})
        seeds[fmt::format("table-{:x}", id)] =
            unasked(lid, {blank_query(Method::get_table, static_cast<AttributeId>(id))});
    seeds["capabilities"] = unasked(lid, {blank_query(Method::get, AttributeId::class_port_info)});

    const wire::PathRecord path{.destination = Gid::of_port(link_local_prefix, network.guid({"gpu003"})),
                                .source = own,
                                .path_count = 1,
                                .pkey = PKey{0x8010}};
    seeds["path"] = unasked(lid, {query(Method::get, path, 0x340c)});
    for (const auto& [name, set] : registrations_by(network, "gpu002"))
        seeds[name] = unasked(lid, {set, with_method(set, Method::get), with_method(set, Method::remove)});
}

void add_seeds_between_managers(Seeds& seeds, const sim::Network& network) {
    const Lid host = network.lid({"gpu002"});
    const wire::ExtendedSmInfo rival{
        {.guid = network.guid({"gpu002"}), .key = 1, .priority = 9, .state = wire::SmState::master},
        {.mark = wire::SmInfoExtension::weft, .state = wire::SmState::master, .has_given_secret = true}};
    for (const unsigned flags : {then_pause, then_pause | to_standby}) {
        seeds[fmt::format("poll-{}", flags)] =
            unasked(host, {smp(wire::MadClass::subnet_directed, Method::get, rival)}, flags);
        for (std::uint32_t control = 1; control <= 5; ++control)
            seeds[fmt::format("control-{}-{}", control, flags)] =
                unasked(host, {smp(wire::MadClass::subnet, Method::set, rival, control)}, flags);
    }
    for (const AttributeId id :
         {AttributeId::replica_hello, AttributeId::replica_part, AttributeId::replica_receipt}) {
        wire::Mad mad;
        mad.set_header({.mad_class = wire::MadClass::replication, .method = Method::set, .attribute = id});
        mad.set_payload(wire::ReplicaFrame{.session = 1, .nonce = 1, .message = 2, .length = 200});
        seeds[fmt::format("replica-{}", static_cast<unsigned>(id))] = unasked(host, {mad}, to_standby);
    }
}

Seeds make_mad_seeds() {
    const Subnet subnet{Subnet::Managers::two};
    Seeds seeds;
    add_administration_seeds(seeds, subnet.network);
    add_seeds_between_managers(seeds, subnet.network);

    const Lid leaf = subnet.network.lid({"leaf01"});
    for (const unsigned number : {128, 129, 144, 256, 259}) {
        const wire::Notice notice{.number = static_cast<wire::TrapNumber>(number),
                                  .issuer = leaf,
                                  .lid = leaf,
                                  .port = PortNumber{2}};
        seeds[fmt::format("trap-{}", number)] =
            unasked(leaf, {smp(wire::MadClass::subnet, Method::trap, notice)}, then_pause);
    }
    seeds["lying-host"] = "\x01\x03\x42\x02\x02\x43\xff\x05\x5c\x07";
    seeds["lying-switch"] = "\x07\x04\x43\x01\x09\x41\xff\x14\x64\x7f\x50\x48\xff";
    return seeds;
}

}  // namespace

Target mad_target() {
    return {"mad", [] { return MadTrial{}; }, make_mad_seeds};
}

}  // namespace weft::fuzz
