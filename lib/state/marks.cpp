#include "state/marks.hpp"

namespace weft::state {
namespace {

constexpr std::string_view awaits_mark = "awaits-";  // and a port GUID

std::set<Guid> awaited_in(const store::StateFolder& folder) {
    std::set<Guid> awaited;
    for (const std::string& name : folder.file_names()) {
        if (name.starts_with(awaits_mark))
            awaited.insert(parse_guid(name.substr(awaits_mark.size())).value_or(Guid{}));
    }
    return awaited;
}

}  // namespace

RecoveryFlags load_marks(const store::StateFolder& folder) {
    RecoveryFlags marks{awaited_in(folder), folder.has_mark(store::on_hold_mark),
                        folder.has_mark(store::claim_mark)};
    if (folder.has_mark(store::policy_behind)) marks.awaited.insert(lost_entries);
    return marks;
}

// In the order that leaves more doubt after a crash, not less.
void save_marks(const store::StateFolder& folder, const RecoveryFlags& marks) {
    const auto name_of = [](Guid manager) { return fmt::format("{}{}", awaits_mark, manager); };
    for (const Guid manager : marks.awaited) folder.set_mark(name_of(manager), true);
    folder.set_mark(store::on_hold_mark, marks.is_on_hold);
    for (const Guid manager : awaited_in(folder))
        folder.set_mark(name_of(manager), marks.awaited.contains(manager));
    folder.set_mark(store::claim_mark, marks.has_claim);
}

void MarkKeeper::set(RecoveryFlags marks) {
    if (marks == marks_) return;
    marks_ = std::move(marks);
    save();
    listener_();
}

void MarkKeeper::await(Guid manager) {
    RecoveryFlags marks = marks_;
    marks.awaited.insert(manager);
    set(std::move(marks));
}

void MarkKeeper::stop_awaiting(Guid manager) {
    RecoveryFlags marks = marks_;
    marks.awaited.erase(manager);
    set(std::move(marks));
}

void MarkKeeper::save() {
    ++saves_under_way_;
    disk_.submit([&folder = folder_, marks = marks_] { save_marks(folder, marks); },
                 [this] { --saves_under_way_; });
}

Task<> MarkKeeper::flush() {
    if (saves_under_way_ > 0) co_await run_on(disk_, [] {});
}

}  // namespace weft::state
