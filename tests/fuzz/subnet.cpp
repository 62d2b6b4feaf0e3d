#include "fuzz/subnet.hpp"

#include "config/settings_file.hpp"
#include "fuzz/target.hpp"

namespace weft::fuzz {
namespace {

constexpr std::string_view two_tenants = R"(partitions:
  - {name: default, pkey: 0x7fff, limited: [all], ipoib: true}
  - {name: red, pkey: 0x10, full: ["gpu[002-003]"], ipoib: true, service_level: 1, bandwidth: 40%}
  - {name: blue, pkey: 0x20, full: [gpu004], limited: [gpu003]}
)";

}  // namespace

Result<> Splice::send(const mad::Packet& packet, Duration answer_within) {
    last_sent = packet.mad;
    return port_->send(packet, answer_within);
}

Result<> Splice::send_rmpp(const mad::Address& peer, wire::ConstBytes message) {
    return port_->send_rmpp(peer, message);
}

void Splice::on_packet(const mad::Packet& packet) {
    mad::Packet altered = packet;
    if (alter) alter(altered.mad);
    if (manager_ != nullptr) manager_->on_packet(altered);
}

void Splice::on_unanswered(const wire::Header& request) {
    if (manager_ != nullptr) manager_->on_unanswered(request);
}

Machine::Machine(EventLoop& loop, std::unique_ptr<mad::Transport> port, std::vector<std::string> settings,
                 bool has_secret)
    : splice(std::move(port)) {
    files.write("partitions.yaml", two_tenants);
    if (has_secret) {
        permissions(files.write("secrets.yaml", fmt::format("shared_secret: {}", Subnet::secret)),
                    std::filesystem::perms::owner_read);
    }
    const config::Sources sources{.overrides = std::move(settings), .default_folder = files.path()};
    manager::Options options{sources, config::load_settings(sources).value(), files.path() / "state"};
    manager = manager::Manager::start(loop, splice, Log{}, std::move(options)).value();
}

Subnet::Subnet(Managers managers) {
    using Settings = std::vector<std::string>;
    const bool has_standby = managers == Managers::two;
    master.emplace(loop, network.attach(masters_host),
                   has_standby
                       ? Settings{"counters.enabled=false", "sm.priority=8"}
                       : Settings{"counters.interval=2s", "counters.images=2", "history.fine_interval=2s"},
                   has_standby);
    require(loop.run_until([this] { return is_as_it_began(); }), "a manager becomes master");
    if (has_standby)
        standby.emplace(loop, network.attach(standbys_host), Settings{"counters.enabled=false"}, true);
    loop.run_for(9s);
    require(is_as_it_began(), "the managers keep to their priorities");
}

bool Subnet::is_as_it_began() const {
    return master && master->role() == sm::Role::master && (!standby || standby->role() == sm::Role::standby);
}

std::vector<std::vector<PKey>> Subnet::keys_of_hosts() const {
    std::vector<std::vector<PKey>> keys;
    for (const char* host : {"gpu001", "gpu002", "gpu003", "gpu004"})
        keys.push_back(network.pkey_table({host}));
    return keys;
}

Subnet& KeptSubnet::get() {
    if (!subnet_ || !subnet_->is_as_it_began()) subnet_ = std::make_shared<Subnet>(managers_);
    return *subnet_;
}

}  // namespace weft::fuzz
