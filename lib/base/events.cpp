#include "base/events.hpp"

#include <algorithm>

namespace weft {

bool EventFilter::passes(const Event& event) const {
    const auto is_wanted = [&](const EventPort& port) {
        return std::ranges::any_of(ports, [&](const Port& wanted) {
            return wanted.guid == port.guid && wanted.number.value_or(port.number) == port.number;
        });
    };
    return (!kind || event.kind == *kind) && from <= event.time && event.time <= to &&
           (ports.empty() || std::ranges::any_of(event.ports, is_wanted));
}

void Events::record(Event event) {
    std::vector<LogField> fields{{"EVENT", event.kind}};
    for (const EventPort& port : event.ports)
        fields.insert(
            fields.end(),
            {{"GUID", to_string(port.guid)}, {"LID", fmt::format("{}", port.lid)}, {"PORT", port.name}});
    log_.at(event.level, event.message, fields);
    record_quietly(std::move(event));
}

void Events::record_all(std::vector<Event> events) {
    constexpr std::size_t most_logged = 8;
    for (std::size_t count = 0; Event & event : events)
        ++count <= most_logged ? record(std::move(event)) : record_quietly(std::move(event));
    if (events.size() > most_logged)
        log_.info("{} more events are in weftctl events", events.size() - most_logged);
}

void Events::restore(std::vector<Event> earlier) {
    for (std::uint64_t last = earlier.empty() ? 0 : earlier.back().sequence; Event & event : latest_)
        event.sequence = ++last;
    latest_.insert(latest_.begin(), std::make_move_iterator(earlier.begin()),
                   std::make_move_iterator(earlier.end()));
}

void Events::note_saved(std::uint64_t sequence) {
    saved_ = sequence;
    drop_oldest();
}

std::vector<Event> Events::unsaved(std::size_t most) const {
    const auto first = std::ranges::upper_bound(latest_, saved_, {}, &Event::sequence);
    return {first, std::ranges::next(first, static_cast<std::ptrdiff_t>(most), latest_.end())};
}

void Events::drop_oldest() {
    while (latest_.size() > most_unsaved ||
           (latest_.size() > most_kept && latest_.front().sequence <= saved_))
        latest_.pop_front();
}

void Events::record_quietly(Event event) {
    event.sequence = latest_.empty() ? 1 : latest_.back().sequence + 1;
    event.time = loop_.wall_now();
    latest_.push_back(std::move(event));
    drop_oldest();
    listener_();
}

}  // namespace weft
