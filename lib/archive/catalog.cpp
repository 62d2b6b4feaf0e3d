#include "archive/catalog.hpp"

namespace weft::archive {

std::string_view to_string(Tier tier) {
    switch (tier) {
        case Tier::sweep: return "sweep";
        case Tier::fine: return "fine";
        case Tier::coarse: return "coarse";
        case Tier::summary: return "summary";
    }
    return "unknown";
}

Retention retention_of(Tier tier, const config::HistorySettings& settings) {
    // Summaries add little to the size, and make a range of days as quick as one of hours.
    constexpr int coarse_images_per_summary = 12;
    // The catalog is in memory, and a query is planned on the loop.
    static constexpr std::int64_t most_images = 50'000;
    const auto bounded = [](Duration interval, Duration keep) {
        return Retention{interval, std::min(keep, interval * most_images)};
    };
    if (tier == Tier::fine) return bounded(settings.fine_interval, settings.fine_keep);
    const Retention coarse = bounded(settings.coarse_interval, settings.coarse_keep);
    return {coarse.interval * (tier == Tier::summary ? coarse_images_per_summary : 1), coarse.keep};
}

Entry entry_of(history::ImagePtr image, Tier tier) {
    Entry entry{.tier = tier, .sweeps = image->sweeps(), .start = image->start, .end = image->end};
    entry.image = std::move(image);
    return entry;
}

}  // namespace weft::archive
