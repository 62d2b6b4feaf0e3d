#include "pm/threshold_watch.hpp"

#include <algorithm>
#include <span>

#include "base/text.hpp"
#include "fabric/names.hpp"

namespace weft::pm {

// One category of one image.
class ThresholdChecker::Review {
public:
    Review(const history::Image& image, history::Measure category, const history::Weights& weights,
           double threshold, std::vector<Event>& events)
        : fabric_(*image.fabric),
          category_(category),
          scorer_(image, weights),
          threshold_(threshold),
          events_(events) {}

    // A link that goes down has an event of its own, and starts afresh when it is back.
    void end_troubles(Breaches& troubles) {
        std::size_t named = 0;
        std::size_t unnamed = 0;
        for (auto entry = troubles.begin(); entry != troubles.end();) {
            const std::optional<fabric::PortIndex> port = fabric_.find_port(entry->first);
            const bool is_gone = !port || !fabric_[*port].is_up();
            const bool has_recovered = !is_gone && count_calm(*port, entry->second);
            if (has_recovered && entry->second.was_named && named < most_named) {
                ++named;
                add(recovery(), *port, fmt::format("is back under its threshold of {:.0f}", threshold_));
            } else if (has_recovered) {
                ++unnamed;
            }
            entry = is_gone || has_recovered ? troubles.erase(entry) : std::next(entry);
        }
        add_count(recovery(), unnamed, "is back under");
    }

    void begin_troubles(Breaches& troubles) {
        std::vector<std::pair<double, fabric::PortIndex>> crossed;
        for (const fabric::PortIndex port : fabric_.ports().indices()) {
            const double value = score(port).value_or(0);
            if (value >= threshold_ && troubles.try_emplace(fabric_.id_of(port)).second) {
                crossed.emplace_back(value, port);
            }
        }
        std::ranges::stable_sort(crossed, std::greater{}, [](const auto& entry) { return entry.first; });
        const std::size_t named = std::min(crossed.size(), most_named);
        for (const auto& [value, port] : std::span{crossed}.first(named)) {
            troubles[fabric_.id_of(port)].was_named = true;
            add(crossing(), port, fmt::format("scores {:.0f}; its threshold is {:.0f}", value, threshold_));
        }
        add_count(crossing(), crossed.size() - named, "has reached");
    }

private:
    static Event crossing() { return {.kind = "over_threshold", .level = LogLevel::warning}; }
    static Event recovery() { return {.kind = "under_threshold"}; }

    std::optional<double> score(fabric::PortIndex port) const { return scorer_(port, category_); }

    // Whether the port has been calm for long enough. One that could not be read proves nothing either way.
    bool count_calm(fabric::PortIndex port, Breach& trouble) const {
        if (const std::optional<double> value = score(port)) {
            trouble.calm_images = *value < threshold_ ? trouble.calm_images + 1 : 0;
        }
        return trouble.calm_images >= calm_images_to_recover;
    }

    void add(Event event, fabric::PortIndex port, std::string_view what) {
        event.ports.push_back(event_port(fabric_, port));
        std::string place = event.ports.back().name;
        if (const std::optional<fabric::PortIndex> peer = fabric_[port].peer) {
            event.ports.push_back(event_port(fabric_, *peer));
            place += " - " + event.ports.back().name;
        }
        event.message = fmt::format("{} of {} {}", to_string(category_), place, what);
        events_.push_back(std::move(event));
    }

    void add_count(Event event, std::size_t ports, std::string_view what) {
        if (ports == 0) return;
        event.message = fmt::format("{} of {} {} its threshold of {:.0f}", to_string(category_),
                                    counted(ports, "more port"), what, threshold_);
        events_.push_back(std::move(event));
    }

    const fabric::Fabric& fabric_;
    history::Measure category_;
    history::Scorer scorer_;
    double threshold_;
    std::vector<Event>& events_;
};

std::vector<Event> ThresholdChecker::review(const history::Image& image, const history::Criteria& criteria) {
    std::vector<Event> events;
    for (const history::Measure category : history::error_categories) {
        const std::optional<double> threshold = threshold_of(category, criteria.thresholds);
        if (!threshold) {
            troubles_.erase(category);
            continue;
        }
        Review one{image, category, criteria.weights, *threshold, events};
        one.end_troubles(troubles_[category]);
        one.begin_troubles(troubles_[category]);
    }
    return events;
}

void ThresholdWatch::review(history::ImagePtr image, history::CriteriaPtr criteria) {
    if (std::exchange(is_busy_, true)) return;
    const auto found = std::make_shared<std::vector<Event>>();
    const auto check = [this, found, image = std::move(image), criteria = std::move(criteria)] {
        *found = checker_.review(*image, *criteria);
    };
    worker_->submit(check, [this, found] {
        is_busy_ = false;
        for (Event& event : *found) events_.record(std::move(event));
    });
}

}  // namespace weft::pm
