// The LFTs of a draft, all of one size. A switch shares the table that it has until one of its exits changes.
#pragma once

#include <memory>
#include <span>

#include "fabric/forwarding.hpp"
#include "routing/switch_graph.hpp"

namespace weft::routing {

using SharedTable = std::shared_ptr<const fabric::ForwardingTable>;

class Tables {
public:
    // A null source gives a table with no route.
    Tables(PerSwitch<SharedTable> sources, std::size_t entries);

    bool began_blank() const { return began_blank_; }
    std::size_t size() const { return tables_.size(); }
    std::span<const PortNumber> operator[](SwitchIndex at) const { return exits_[at]; }
    const SharedTable& table_of(SwitchIndex at) const { return tables_[at]; }

    void set(SwitchIndex at, Lid lid, PortNumber exit) {
        if (exits_[at][lid.value()] == exit) return;
        if (copies_[at] == nullptr) copy(at);
        copies_[at][lid.value()] = exit;
    }

private:
    void copy(SwitchIndex at);

    std::size_t entries_;
    bool began_blank_ = true;
    PerSwitch<SharedTable> tables_;
    PerSwitch<std::span<const PortNumber>> exits_;
    PerSwitch<PortNumber*> copies_;  // null while the table is shared
};

Tables tables_of(const SwitchGraph& graph, const fabric::ForwardingTables& tables, std::size_t entries);

}  // namespace weft::routing
