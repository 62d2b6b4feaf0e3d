#include "tenancy/archive.hpp"

#include "base/secret_key.hpp"
#include "config/policy_file.hpp"
#include "config/policy_writer.hpp"

namespace weft::tenancy {
namespace {

Result<Origin> origin_called(std::string_view name) {
    for (const Origin origin : {Origin::none, Origin::adopted, Origin::files, Origin::api}) {
        if (to_string(origin) == name) return origin;
    }
    return fail(ErrorCode::invalid_argument, "its origin is unknown");
}

}  // namespace

Result<Revision> revision_of(const store::RevisionRecord& record) {
    Revision revision{.number = record.number};
    revision.origin = WEFT_TRY(origin_called(record.origin));
    revision.base = WEFT_TRY(config::parse_policy(record.base, "base"));
    revision.edits.created = WEFT_TRY(config::parse_policy(record.created, "created"));
    revision.edits.amended = WEFT_TRY(config::parse_policy(record.amended, "amended"));
    revision.edits.deleted = WEFT_TRY(config::parse_policy(record.deleted, "deleted"));
    if (!record.overruled_files.empty()) {
        revision.overruled_files = WEFT_TRY(config::parse_policy(record.overruled_files, "overruled_files"));
    }
    return revision;
}

std::string_view to_string(Origin origin) {
    switch (origin) {
        case Origin::none: return "none";
        case Origin::adopted: return "adopted";
        case Origin::files: return "files";
        case Origin::observed: return "observed";
        case Origin::api: break;
    }
    return "api";
}

store::RevisionRecord record_of(const Revision& revision) {
    return {.number = revision.number,
            .origin = std::string{to_string(revision.origin)},
            .base = to_yaml(revision.base),
            .created = to_yaml(revision.edits.created),
            .amended = to_yaml(revision.edits.amended),
            .deleted = to_yaml(revision.edits.deleted),
            .overruled_files = revision.overruled_files ? to_yaml(*revision.overruled_files) : ""};
}

Result<std::optional<Revision>> load_revision(store::StateStore& store, unsigned steps_back) {
    const std::optional<store::RevisionRecord> record = WEFT_TRY(store.load_revision(steps_back));
    if (!record) return std::nullopt;
    Result<Revision> revision = revision_of(*record);
    if (revision) return *std::move(revision);
    // Going on without it would bring back every member that was removed through the API.
    return fail(
        ErrorCode::io_error,
        "revision {} of the policy in state.db is damaged ({}); restore the file from a backup, or move "
        "it away to start from the policy files alone",
        record->number, revision.error().message);
}

std::uint64_t policy_digest(const std::optional<config::Policy>& policy) {
    return policy ? digest_of(to_yaml(*policy)) | 1U : 0;
}

bool say_the_same(const config::Policy& one, const config::Policy& other) {
    return one == other || to_yaml(one) == to_yaml(other);
}

}  // namespace weft::tenancy
