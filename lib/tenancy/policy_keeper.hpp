// Owns the partition policy in force, and decides whether another may take its place.
// For the event loop's thread.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "base/problem.hpp"
#include "config/sources.hpp"
#include "sm/subnet_manager.hpp"

namespace weft::tenancy {

struct Applied {
    std::size_t ports_changed = 0;
};

class PolicyKeeper final : public sm::PolicySource {
public:
    PolicyKeeper(EventLoop& loop, sm::SubnetManager& subnet, config::Sources sources);

    // Reads the file again. It ends when the hardware has the change, or with the reason for refusing it.
    Task<Result<Applied>> reload();

    Task<std::shared_ptr<const partition::Intent>> intent_for(sm::SnapshotPtr seen) override;
    std::shared_ptr<const partition::Intent> intent() const { return intent_; }
    std::vector<Problem> problems() const;

private:
    sm::SubnetManager& subnet_;
    config::Sources sources_;
    std::shared_ptr<const partition::Intent> intent_;
    std::optional<Error> refusal_;
    std::unique_ptr<Worker> reader_;
};

}  // namespace weft::tenancy
