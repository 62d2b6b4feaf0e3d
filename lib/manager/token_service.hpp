// Makes and revokes tokens, as commands of the log.
#pragma once

#include "admin/control.hpp"
#include "manager/commits.hpp"

namespace weft::manager {

class TokenService {
public:
    TokenService(const Core& core, Commits& commits) : core_(core), commits_(commits) {}

    // A tenant's keys are those of `partitions`, or without any that of the partition of its name.
    Task<Result<admin::TokenOutcome>> add(policy::Token token, std::vector<std::string> partitions) {
        return commits_.run_to_end(add_in_turn(std::move(token), std::move(partitions)));
    }
    Task<Result<admin::TokenOutcome>> revoke(std::string name, std::string requested_by) {
        return commits_.run_to_end(revoke_in_turn(std::move(name), std::move(requested_by)));
    }

private:
    Task<Result<admin::TokenOutcome>> add_in_turn(policy::Token token, std::vector<std::string> partitions);
    Task<Result<admin::TokenOutcome>> revoke_in_turn(std::string name, std::string requested_by);
    Task<Result<admin::TokenOutcome>> acknowledge(Commits::Ticket& ticket, admin::TokenOutcome outcome);

    Core core_;
    Commits& commits_;
};

}  // namespace weft::manager
