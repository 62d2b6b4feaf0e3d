#include "base/events.hpp"

namespace weft {

void Events::record(Event event) {
    std::vector<LogField> fields{{"EVENT", event.kind}};
    for (const EventPort& port : event.ports)
        fields.insert(
            fields.end(),
            {{"GUID", to_string(port.guid)}, {"LID", fmt::format("{}", port.lid)}, {"PORT", port.name}});
    log_.at(event.level, event.message, fields);
    record_quietly(std::move(event));
}

void Events::record_quietly(Event event) {
    event.sequence = latest_.empty() ? 1 : latest_.back().sequence + 1;
    event.time = loop_.wall_now();
    latest_.push_back(std::move(event));
    if (latest_.size() > most_kept) latest_.pop_front();
}

}  // namespace weft
