#include "policy/reload.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "config/partition_lookup.hpp"
#include "config/values.hpp"
#include "policy/diff.hpp"
#include "policy/port_set.hpp"

namespace weft::policy {
namespace {

using config::Partition;
using config::Policy;
using config::Selector;

constexpr std::size_t most_conflicts_named = 8;

// What the API did to one port.
struct MemberEdit {
    PKey partition;
    bool is_addition = false;
    std::string words;
};

bool is_alike(const Partition* one, const Partition* other) {
    return one != nullptr && other != nullptr && say_the_same(Policy{{*one}}, Policy{{*other}});
}

class Reload {
public:
    Reload(Revision revision, const Policy& files, const HostDirectory& hosts)
        : revision_(std::move(revision)),
          before_(partition::with_default_partition(revision_.base)),
          after_(partition::with_default_partition(files)),
          hosts_(hosts) {}

    // Leaves the revision with the edits that are in no conflict.
    std::vector<std::string> find_conflicts() {
        forget_what_the_files_say();
        const Diff changes = diff(before_, after_, hosts_);
        for (const PartitionDiff& change : changes) check_partition(change);
        check_members(changes);
        edits_.amended.partitions.erase_if(says_nothing);
        return conflicts_;
    }

    Revision take() && { return std::move(revision_); }

private:
    void forget_what_the_files_say() {
        const Policy in_force = combine(revision_.base, edits_, hosts_);
        // An export may have been made before or after the members were changed.
        edits_.created.partitions.erase_if([&](const Partition& made) {
            const Partition* written = partition_with_key(after_, made.pkey);
            if (!is_alike(written, &made) && !is_alike(written, partition_with_key(in_force, made.pkey)))
                return false;
            const auto is_replaced = [&](const Partition& old) { return shares_name_or_key(old, made); };
            edits_.deleted.partitions.erase_if(is_replaced);
            before_.partitions.erase_if(is_replaced);
            before_.partitions.push_back(*written);
            return true;
        });
        edits_.deleted.partitions.erase_if(
            [&](const Partition& gone) { return !has_name_or_key_of(after_, gone); });
        edits_.amended.partitions.edit_each([&](Partition& amendment) {
            if (has_name_or_key_of(edits_.created, amendment)) return;
            const auto written = std::ranges::find_if(after_.partitions, [&](const Partition& other) {
                return shares_name_or_key(amendment, other);
            });
            if (written != after_.partitions.end())
                forget_what_is_said(amendment, *written, hosts_);
            else if (!has_name_or_key_of(before_, amendment))
                amendment = {};
        });
        edits_.amended.partitions.erase_if(says_nothing);
    }

    void check_partition(const PartitionDiff& change) {
        const Partition written{.name = change.name_after, .pkey = change.pkey};
        const auto drop_if = [&](Policy& edits, std::string_view verb, const auto& conflicts) {
            edits.partitions.erase_if([&](const Partition& edit) {
                if (!conflicts(edit)) return false;
                report(fmt::format("{} {} ({})", verb, edit.name, edit.pkey), describe(change).front());
                return true;
            });
        };
        const auto is_taken = [&](const Partition& edit) {
            return !change.is_deletion() && shares_name_or_key(edit, written);
        };
        edits_.amended.partitions.erase_if([&](const Partition& amendment) {
            return has_name_or_key_of(edits_.created, amendment) && is_taken(amendment);
        });
        drop_if(edits_.created, "created", is_taken);
        drop_if(edits_.deleted, "deleted", is_taken);
        drop_if(edits_.amended, "changed the members of", [&](const Partition& edit) {
            return edit.pkey == change.pkey && edit.name != change.name_after &&
                   !has_name_or_key_of(edits_.created, edit);
        });
    }

    std::multimap<Selector, MemberEdit> member_edits() const {
        std::multimap<Selector, MemberEdit> by_port;
        const auto add = [&](const Partition& partition, const Selector& selector, bool is_member) {
            const std::string words = fmt::format("{} {} {} {}", is_member ? "added" : "removed",
                                                  printable(config::to_string(selector)),
                                                  is_member ? "to" : "from", partition.name);
            for (const Selector& port : ports_of(selector, hosts_))
                by_port.emplace(port, MemberEdit{partition.pkey, is_member, words});
        };
        for (const Partition& made : combine({}, {edits_.created, edits_.amended}, hosts_).partitions) {
            if (made.pkey == default_partition) continue;
            for (const config::Member& member : made.mentions()) add(made, member.ports, true);
        }
        for (const Partition& amendment : edits_.amended.partitions) {
            if (has_name_or_key_of(edits_.created, amendment)) continue;
            for (const config::Member& member : amendment.members) add(amendment, member.ports, true);
            for (const Selector& selector : amendment.except) add(amendment, selector, false);
        }
        return by_port;
    }

    // An exception that is new takes nothing from a port that the files never listed, but it contradicts an
    // addition all the same.
    Diff with_new_exceptions(Diff changes) const {
        for (const Partition& amendment : edits_.amended.partitions) {
            const Partition* old = partition_with_key(before_, amendment.pkey);
            const Partition* written = partition_with_key(after_, amendment.pkey);
            if (old == nullptr || written == nullptr) continue;
            const std::set<Selector> excepted{old->except.begin(), old->except.end()};
            PartitionDiff& change =
                changes.emplace_back(PartitionDiff{written->pkey, written->name, written->name});
            for (const Selector& selector : written->except) {
                if (!excepted.contains(selector)) change.members.push_back({selector});
            }
        }
        return changes;
    }

    // Across partitions only two additions conflict, since a removal takes nothing from the other side.
    void check_members(const Diff& changes) {
        const std::multimap<Selector, MemberEdit> edits = member_edits();
        std::map<PKey, PortSet> overruled;
        for (const PartitionDiff& change : with_new_exceptions(changes)) {
            for (const MemberChange& member : change.members) {
                const bool is_grant =
                    member.after > member.before && !std::holds_alternative<config::Keyword>(member.ports);
                for (const Selector& port : ports_of(member.ports, hosts_)) {
                    for (auto [edit, end] = edits.equal_range(port); edit != end; ++edit) {
                        if (edit->second.partition != change.pkey && !(is_grant && edit->second.is_addition))
                            continue;
                        overruled.try_emplace(edit->second.partition, hosts_).first->second.add(port);
                        const std::string& name = change.name_after;
                        report(edit->second.words,
                               describe({change.pkey, name, name, false, {member}}).front());
                    }
                }
            }
        }
        for (Policy* list : {&edits_.created, &edits_.amended}) {
            list->partitions.edit_each([&](Partition& partition) {
                const auto ports = overruled.find(partition.pkey);
                if (ports != overruled.end())
                    forget_ports(partition, ports->second, has_name_or_key_of(edits_.created, partition));
            });
        }
    }

    void report(const std::string& by_api, const std::string& by_files) {
        std::string words = fmt::format("the API {}, and the files now {}", by_api, by_files);
        if (reported_.insert(words).second) conflicts_.push_back(std::move(words));
    }

    Revision revision_;
    Edits& edits_ = revision_.edits;
    Policy before_;
    Policy after_;
    const HostDirectory& hosts_;
    std::vector<std::string> conflicts_;
    std::set<std::string> reported_;
};

}  // namespace

Result<Revision> on_new_base(Revision revision, Policy files, bool files_win, const HostDirectory& hosts) {
    Reload reload{std::move(revision), files, hosts};
    const std::vector<std::string> conflicts = reload.find_conflicts();
    if (!conflicts.empty() && !files_win) {
        const std::span named = std::span{conflicts}.first(std::min(conflicts.size(), most_conflicts_named));
        return fail(ErrorCode::conflict,
                    "the files and the API are in {}: {}; `weftctl reload --force` lets the files win, and "
                    "`weftctl partition export` prints a file to start from",
                    counted(conflicts.size(), "conflict"), fmt::join(named, "; "));
    }
    Revision next = std::move(reload).take();
    next.base = std::move(files);
    return next;
}

std::vector<std::string> changes_taken_back(const Policy& known, const Policy& base, const Policy& files,
                                            const HostDirectory& hosts) {
    using partition::with_default_partition;
    const Diff earlier = diff(with_default_partition(known), with_default_partition(base), hosts);
    Diff taken_back;
    for (PartitionDiff& change : diff(with_default_partition(base), with_default_partition(files), hosts)) {
        const auto first = std::ranges::lower_bound(earlier, change.pkey, {}, &PartitionDiff::pkey);
        if (first == earlier.end() || first->pkey != change.pkey) continue;
        PortSet touched{hosts};
        for (const MemberChange& member : first->members) touched.add(member.ports);
        std::erase_if(change.members,
                      [&](const MemberChange& member) { return !touched.overlaps(member.ports); });
        change.settings_differ = change.settings_differ && first->settings_differ;
        change.qos_differs = change.qos_differs && first->qos_differs;
        if (!change.is_empty()) taken_back.push_back(std::move(change));
    }
    return describe(taken_back);
}

}  // namespace weft::policy
