#include "pm/counter_store.hpp"

#include "pm/state_file.hpp"

namespace weft::pm {
namespace {

constexpr std::string_view totals_file = "counter-totals";
constexpr std::string_view user_counters_file = "user-counters";
// Waiting for the disk in every sweep would hold up images, so a copy that outlasts a power cut is made less
// often.
constexpr std::string_view synced_totals_file = "counter-totals.synced";
constexpr Duration sync_interval = 5min;
constexpr Duration memory_of_damage = 24h;

Failure fail_without_image() {
    return fail(ErrorCode::unavailable, "there are no user counters before the first counter image");
}

}  // namespace

CounterStore::Recorded CounterStore::record(const Sweep& sweep) {
    if (!accumulator_.live() && !folder_.empty()) load(sweep.finished);
    const Accumulator::Recorded recorded = accumulator_.record(sweep);
    last_view_ = nullptr;
    user_counters_.add_origins(recorded.origins);
    if (recorded.forgot_ports) user_counters_.keep_ports_of(accumulator_);
    has_unsaved_origins_ |= !recorded.origins.empty() || recorded.forgot_ports;

    std::vector<std::string> failures;
    if (has_unsaved_origins_) {
        const Result<> saved = save(user_counters_);
        has_unsaved_origins_ = !saved;
        if (!saved) failures.push_back(saved.error().message);
    }
    if (const Result<> saved = save_totals(sweep); !saved) failures.push_back(saved.error().message);
    if (sweep.finished - loaded_at_ > memory_of_damage) damage_.clear();

    std::vector<Problem> problems;
    report(problems,
           {"counters_unsaved", "counters cannot be saved, so a restart may set them back",
            Problem::Severity::warning},
           failures);
    report(problems,
           {"counters_damaged", "saved counters could not be read, so they may have been set back",
            Problem::Severity::warning},
           damage_);
    return {recorded.image, std::move(problems)};
}

Result<history::ImagePtr> CounterStore::user_counters(const std::optional<std::string>& virtual_fabric) {
    if (!accumulator_.live()) return fail_without_image();
    if (!last_view_ || last_viewed_fabric_ != virtual_fabric) {
        last_view_ = WEFT_TRY(user_counters_.view(*accumulator_.live(), virtual_fabric));
        last_viewed_fabric_ = virtual_fabric;
    }
    return last_view_;
}

Result<std::size_t> CounterStore::clear_user_counters(const history::Clearing& clearing) {
    if (!accumulator_.live()) return fail_without_image();
    UserCounters changed = user_counters_;
    const std::size_t ports = WEFT_TRY(changed.clear(*accumulator_.live(), clearing));
    WEFT_TRY(save(changed));
    user_counters_ = std::move(changed);
    last_view_ = nullptr;
    return ports;
}

void CounterStore::load(TimePoint now) {
    loaded_at_ = now;
    std::optional<Accumulator> accumulator = read<Accumulator>(totals_file, totals_file);
    if (!accumulator) accumulator = read<Accumulator>(synced_totals_file, totals_file);
    accumulator_ = std::move(accumulator).value_or(Accumulator{});
    if (last_stored_) accumulator_.continue_after(last_stored_());
    user_counters_ = read<UserCounters>(user_counters_file, user_counters_file).value_or(UserCounters{});
    user_counters_.keep_ports_of(accumulator_);
    has_unsaved_origins_ = true;
}

template <class Content>
std::optional<Content> CounterStore::read(std::string_view name, std::string_view kind) {
    const std::filesystem::path path = folder_ / name;
    const Result<std::string> bytes = read_state_file(path, kind);
    if (!bytes) {
        if (bytes.error().code != ErrorCode::not_found) damage_.push_back(bytes.error().message);
        return std::nullopt;
    }
    std::optional<Content> content = Content::unpack(*bytes);
    if (!content) damage_.push_back(path.native() + ": damaged");
    return content;
}

Result<> CounterStore::save_totals(const Sweep& sweep) {
    if (folder_.empty()) return {};
    const std::string bytes = accumulator_.pack(sweep.finished_wall);
    WEFT_TRY(write_state_file(folder_ / totals_file, totals_file, bytes, Survives::crash));
    if (sweep.finished < next_sync_) return {};
    WEFT_TRY(write_state_file(folder_ / synced_totals_file, totals_file, bytes, Survives::power_cut));
    next_sync_ = sweep.finished + sync_interval;
    return {};
}

Result<> CounterStore::save(const UserCounters& counters) const {
    if (folder_.empty()) return {};
    return write_state_file(folder_ / user_counters_file, user_counters_file, counters.pack(),
                            Survives::power_cut);
}

}  // namespace weft::pm
