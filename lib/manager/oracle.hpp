// The policy's part of sm/oracle.hpp.
#pragma once

#include "policy/proposal.hpp"
#include "sm/oracle.hpp"

namespace weft::manager {

struct PolicyPreview;

class Oracle : public sm::Oracle {
public:
    virtual void check_preview(policy::Situation situation, bool tracks_hosts,
                               const PolicyPreview& preview) = 0;
    virtual void check_proposal(const policy::Change& change, const policy::Situation& situation,
                                const Result<policy::Proposal>& proposal) = 0;
};

}  // namespace weft::manager
