#include "manager/reloader.hpp"

#include "config/settings_file.hpp"

namespace weft::manager {

Task<Result<ConfigFiles>> Reloader::read(const std::filesystem::path& state_folder) {
    return compute_on(reader_, [sources = options_.sources, state_folder] {
        return read_config_files(sources, state_folder);
    });
}

Result<admin::ReloadReport> Reloader::report_on(const ConfigFiles& files,
                                                Result<policy::Outcome> outcome) const {
    if (!outcome) return fail(outcome.error());
    if (const std::optional<Problem> problem = review_certificate(files.identity, loop_.wall_now()))
        outcome->notes.push_back(problem->message);
    return admin::ReloadReport{*std::move(outcome),
                               settings_needing_restart(options_.settings, files.settings)};
}

Task<Result<admin::ReloadReport>> Reloader::reload(policy::Requester requested_by, bool force) {
    const std::uint64_t number = ++last_begun_;
    Turns::Turn place = co_await policy_.take_place();
    const Result<ConfigFiles> files = co_await read(options_.state_folder);
    refusal_ = files ? std::nullopt : std::optional{files.error()};
    if (!files) co_return fail(files.error());

    Result<policy::Outcome> outcome;
    if (options_.observe) {
        place.reset();
        outcome->summary = "read the settings again";
    } else {
        policy::Change change = policy::ReadFiles{.force = force};
        outcome = co_await policy_.change(std::move(change), std::move(requested_by), files->given_names,
                                          std::move(place));
    }
    // Only files that are at fault keep the settings from being applied.
    const bool are_sound = outcome || outcome.error().code == ErrorCode::timeout ||
                           outcome.error().code == ErrorCode::unavailable;
    // Reloads that overlap can end in any order.
    if (are_sound && number > last_applied_) {
        last_applied_ = number;
        co_await apply_(*files);
    }
    co_return report_on(*files, std::move(outcome));
}

Task<Result<admin::ReloadReport>> Reloader::preview(bool force) {
    const std::filesystem::path no_folder;
    const Result<ConfigFiles> files = co_await read(no_folder);
    if (!files) co_return fail(files.error());
    Result<policy::Outcome> outcome;
    if (options_.observe) {
        outcome->summary = "read the settings again";
    } else {
        policy::Change change = policy::ReadFiles{.force = force};
        const policy::Requester anyone;
        outcome = co_await policy_.preview(std::move(change), anyone, files->given_names);
    }
    co_return report_on(*files, std::move(outcome));
}

std::vector<Problem> Reloader::problems() const {
    if (!refusal_) return {};
    return {{"settings_refused", refusal_->message + "; nothing was reloaded"}};
}

}  // namespace weft::manager
