// The totals and the user counters, with the files in which they outlast the daemon. It blocks, so it is for
// one worker.
//
// An image is handed out only after its totals and their baselines are saved together. So whenever the daemon
// dies, it resumes from totals no lower than any that it showed, and adds only what lies beyond their
// baselines.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/problem.hpp"
#include "pm/accumulator.hpp"
#include "pm/user_counters.hpp"

namespace weft::pm {

// Finds the last image that an earlier run has stored. It may block.
using LastStoredImage = std::function<history::ImageId()>;

class CounterStore {
public:
    // With an empty path nothing is kept. The files are read with the first sweep.
    explicit CounterStore(std::filesystem::path folder, LastStoredImage last_stored = {})
        : folder_(std::move(folder)), last_stored_(std::move(last_stored)) {}

    struct Recorded {
        history::ImagePtr image;
        std::vector<Problem> problems;
    };

    Recorded record(const Sweep& sweep);
    Result<history::ImagePtr> user_counters(const std::optional<std::string>& virtual_fabric);
    Result<std::size_t> clear_user_counters(const history::Clearing& clearing);

private:
    void load(TimePoint now);
    template <class Content>
    std::optional<Content> read(std::string_view name, std::string_view kind);
    Result<> save_totals(const Sweep& sweep);
    Result<> save(const UserCounters& counters) const;

    std::filesystem::path folder_;
    LastStoredImage last_stored_;
    Accumulator accumulator_;
    UserCounters user_counters_;
    // Kept, so that asking for one port after another does not hold up the next image.
    history::ImagePtr last_view_;
    std::optional<std::string> last_viewed_fabric_;
    bool has_unsaved_origins_ = false;
    TimePoint next_sync_;
    std::vector<std::string> damage_;
    TimePoint loaded_at_;
};

}  // namespace weft::pm
