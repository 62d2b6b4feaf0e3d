// This manager's own policy files, and whether they count. They do if they have been edited since a master
// last read its own. Otherwise they may be the older ones, and would bring removed members back.
#pragma once

#include <set>

#include "config/sources.hpp"
#include "state/log.hpp"

namespace weft::manager {

struct FilesRead {
    std::optional<config::Policy> policy;
    std::uint64_t digest = 0;  // zero if there are none
    std::set<PKey> in_drop_ins;
};

using FilesPtr = std::shared_ptr<const FilesRead>;

Result<FilesPtr> read_policy_files(const config::Sources& sources);  // it blocks
bool count_at_start(const FilesRead& files, const state::State& state, const state::KnownFiles& known);

class PolicyFiles {
public:
    PolicyFiles(config::Sources sources, state::Log& log, Worker& worker)
        : sources_(std::move(sources)), log_(log), worker_(worker) {}

    Task<Result<FilesPtr>> read();
    // An administrator has asked for them, by a start or a reload. If they are edited they wait for a term.
    void offer(Result<FilesPtr> files);
    const FilesPtr& waiting() const { return waiting_; }
    void refuse(Error error);

    // The caller of these holds the log's turn.
    void note_applied(FilesPtr files, state::LogPosition read_at);
    // Reads them again to compare, if a term begins or another manager has read its own.
    Task<> compare(bool is_new_term);

    const std::optional<Error>& refusal() const { return refusal_; }
    bool are_left_aside() const { return are_left_aside_; }
    const std::set<PKey>& in_drop_ins() const { return last_->in_drop_ins; }

private:
    void note(FilesPtr files);

    config::Sources sources_;
    state::Log& log_;
    Worker& worker_;
    FilesPtr last_ = std::make_shared<const FilesRead>();
    FilesPtr waiting_;
    std::optional<Error> refusal_;
    bool are_left_aside_ = false;
};

}  // namespace weft::manager
