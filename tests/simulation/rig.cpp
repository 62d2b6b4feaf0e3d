#include "simulation/rig.hpp"

#include <cstdlib>

#include "config/settings_file.hpp"
#include "mad/smp_client.hpp"
#include "wire/smp.hpp"

namespace weft::test {

Site::Site(VirtualLoop& loop, sim::Network& network, sim::PortName port)
    : loop_(loop), network_(network), port_(std::move(port)) {}

void Site::start() {
    transport_ = port_.node.empty() ? network_.attach() : network_.attach(port_.node, port_.port);
    const config::Sources sources{.overrides = overrides_, .default_folder = files_.path()};
    const Log log = ::secure_getenv("WEFT_TEST_LOG") != nullptr ? Log::to_standard_error() : Log{};
    manager::Options options{sources,   config::load_settings(sources).value(), files_.path() / "state",
                             observes_, digest_of(port_.node) + ++starts_,      false,
                             &oracle_};
    auto started = manager::Manager::start(loop_, *transport_, log, std::move(options));
    if (!started) throw std::runtime_error{started.error().message};
    manager_ = *std::move(started);
}

void Site::write_secrets(std::string_view text) const {
    files_.write("secrets.yaml", text);
    permissions(files_.path() / "secrets.yaml",
                std::filesystem::perms::owner_read | std::filesystem::perms::owner_write);
}

void Site::copy_state() const {
    copy(files_.path() / "state", files_.path() / "copy");
}

void Site::restore_state() const {
    remove_all(files_.path() / "state");
    copy(files_.path() / "copy", files_.path() / "state");
}

void Site::crash() {
    manager_.reset();
    transport_.reset();
}

void Site::stop() {
    finish(loop_, manager_->resign());
    crash();
}

bool Site::becomes(sm::Role role, Duration limit) {
    if (!manager_) start();
    for (const TimePoint end = loop_.now() + limit; loop_.now() < end; loop_.run_for(10ms)) {
        if (manager_->status().subnet.role == role) return true;
    }
    return false;
}

std::vector<Problem> Site::problems() const {
    return manager_->status().problems;
}

Result<admin::ReloadReport> Site::reload() {
    return finish(loop_, manager_->reload(policy::Requester{"the test"}));
}

Result<admin::ReloadReport> Site::reload(std::string_view policy) {
    write_policy(policy);
    return reload();
}

Result<policy::Outcome> Site::change(policy::Change change) {
    return finish(loop_, manager_->change_policy(std::move(change), policy::Requester{"alice"}));
}

Rig::Rig(sim::Topology topology, sim::PortName port, std::uint64_t seed)
    : network(loop, std::move(topology), seed), site(loop, network, std::move(port)) {}

void Rig::bring_up() {
    if (!site.becomes(sm::Role::master)) {
        throw std::runtime_error{"it never became master: " + ::testing::PrintToString(site.problems())};
    }
    settle();
}

std::uint64_t Rig::sent(wire::Method method, wire::AttributeId attribute) const {
    return network.mads_sent({wire::MadClass::subnet, method, attribute});
}

sim::PortName Rig::facing(const sim::PortName& port) const {
    const sim::Hardware& hardware = network.hardware();
    const sim::PortIndex peer = hardware[hardware.port_named(port)].peer.value();
    return {hardware.node_of(peer).description, hardware[peer].number.value()};
}

std::vector<unsigned> Rig::keys(const sim::PortName& port) const {
    std::vector<unsigned> keys;
    for (const PKey key : network.pkey_table(port)) keys.push_back(key.is_valid() ? key.value() : 0);
    while (!keys.empty() && keys.back() == 0) keys.pop_back();
    return keys;
}

void Rig::tamper_with_keys(const sim::PortName& port, const std::vector<unsigned>& keys) {
    wire::PKeyBlock block;
    std::ranges::transform(keys, block.entries.begin(), [](unsigned key) { return PKey{key}; });
    wire::Mad set = wire::directed_smp({}, wire::Method::set, wire::PKeyBlock::id,
                                       wire::PKeyBlock::modifier(PortNumber{port.port.value_or(0)}, 0));
    set.set_payload(block);
    const bool is_switch = network.hardware().node_of(network.hardware().port_named(port)).is_switch();
    mad::put_m_key(set, network.port_info(is_switch ? sim::PortName{port.node, 0} : port).m_key);
    const std::unique_ptr<mad::Transport> tool = network.attach(port.node);
    EXPECT_THAT(tool->send({mad::Address::directed(), set}, 1s), Succeeds());
    loop.run_for(1ms);
}

bool Rig::enforces(const sim::PortName& port) const {
    return network.port_info(port).enforce_inbound && network.port_info(port).enforce_outbound;
}

}  // namespace weft::test
