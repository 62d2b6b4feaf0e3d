// What queries need. A running manager has it, and so has an exported history.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/problem.hpp"
#include "fabric/snapshot.hpp"
#include "history/criteria.hpp"
#include "sm/status.hpp"

namespace weft::archive {
struct Catalog;
}

namespace weft::admin {

struct PartitionSummary {
    std::string name;
    PKey pkey;
    std::size_t full_members = 0;  // end ports on the fabric now
    std::size_t limited_members = 0;
};

struct ManagerStatus {
    sm::Status subnet;
    std::vector<Problem> problems;  // of every part, the subnet manager's among them
    std::vector<PartitionSummary> partitions;
    WallTime started;
    std::optional<std::string> fingerprint;  // of the listener's certificate

    // It has taken a role, and no problem is an error.
    bool is_healthy() const;
};

class View {
public:
    virtual ~View() = default;

    virtual ManagerStatus status() const = 0;
    virtual std::shared_ptr<const fabric::Snapshot> snapshot() const = 0;  // never null
    virtual history::CriteriaPtr criteria() const = 0;  // never null; a reload makes a new one
    // What the history on disk holds now. Null if there is none.
    virtual std::shared_ptr<const archive::Catalog> catalog() const = 0;
};

}  // namespace weft::admin
