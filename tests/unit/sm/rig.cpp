#include "rig.hpp"

#include "support/matchers.hpp"

namespace weft::test {

sim::Topology with_multicast_tops(sim::Topology topology, bool have_them) {
    for (sim::NodeSpec& node : topology.nodes) node.model.has_multicast_fdb_top = have_them;
    return topology;
}

SubnetRig::Process::Process(SubnetRig& rig)
    : transport(rig.network.attach()),
      store(store::StateStore::open(rig.files_.path()).value()),
      disk(rig.loop.make_worker("disk")),
      assignments(rig.loop, *store, *disk),
      events(rig.loop, {}),
      manager(rig.loop, dispatcher, assignments, events, {}) {}

SubnetRig::SubnetRig(sim::Topology topology) : network(loop, std::move(topology)) {}

Task<std::shared_ptr<const partition::Intent>> SubnetRig::intent_for(
    sm::SnapshotPtr /*seen*/, std::vector<sm::ForeignSmLid> /*marks*/) {
    co_return std::make_shared<const partition::Intent>(partition::Intent{partition::open_policy()});
}

void SubnetRig::start() {
    process_ = std::make_unique<Process>(*this);
    manager().set_multicast(groups.demand());
    manager().set_aliases(std::make_shared<const fabric::AliasGuids>(aliases));
    ASSERT_THAT(process_->transport->claim_subnet_manager(), Succeeds());
    ASSERT_THAT(process_->assignments.load(), Succeeds());
    manager().start(this, {.on_snapshot = [this] { ++snapshots; },
                           .on_trap =
                               [this](const wire::Mad& trap) {
                                   trap_issuers.push_back(trap.payload<wire::Notice>().issuer);
                               },
                           .on_new_ports = [this](const std::vector<Guid>& ports) { on_new_ports(ports); }});
    ASSERT_TRUE(loop.run_until([&] { return manager().status().role == sm::Role::master; }));
    loop.run_for(3s);
}

void SubnetRig::crash() {
    process_.reset();
}

void SubnetRig::restart() {
    crash();
    network.reset_mad_counts();
    start();
}

void SubnetRig::join(std::size_t group, const std::vector<std::string>& hosts) {
    for (const std::string& host : hosts) groups.join(group, network.guid({host}));
    if (process_) manager().set_multicast(groups.demand());
}

void SubnetRig::leave(std::size_t group, const std::string& host) {
    groups.leave(group, network.guid({host}));
    if (process_) manager().set_multicast(groups.demand());
}

void SubnetRig::set_aliases(const std::string& host, std::vector<Guid> table) {
    aliases.erase(network.guid({host}));
    if (!table.empty()) aliases[network.guid({host})] = std::move(table);
    if (process_) manager().set_aliases(std::make_shared<const fabric::AliasGuids>(aliases));
}

Copies SubnetRig::copies(const std::string& from, std::size_t group) const {
    const sim::Spread spread = network.multicast({from}, fabric::mlid_at(group), default_partition.as_full());
    EXPECT_FALSE(spread.loops) << "from " << from << " in group " << group;
    return spread.copies;
}

std::uint64_t SubnetRig::sent(wire::AttributeId attribute, std::optional<wire::Method> method) const {
    return network.mads_sent({wire::MadClass::subnet, method, attribute});
}

std::vector<std::string> SubnetRig::problem_codes() const {
    std::vector<std::string> codes;
    for (const Problem& problem : manager().status().problems) codes.push_back(problem.code);
    return codes;
}

std::vector<std::string> SubnetRig::hosts() const {
    std::vector<std::string> names;
    for (const sim::PortIndex port : network.hardware().host_ports())
        names.emplace_back(network.hardware().node_of(port).host_name());
    return names;
}

}  // namespace weft::test
