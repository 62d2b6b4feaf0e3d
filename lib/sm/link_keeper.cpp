#include "sm/link_keeper.hpp"

#include <algorithm>

#include "base/waiting.hpp"
#include "sm/hold_edits.hpp"

namespace weft::sm {

using fabric::HoldKind;
using fabric::LinkHold;
using fabric::LinkHolds;

Result<> LinkKeeper::load() {
    asked_for_ = WEFT_TRY(store_.load_link_holds());
    return {};
}

LinkHolds LinkKeeper::all() const {
    LinkHolds holds = asked_for_;
    std::ranges::move(flaps_.holds(), std::back_inserter(holds));
    return holds;
}

Task<Result<>> LinkKeeper::save(LinkHolds holds) {
    return compute_on(disk_,
                      [&store = store_, holds = std::move(holds)] { return store.save_link_holds(holds); });
}

Task<Result<>> LinkKeeper::replace(LinkHolds holds) {
    is_replacing_ = true;
    Result<> saved = co_await save(holds);
    is_replacing_ = false;
    if (saved) asked_for_ = std::move(holds);
    if (saved) is_stored_ = true;
    co_return saved;
}

void LinkKeeper::adopt(LinkHolds holds) {
    asked_for_ = std::move(holds);
    is_stored_ = false;
}

Task<> LinkKeeper::note_new_cables(const fabric::Fabric& fabric) {
    LinkHolds grown = with_new_far_ends(asked_for_, fabric);
    if (is_replacing_ || grown == asked_for_) co_return;
    // A command that comes meanwhile builds on these. No port is disabled for a hold that is not on disk.
    LinkHolds before = std::exchange(asked_for_, grown);
    const Result<> saved = co_await save(grown);
    if (!saved && asked_for_ == grown) asked_for_ = std::move(before);
}

void LinkKeeper::retire(const LinkHolds& finished) {
    // The new holds were made from these, and a pass follows them that comes here again.
    if (is_replacing_) return;
    const auto is_finished = [&](const LinkHold& hold) { return std::ranges::count(finished, hold) > 0; };
    if (std::erase_if(asked_for_, is_finished) == 0) return;
    // What stays on disk by a failure is found to be finished again after a restart.
    is_stored_ = false;
    saving_.spawn(save_what_is_left());
}

Task<> LinkKeeper::save_what_is_left() {
    if (is_stored_ || is_replacing_) co_return;
    const LinkHolds holds = asked_for_;
    const Result<> saved = co_await save(holds);
    if (saved && holds == asked_for_) is_stored_ = true;
}

LinkHolds with_use_marked(LinkHolds holds, const fabric::Fabric& fabric, const Avoidance& avoidance) {
    for (LinkHold& hold : holds) {
        const auto is_held = [&](fabric::PortIndex cable) { return hold.covers_cable(fabric, cable); };
        hold.in_use = hold.kind != HoldKind::enabling && std::ranges::any_of(avoidance.needed, is_held);
    }
    return holds;
}

std::vector<Problem> hold_problems(const LinkHolds& holds) {
    std::vector<std::string> asked_for;
    std::vector<std::string> flapping;
    std::vector<std::string> in_use;
    for (const LinkHold& hold : holds) {
        const std::string with_kind = fmt::format("{} ({})", hold.label(), to_string(hold.kind));
        if (hold.kind == HoldKind::flapping) {
            flapping.push_back(hold.label());
        } else {
            (hold.kind == HoldKind::damped ? flapping : asked_for).push_back(with_kind);
        }
        if (hold.in_use) in_use.push_back(with_kind);
    }
    constexpr auto warning = Problem::Severity::warning;
    std::vector<Problem> problems;
    report(problems, {"links_held", "links or switches are held out of use", warning}, asked_for);
    report(problems, {"link_flapping", "links keep going down and up", warning}, flapping);
    report(problems, {"held_link_in_use", "held links are in use, since no other way is left", warning},
           in_use);
    return problems;
}

}  // namespace weft::sm
