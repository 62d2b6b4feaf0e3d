#include "archive/event_store.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.hpp"
#include "base/waiting.hpp"
#include "store/salvage.hpp"
#include "store/schema.hpp"

namespace weft::archive {
namespace {

namespace fs = std::filesystem;

// Events come in crowds, and the sweep that causes them is more urgent.
constexpr Duration time_to_gather = 200ms;
constexpr Duration pause_after_failure = 5s;

constexpr auto event_migrations = std::to_array<std::string_view>({
    R"(CREATE TABLE events (
           sequence INTEGER PRIMARY KEY,
           unix_nanoseconds INTEGER NOT NULL,
           kind TEXT NOT NULL,
           level INTEGER NOT NULL,
           message TEXT NOT NULL,
           ports TEXT NOT NULL
       ))",
});

constexpr store::Schema event_schema{.application_id = 0x57'66'74'45,  // "WftE"
                                     .migrations = event_migrations};

// A line for each, with tabs between its fields.
std::string text_of(const std::vector<EventPort>& ports) {
    std::string text;
    for (const EventPort& port : ports)
        text += fmt::format("{}\t{}\t{}\t{}\n", port.guid, port.lid, port.number, printable(port.name));
    return text;
}

Event event_in(const store::Statement& row) {
    const auto highest = static_cast<std::int64_t>(LogLevel::error);
    Event event{
        .kind = printable(row.text(2).value_or("")),
        .level = static_cast<LogLevel>(std::clamp<std::int64_t>(row.integer(3).value_or(0), 0, highest)),
        .message = printable(row.text(4).value_or("")),
        .sequence = static_cast<std::uint64_t>(row.integer(0).value_or(0)),
        .time = WallTime{Duration{row.integer(1).value_or(0)}}};
    for (const std::string_view line : split(row.text(5).value_or(""), '\n')) {
        const std::vector<std::string_view> fields = split(line, '\t');
        if (fields.size() != 4) continue;
        const auto number = [&](std::size_t field) { return parse_unsigned(fields[field]).value_or(0); };
        event.ports.push_back({printable(fields[3]), Guid{number(0)}, Lid{number(1)}, PortNumber{number(2)}});
    }
    return event;
}

std::int64_t as_column(std::uint64_t sequence) {
    return static_cast<std::int64_t>(std::min<std::uint64_t>(sequence, INT64_MAX));
}

// On failure, `found` has those that were read until then.
Result<> select(store::Database& database, const EventFilter& filter, std::vector<Event>& found) {
    // This only spares the parsing of most rows. The filter decides.
    std::string mentions_a_port = filter.ports.empty() ? "1" : "0";
    for (const EventFilter::Port& port : filter.ports)
        mentions_a_port += fmt::format(" OR instr(ports, '{}')", port.guid);
    store::Statement rows = WEFT_TRY(database.prepare(
        fmt::format("SELECT * FROM events WHERE sequence > ? AND sequence < ? AND unix_nanoseconds BETWEEN ? "
                    "AND ? AND ? IN ('', kind) AND ({}) ORDER BY sequence {}",
                    mentions_a_port, filter.takes_newest ? "DESC" : "ASC")));
    const std::string kind = filter.kind.value_or("");
    WEFT_TRY(rows.bind({as_column(filter.after), as_column(filter.before),
                        filter.from.time_since_epoch().count(), filter.to.time_since_epoch().count(), kind}));
    for (const std::size_t before = found.size();
         found.size() - before < filter.limit && WEFT_TRY(rows.next_row());) {
        if (Event event = event_in(rows); filter.passes(event)) found.push_back(std::move(event));
    }
    return {};
}

}  // namespace

class EventStore::File {
public:
    explicit File(const fs::path& folder)
        : path_(folder / "events.db"), aside_(folder / "events.db.damaged") {}

    // A damaged file is set aside, and what is sound in it goes into a new one.
    template <class Step>
    Result<> attempt(const Step& step) {
        Result<> outcome = open().and_then(step);
        if (outcome || !store::is_damage(outcome.error())) return outcome;
        database_.reset();
        WEFT_TRY(store::move_database(path_, aside_));
        WEFT_TRY(open());
        WEFT_TRY(insert(sound_events_aside()));
        return step();
    }

    Result<std::vector<Event>> find(const EventFilter& filter) {
        std::vector<Event> found;
        std::error_code ignored;
        if (!database_ && !fs::exists(path_, ignored)) return found;
        WEFT_TRY(attempt([&] {
            found.clear();
            return select(*database_, filter, found);
        }));
        std::ranges::sort(found, {}, &Event::sequence);
        return found;
    }

    Result<> add(const std::vector<Event>& events) {
        return attempt([&] { return insert(events); });
    }

    std::vector<Problem> problems(const Result<>& last_step) const {
        constexpr auto warning = Problem::Severity::warning;
        std::vector<Problem> found;
        if (!last_step)
            found.push_back(
                {"events_not_saved", "events are not being saved: " + last_step.error().message, warning});
        if (std::error_code ignored; fs::exists(aside_, ignored)) {
            found.push_back({"events_damaged",
                             fmt::format("stored events were damaged, and some may be missing; remove {}",
                                         aside_.native()),
                             warning});
        }
        return found;
    }

private:
    Result<> open() {
        if (database_) return {};
        if (std::exchange(was_emptied_, false)) return store::damaged(path_.native());
        store::Database database = WEFT_TRY(store::open_with_schema(path_, event_schema));
        WEFT_TRY(database.execute("PRAGMA synchronous = NORMAL; PRAGMA cache_size = -256"));
        database_ = std::move(database);
        return {};
    }

    std::vector<Event> sound_events_aside() const {
        std::vector<Event> found;
        Result<store::Database> damaged = store::Database::open_to_read(aside_);
        if (!damaged || !damaged->execute("PRAGMA writable_schema = ON")) return found;
        const auto read_from = [&](std::int64_t first, std::size_t limit, std::vector<Event>& events) {
            return select(*damaged,
                          {.after = static_cast<std::uint64_t>(first) - 1,
                           .limit = limit,
                           .takes_newest = false},
                          events)
                .has_value();
        };
        const auto can_read = [&](std::int64_t first) {
            std::vector<Event> one;
            return read_from(first, 1, one);
        };
        constexpr std::int64_t highest = 1LL << 40;
        for (std::optional<std::int64_t> next = 1;
             next && found.size() < most_stored && !read_from(*next, most_stored, found);) {
            const std::int64_t last = found.empty() ? 0 : as_column(found.back().sequence);
            next = store::first_readable_row(std::clamp(last + 1, *next, std::max(*next, highest)), highest,
                                             can_read);
        }
        return found;
    }

    Result<> insert(const std::vector<Event>& events) {
        if (events.empty()) return {};
        store::Transaction transaction = WEFT_TRY(store::Transaction::begin(*database_));
        store::Statement add = WEFT_TRY(database_->prepare("REPLACE INTO events VALUES (?, ?, ?, ?, ?, ?)"));
        for (const Event& event : events) {
            WEFT_TRY(add.run({as_column(event.sequence), event.time.time_since_epoch().count(), event.kind,
                              static_cast<std::int64_t>(event.level), event.message, text_of(event.ports)}));
        }
        WEFT_TRY(WEFT_TRY(database_->prepare("DELETE FROM events WHERE sequence <= ?"))
                     .run({as_column(events.back().sequence) - most_stored}));
        return transaction.commit();
    }

    fs::path path_;
    fs::path aside_;
    bool was_emptied_ = store::was_emptied(path_);
    std::optional<store::Database> database_;
};

EventStore::EventStore(EventLoop& loop, Events& events, const fs::path& folder)
    : loop_(loop),
      events_(events),
      file_(std::make_unique<File>(folder)),
      worker_(loop.make_worker("events")) {
    events.note_saved(0);
    take(file_->find({.limit = Events::most_kept}));
    events.listen([this] { save_after(time_to_gather); });
}

// NOLINTNEXTLINE(bugprone-exception-escape): only a bug or a lack of memory throws, as on the worker
EventStore::~EventStore() {
    events_.listen([] {});
    worker_.reset();
    if (!is_loaded_) take(file_->find({.limit = Events::most_kept}));
    if (const std::vector<Event> left = events_.unsaved(Events::most_unsaved); is_loaded_ && !left.empty())
        std::ignore = file_->add(left);
}

void EventStore::take(Result<std::vector<Event>> stored) {
    problems_ = file_->problems(stored.map([](const auto& /*events*/) {}));
    if (stored) {
        is_loaded_ = true;
        const std::uint64_t last = stored->empty() ? 0 : stored->back().sequence;
        events_.restore(*std::move(stored));
        events_.note_saved(last);
    }
    save_after(is_loaded_ ? time_to_gather : pause_after_failure);
}

void EventStore::save_after(Duration pause) {
    if (!is_busy_ && !next_save_.is_pending())
        next_save_ = loop_.after(pause, [this] { is_loaded_ ? save() : load(); });
}

// Nothing is written until the last stored number is known.
void EventStore::load() {
    const auto stored = std::make_shared<Result<std::vector<Event>>>();
    is_busy_ = true;
    worker_->submit([&file = *file_, stored] { *stored = file.find({.limit = Events::most_kept}); },
                    [this, stored] {
                        is_busy_ = false;
                        take(std::move(*stored));
                    });
}

void EventStore::save() {
    struct Batch {
        std::vector<Event> events;
        bool is_saved = false;
        std::vector<Problem> problems;
    };
    const auto batch = std::make_shared<Batch>(Batch{events_.unsaved(Events::most_kept)});
    is_busy_ = true;
    const auto job = [&file = *file_, batch] {
        const Result<> outcome = batch->events.empty() ? Result<>{} : file.add(batch->events);
        batch->is_saved = outcome.has_value();
        batch->problems = file.problems(outcome);
    };
    worker_->submit(job, [this, batch] {
        is_busy_ = false;
        problems_ = std::move(batch->problems);
        if (batch->is_saved && !batch->events.empty()) events_.note_saved(batch->events.back().sequence);
        if (batch->is_saved && !events_.unsaved(1).empty()) save_after(time_to_gather);
        if (!problems_.empty()) save_after(pause_after_failure);
    });
}

// The search may meet damage, which the next save then reports.
Task<Result<std::vector<Event>>> EventStore::find(EventFilter filter) {
    save_after(time_to_gather);
    return compute_on(*worker_, [&file = *file_, filter = std::move(filter)] { return file.find(filter); });
}

}  // namespace weft::archive
