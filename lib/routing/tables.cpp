#include "routing/tables.hpp"

namespace weft::routing {

Tables::Tables(PerSwitch<SharedTable> sources, std::size_t entries)
    : entries_(entries), tables_(std::move(sources)), exits_(tables_.size()), copies_(tables_.size()) {
    for (const SwitchIndex at : tables_.indices()) {
        began_blank_ = began_blank_ && !tables_[at];
        if (tables_[at]) exits_[at] = *tables_[at];
        if (!tables_[at] || exits_[at].size() != entries) copy(at);
    }
}

void Tables::copy(SwitchIndex at) {
    const std::span<const PortNumber> kept = exits_[at].first(std::min(exits_[at].size(), entries_));
    auto table = std::make_shared<fabric::ForwardingTable>();
    table->reserve(entries_);
    table->assign(kept.begin(), kept.end());
    table->resize(entries_, wire::no_route);
    copies_[at] = table->data();
    exits_[at] = *table;
    tables_[at] = std::move(table);
}

Tables tables_of(const SwitchGraph& graph, const fabric::ForwardingTables& tables, std::size_t entries) {
    PerSwitch<SharedTable> sources;
    sources.reserve(graph.size());
    for (const SwitchIndex at : graph.switches()) sources.push_back(tables[graph.node_of(at)]);
    return {std::move(sources), entries};
}

}  // namespace weft::routing
