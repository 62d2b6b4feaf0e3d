// A small fat tree with M_Keys and a tenant, and a second machine for a standby.
#pragma once

#include "election/credentials.hpp"
#include "mad/smp_client.hpp"
#include "simulation/host.hpp"
#include "sm/program/m_key.hpp"

namespace weft::test {

class ProtectedFabric : public ::testing::Test {
protected:
    static constexpr std::string_view secret = "the first long secret";
    static constexpr std::string_view next_secret = "the second long secret";
    static constexpr std::uint64_t foreign_key = 0xbad'c0ffee;
    static constexpr std::string_view policy =
        "partitions: [{name: red, pkey: 0x10, full: [gpu002, gpu003]}]";

    explicit ProtectedFabric(sim::Topology topology = sim::fat_tree(), std::uint64_t seed = 1)
        : rig{std::move(topology), {}, seed} {
        protect(rig.site);
        protect(standby);
    }

    void protect(Site& site) const {
        site.write_policy(policy);
        site.write_secrets(fmt::format("shared_secret: {}", secret));
        write_settings(site, "m_keys: true");
    }
    void write_settings(const Site& site, std::string_view protection) const {
        site.files().write("weft.yaml", fmt::format("protection: {{{}}}\nsm: {{managers: [{}, {}]}}",
                                                    protection, rig.guid({"gpu001"}), rig.guid({"gpu004"})));
    }
    static void write_both_secrets(const Site& site) {
        site.write_secrets(fmt::format("shared_secret: {}\nprevious_shared_secret: {}", next_secret, secret));
    }
    void lose_state() const { remove_all(rig.site.files().path() / "state"); }

    std::vector<sim::PortName> end_ports() const {
        std::vector<sim::PortName> ports;
        for (const char* node :
             {"gpu001", "gpu002", "gpu003", "gpu004", "leaf01", "leaf02", "spine01", "spine02"})
            ports.push_back({node});
        return ports;
    }
    static bool is_switch(const sim::PortName& port) { return !port.node.starts_with("gpu"); }
    const wire::PortInfo& info(const sim::PortName& port) const {
        return rig.network.port_info({port.node, is_switch(port) ? 0 : 1});
    }
    std::uint64_t key_from(std::string_view text, const sim::PortName& port) const {
        return election::derive_m_key(SecretKey{text}, rig.network.guid(port), is_switch(port));
    }
    // The nodes that do not hide the key that this secret gives them.
    std::vector<std::string> not_keyed_by(std::string_view text) const {
        std::vector<std::string> nodes;
        for (const sim::PortName& port : end_ports()) {
            if (info(port).m_key != key_from(text, port) || info(port).m_key_protection != 1)
                nodes.push_back(port.node);
        }
        return nodes;
    }
    std::vector<wire::PortInfo> all_infos() const {
        std::vector<wire::PortInfo> infos;
        for (const sim::PortName& port : end_ports()) infos.push_back(info(port));
        return infos;
    }
    void expect_no_violation() const {
        EXPECT_THAT(all_infos(), ::testing::Each(::testing::Field(&wire::PortInfo::m_key_violations, 0)));
    }
    void expect_sound(const Site& site, std::string_view text = secret) const {
        EXPECT_THAT(not_keyed_by(text), IsEmpty());
        if (rig.site.is_running() && standby.is_running()) {
            EXPECT_THAT(site.problems(), IsEmpty());
        } else {
            EXPECT_THAT(site.problems(), ElementsAre(IsProblem("standby_missing", "")));
        }
        EXPECT_THAT(rig.defects(), IsEmpty());
        EXPECT_EQ(rig.network.unrepressed_traps(), 0);
    }

    // Root on gpu003 tries to put its own switch port, leaf02:1, into another partition.
    void rewrite_guard(std::uint64_t key) {
        wire::Mad set = wire::directed_smp(*wire::DirectedRoute{}.then(PortNumber{1}), Method::set,
                                           wire::PKeyBlock::id, wire::PKeyBlock::modifier(PortNumber{1}, 0));
        set.set_payload(wire::PKeyBlock{.entries = {PKey{0xffff}, PKey{0x8066}}});
        mad::put_m_key(set, key);
        const std::unique_ptr<mad::Transport> tool = rig.network.attach("gpu003");
        EXPECT_THAT(tool->send({mad::Address::directed(), set}, 1s), Succeeds());
        rig.loop.run_for(1ms);
    }
    std::vector<std::string> events(std::string_view kind) const {
        std::vector<std::string> messages;
        for (const Event& event : rig.site.manager().events().latest()) {
            if (event.kind == kind) messages.push_back(event.message);
        }
        return messages;
    }

    Rig rig;
    Site standby{rig.loop, rig.network, {"gpu004"}};
};

}  // namespace weft::test
