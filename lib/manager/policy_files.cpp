#include "manager/policy_files.hpp"

#include "config/policy_file.hpp"

namespace weft::manager {

Result<FilesPtr> read_policy_files(const config::Sources& sources) {
    FilesRead files{WEFT_TRY(config::load_policy(sources))};
    if (files.policy) files.digest = policy::policy_digest(*files.policy);
    if (files.policy && !WEFT_TRY(sources.find_drop_ins()).empty()) {
        for (const config::Partition& partition : files.policy->partitions)
            files.in_drop_ins.insert(partition.pkey);
        const config::Policy main_file =
            WEFT_TRY(config::load_policy(sources.find_policy_file().value_or("")));
        for (const config::Partition& partition : main_file.partitions)
            files.in_drop_ins.erase(partition.pkey);
    }
    return std::make_shared<const FilesRead>(std::move(files));
}

bool count_at_start(const FilesRead& files, const state::State& state, const state::KnownFiles& known) {
    return files.digest != known.digest || (files.policy && state.revision->number == 0);
}

Task<Result<FilesPtr>> PolicyFiles::read() {
    return compute_on(worker_, [sources = sources_] { return read_policy_files(sources); });
}

void PolicyFiles::note(FilesPtr files) {
    const policy::Revision& revision = *log_.state()->revision;
    last_ = std::move(files);
    are_left_aside_ = last_->policy && revision.number > 0 && last_->digest != revision.overruled_files &&
                      last_->digest != policy::policy_digest(revision.base);
}

void PolicyFiles::offer(Result<FilesPtr> files) {
    if (!files) {
        refuse(files.error());
        return;
    }
    refusal_.reset();
    note(*files);
    waiting_ = count_at_start(*last_, *log_.state(), log_.known_files()) ? last_ : nullptr;
}

void PolicyFiles::refuse(Error error) {
    refusal_ = std::move(error);
    waiting_.reset();
    are_left_aside_ = false;
}

void PolicyFiles::note_applied(FilesPtr files, state::LogPosition read_at) {
    const state::KnownFiles& known = log_.known_files();
    if (known.read_at != read_at || known.digest != files->digest)
        log_.set_known_files({read_at, files->policy, files->digest});
    last_ = std::move(files);
    waiting_.reset();
    refusal_.reset();
    are_left_aside_ = false;
}

Task<> PolicyFiles::compare(bool is_new_term) {
    const state::LogPosition read_at = log_.state()->files_read_at;
    const bool are_superseded = read_at != log_.known_files().read_at;
    if (!are_superseded && !is_new_term) co_return;
    const Result<FilesPtr> files = co_await read();
    if (!files && !are_superseded) co_return;
    const std::optional<Error> refusal = refusal_;
    const FilesPtr now = files.value_or(last_);
    note(now);
    const bool say_the_base = now->policy && !are_left_aside_ && log_.state()->revision->number > 0 &&
                              log_.state()->revision->overruled_files == 0;
    // Nobody has asked for the latest edit, but with no policy at all the fabric would be open.
    if (waiting_ && waiting_->digest != now->digest) {
        if (log_.state()->revision->number > 0)
            waiting_.reset();
        else if (now->policy)
            waiting_ = now;
    }
    if (!are_superseded && !say_the_base) co_return;
    note_applied(now, read_at);
    note(now);
    if (!files) refusal_ = refusal;
}

}  // namespace weft::manager
