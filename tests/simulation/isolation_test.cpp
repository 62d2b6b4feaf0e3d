// Seeded sequences of edits, broken files, lost MADs and crashes, checked after every single Set against a
// model that shares no code with the manager.
#include <map>
#include <random>
#include <set>

#include "simulation/rig.hpp"

namespace weft::test {
namespace {

constexpr unsigned tenant_count = 6;
constexpr unsigned host_count = 6;
constexpr unsigned full_bit = 0x8000;

// gpu002 to gpu006 in tenants 1 to 6. A host also holds up to 40 keys for ballast, so that tables span
// blocks.
struct TenantModel {
    std::map<std::pair<unsigned, unsigned>, config::Membership> members;  // by tenant and host
    unsigned tenant_at_index0 = 0;
    unsigned ballast = 0;

    std::set<unsigned> keys_of(unsigned host) const {
        std::set<unsigned> keys{0x7fff};
        for (const auto& [who, membership] : members) {
            if (who.second != host) continue;
            if (membership != config::Membership::limited) keys.insert(who.first | full_bit);
            if (membership != config::Membership::full) keys.insert(who.first);
        }
        for (unsigned key = 0; key < ballast; ++key) keys.insert(0x8100 + key);
        return keys;
    }

    std::string file() const {
        std::string text = "partitions:\n";
        for (unsigned tenant = 1; tenant <= tenant_count; ++tenant) {
            std::array<std::string, 3> lists;
            for (const auto& [who, membership] : members) {
                if (who.first == tenant)
                    lists.at(static_cast<std::size_t>(membership)) += fmt::format("gpu00{},", who.second);
            }
            text += fmt::format(
                "  - {{name: t{0}, pkey: {0}, index0: {1}, limited: [{2}], full: [{3}], both: [{4}]}}\n",
                tenant, tenant == tenant_at_index0, lists[0], lists[1], lists[2]);
        }
        for (unsigned key = 0; key < ballast; ++key) {
            text += fmt::format("  - {{name: b{}, pkey: {:#x}, full: [hosts]}}\n", key, 0x100 + key);
        }
        return text;
    }
};

sim::Topology tree_with_roomy_switches() {
    sim::Topology topology = sim::fat_tree({.leaves = 2, .spines = 1, .hosts_per_leaf = host_count / 2});
    for (sim::NodeSpec& node : topology.nodes) node.model.enforcement_capacity = 64;
    return topology;
}

class IsolationTrial {
public:
    explicit IsolationTrial(std::uint64_t seed) : random_(seed), rig_(tree_with_roomy_switches(), {}, seed) {
        rig_.site.write_policy(before_.file());
        rig_.bring_up();
        rig_.network.after_each_set([this](const sim::AppliedSet& /*set*/) { check_invariants(); });
    }

    // Through the files or through the API; a run keeps to one, since the model does not combine them.
    void step(bool through_api) {
        after_ = before_;
        for (unsigned host = 2; host <= host_count; ++host) tables_before_[host] = rig_.keys(host_port(host));
        rig_.network.set_loss({.requests = 0.05 * draw(3), .responses = 0.05 * draw(3)});
        TaskGroup request;
        request.spawn(ignore_outcome(through_api ? edit_through_api() : edit_file()));
        for (unsigned crashes = draw(3); crashes > 0; --crashes) {
            std::ignore =
                rig_.loop.run_until([&, turns = draw(1U << draw(9))]() mutable { return turns-- == 0; }, 1s);
            crash_and_start(request);
        }
        rig_.loop.run_for(3s);
        rig_.network.set_loss({});
        rig_.loop.run_for(25s);
        if (acknowledged_ || holds(after_)) before_ = after_;
        EXPECT_TRUE(holds(before_)) << "the fabric has neither policy, or lost an acknowledged one";
        acknowledged_ = false;
    }

    unsigned sets_checked = 0;

private:
    static sim::PortName host_port(unsigned host) { return {fmt::format("gpu00{}", host)}; }
    unsigned draw(unsigned choices) { return static_cast<unsigned>(random_() % choices); }

    Task<> ignore_outcome(Task<Result<policy::Outcome>> change) {
        acknowledged_ = (co_await change).has_value();
    }

    Task<Result<policy::Outcome>> edit_file() {
        for (unsigned edits = 1 + draw(6); edits > 0; --edits) {
            const std::pair who{1 + draw(tenant_count), 2 + draw(host_count - 1)};
            if (draw(3) == 0)
                after_.members.erase(who);
            else
                after_.members[who] = static_cast<config::Membership>(draw(3));
        }
        if (draw(4) == 0) after_.tenant_at_index0 = draw(tenant_count + 1);
        if (draw(4) == 0) after_.ballast = draw(40);
        std::string text = after_.file();
        if (draw(4) == 0) {
            text = draw(2) == 0
                       ? ""
                       : text.substr(0, text.rfind(']', 60 + draw(static_cast<unsigned>(text.size()))));
            after_ = before_;
        }
        rig_.site.write_policy(text);
        return rig_.site.manager().change_policy(policy::ReadFiles{}, policy::Requester{"the test"});
    }

    Task<Result<policy::Outcome>> edit_through_api() {
        const std::pair who{1 + draw(tenant_count), 2 + draw(host_count - 1)};
        const std::string tenant = fmt::format("t{}", who.first);
        config::Selector member = config::HostName{host_port(who.second).node};
        if (draw(2) == 0) member = rig_.network.guid(host_port(who.second));
        if (after_.members.erase(who) > 0 && draw(2) == 0) {
            return rig_.site.manager().change_policy(policy::RemoveMembers{tenant, {member}},
                                                     policy::Requester{"the test"});
        }
        const auto membership = after_.members[who] = static_cast<config::Membership>(draw(3));
        return rig_.site.manager().change_policy(policy::AddMembers{tenant, {member}, membership},
                                                 policy::Requester{"the test"});
    }

    void crash_and_start(TaskGroup& request) {
        request.cancel();
        rig_.site.crash();
        rig_.loop.run_for(1ms);
        rig_.site.start();
    }

    std::set<unsigned> key_set(const sim::PortName& port) const {
        const std::vector<unsigned> table = rig_.keys(port);
        std::set<unsigned> keys{table.begin(), table.end()};
        keys.erase(0);
        return keys;
    }

    bool holds(const TenantModel& model) const {
        for (unsigned host = 2; host <= host_count; ++host) {
            if (key_set(host_port(host)) != model.keys_of(host) ||
                key_set(rig_.facing(host_port(host))) != model.keys_of(host))
                return false;
        }
        return true;
    }

    void check_invariants() {
        ++sets_checked;
        for (unsigned host = 2; host <= host_count; ++host) {
            const sim::PortName guard = rig_.facing(host_port(host));
            ASSERT_TRUE(rig_.enforces(guard)) << guard.node;
            check_keys(host, key_set(host_port(host)));
            check_keys(host, key_set(guard));
            check_indices(host);
        }
    }

    void check_keys(unsigned host, const std::set<unsigned>& held) const {
        const std::set<unsigned> old_keys = before_.keys_of(host);
        const std::set<unsigned> new_keys = after_.keys_of(host);
        bool holds_revoked = false;
        bool holds_added = false;
        for (const unsigned key : held) {
            ASSERT_TRUE(old_keys.contains(key) || new_keys.contains(key))
                << "host " << host << ", key " << key;
            holds_revoked |= !new_keys.contains(key) && !new_keys.contains(key | full_bit);
            holds_added |= !old_keys.contains(key) && !old_keys.contains(key | full_bit);
        }
        ASSERT_FALSE(holds_revoked && holds_added)
            << "host " << host << " is in an old and a new partition at once";
    }

    void check_indices(unsigned host) const {
        const std::vector<unsigned>& old_table = tables_before_.at(host);
        const std::vector<unsigned> table = rig_.keys(host_port(host));
        const std::set<unsigned> new_keys = after_.keys_of(host);
        const bool has_claim = after_.members.contains({after_.tenant_at_index0, host});
        for (std::size_t index = 0; index < old_table.size(); ++index) {
            const unsigned key = old_table[index];
            if (!new_keys.contains(key) ||
                (has_claim && (index == 0 || (key & ~full_bit) == after_.tenant_at_index0)))
                continue;
            ASSERT_TRUE(index < table.size() && table[index] == key)
                << "host " << host << ", key " << key << " moved";
        }
    }

    std::mt19937_64 random_;
    Rig rig_;
    TenantModel before_;
    TenantModel after_;
    std::map<unsigned, std::vector<unsigned>> tables_before_;
    bool acknowledged_ = false;
};

TEST(Isolation, HoldsAtEverySetThroughEditsBrokenFilesLossAndCrashes) {
    unsigned sets_checked = 0;
    for (std::uint64_t seed = 1; seed <= 24 && !HasFailure(); ++seed) {
        SCOPED_TRACE(::testing::Message() << "seed " << seed);
        IsolationTrial trial{seed};
        for (int step = 0; step < 15 && !HasFailure(); ++step) trial.step(/*through_api=*/seed % 3 == 0);
        sets_checked += trial.sets_checked;
    }
    EXPECT_GT(sets_checked, 1000);
}

}  // namespace
}  // namespace weft::test
