// Alias GUIDs: the further addresses that a port asks for through GUIDInfoRecord.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "fabric/aliases.hpp"
#include "sa/journal.hpp"
#include "sa/request.hpp"

namespace weft::sa {

class Aliases {
public:
    // `on_change` is told of each alias that comes or goes, and of its port.
    using Listener = std::function<void(Guid port, Guid alias, bool exists)>;

    Aliases(Journal& journal, Listener on_change) : journal_(journal), on_change_(std::move(on_change)) {}

    void restore(const store::Registrations& stored);

    const fabric::AliasGuids& tables() const { return tables_; }
    // The port that has this GID, by its own GUID or an alias.
    std::optional<PortIndex> find_port(const View& view, Gid gid) const;
    std::vector<Guid> guids_of(Guid port) const;  // its own first
    wire::GuidBlock block_of(Guid port, std::size_t block) const;

    // An alias that a port on the fabric has is not set. Zero asks for one to be made up.
    void set(const View& view, Guid port, std::size_t index, Guid alias);
    void erase(Guid port, std::size_t index);

    void forget(Guid port);
    // A port's own GUID comes before anyone's alias.
    void yield_to_ports(const View& view);

private:
    Guid at(Guid port, std::size_t index) const;
    bool is_free(const View& view, Guid alias) const;
    void enter(Guid port, std::size_t index, Guid alias);

    struct Entry {
        Guid port;
        std::size_t index = 0;
    };

    Journal& journal_;
    Listener on_change_;
    fabric::AliasGuids tables_;
    std::map<Guid, Entry> entries_;  // by alias
};

}  // namespace weft::sa
