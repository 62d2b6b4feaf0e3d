// Reads the files again, and applies the policy and then the settings.
#pragma once

#include "manager/config_files.hpp"
#include "manager/manager.hpp"
#include "manager/policy_service.hpp"

namespace weft::manager {

class Reloader {
public:
    using Apply = std::function<Task<>(const ConfigFiles&)>;

    // The options are those of the start. They and the rest must outlive it.
    Reloader(EventLoop& loop, Worker& reader, const Options& options, PolicyService& policy, Apply apply)
        : loop_(loop), reader_(reader), options_(options), policy_(policy), apply_(std::move(apply)) {}

    Task<Result<admin::ReloadReport>> reload(policy::Requester requested_by, bool force);
    Task<Result<admin::ReloadReport>> preview(bool force);  // it writes nothing
    std::vector<Problem> problems() const;

private:
    Task<Result<ConfigFiles>> read(const std::filesystem::path& state_folder);
    Result<admin::ReloadReport> report_on(const ConfigFiles& files, Result<policy::Outcome> outcome) const;

    EventLoop& loop_;
    Worker& reader_;
    const Options& options_;
    PolicyService& policy_;
    Apply apply_;
    std::optional<Error> refusal_;
    std::uint64_t last_begun_ = 0;
    std::uint64_t last_applied_ = 0;
};

}  // namespace weft::manager
