// Decides at the start which hosts must be told to register again (ClientReregister). A join is answered
// before any switch shows it, so the MFTs cannot prove that the stored registrations are whole.
#pragma once

#include "manager/core.hpp"

namespace weft::manager {

class Reregistration {
public:
    Reregistration(const Core& core, const store::StateStore& store, Worker& disk)
        : core_(core), store_(store), disk_(disk) {}

    void begin(const std::set<Guid>& owners);  // of the stored registrations
    void after_sweep();
    void note_clean_stop() const { store_.folder().set_mark(store::running_mark, false); }

private:
    Core core_;
    const store::StateStore& store_;
    Worker& disk_;
    bool is_due_ = false;  // of all hosts
};

}  // namespace weft::manager
