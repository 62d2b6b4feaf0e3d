#include "manager/reregistration.hpp"

namespace weft::manager {

void Reregistration::begin(const std::set<Guid>& owners) {
    const store::StateFolder& folder = store_.folder();
    const bool is_lost = store_.was_damaged() || core_.replica.assignments.all()->leases.empty();
    is_due_ = is_lost || core_.replica.is_copy() || folder.has_mark(store::registrations_behind) ||
              folder.has_mark(store::reregistration_due);
    if (is_due_) {
        folder.set_mark(store::reregistration_due, true);
        core_.subnet.reregister_all_except({});
    } else if (folder.has_mark(store::running_mark) && !owners.empty()) {
        // After a crash, the others may have been about to join.
        core_.subnet.reregister_all_except(owners);
    }
    folder.set_mark(store::running_mark, true);
}

// Until all have been told, a restart must ask again.
void Reregistration::after_sweep() {
    if (!is_due_ || core_.subnet.role() != sm::Role::master || core_.subnet.owes_reregistration()) return;
    is_due_ = false;
    disk_.submit([&folder = store_.folder()] { folder.set_mark(store::reregistration_due, false); }, [] {});
}

}  // namespace weft::manager
