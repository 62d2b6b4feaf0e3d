#include "health/cable_watch.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.hpp"
#include "base/units.hpp"
#include "fabric/names.hpp"
#include "links/drain_guard.hpp"

namespace weft::health {
namespace {

using fabric::Fabric;
using fabric::PortId;
using fabric::PortIndex;

constexpr int severity_of_a_low_rate = 10;
constexpr Duration time_between_saves_of_clean_time = 10min;

// The loss is the other end's, or was meant.
bool is_telling(wire::LinkDownInfo::Reason reason) {
    using enum wire::LinkDownInfo::Reason;
    return std::ranges::none_of(std::array{none, command, peer_down},
                                [&](auto plain) { return to_string(plain) == to_string(reason); });
}

bool has_other_cable(const Fabric& fabric, CableEnds cable) {
    return !cable.find_in(fabric) && std::ranges::any_of(std::array{cable.one, cable.other}, [&](PortId end) {
        const std::optional<PortIndex> port = fabric.find_port(end);
        return port && fabric[*port].peer;
    });
}

class ProblemDraft {
public:
    ProblemDraft(std::string code, std::string_view of_one, std::string_view of_several,
                 Problem::Severity severity)
        : problem_{std::move(code), {}, severity}, of_one_(of_one), of_several_(of_several) {}

    void add(Problem::Subject subject, std::string_view detail = {}) {
        cases_.push_back(subject.name + (subject.peer.empty() ? "" : " - " + subject.peer) +
                         (detail.empty() ? "" : fmt::format(" ({})", detail)));
        problem_.subjects.push_back(std::move(subject));
    }

    void report_to(std::vector<Problem>& problems) {
        problem_.message = counted(cases_.size(), of_one_, of_several_);
        report(problems, std::move(problem_), cases_);
    }

private:
    Problem problem_;
    std::string_view of_one_;
    std::string_view of_several_;
    std::vector<std::string> cases_;
};

}  // namespace

CableWatch::CableWatch(EventLoop& loop, mad::Dispatcher& dispatcher, Events& events,
                       state::AssignmentKeeper& keeper, Callback on_change)
    : loop_(loop),
      events_(events),
      document_(loop, keeper, "cables"),
      on_change_(std::move(on_change)),
      reader_(loop, dispatcher, [this](const PhyReader::News& news) { take_news(news); }) {}

void CableWatch::configure(const config::LinkSettings& settings) {
    settings_ = settings;
    judge_.set_limit(settings.error_rate);
    reader_.ask_for_vendor_attributes(settings.read_modules);
}

void CableWatch::catch_up() {
    const std::shared_ptr<const std::string> news = document_.take_news();
    if (!news) return;
    records_ = decode_cable_records(*news);
    is_unsaved_ = false;
    publish();
}

void CableWatch::follow(std::shared_ptr<const Fabric> fabric) {
    fabric_ = std::move(fabric);
    catch_up();
    if (!fabric_) reader_.stop();
}

void CableWatch::record(std::string kind, LogLevel level, CableRecord& cable, std::string_view text) {
    const fabric::LinkHold hold = cable.as_hold();
    Event event{std::move(kind), level, fmt::format("{} {}", hold.label(), text),
                links::event_ports(*fabric_, hold)};
    cable.note(loop_.wall_now(), event.message);
    is_unsaved_ = true;
    unpublished_.push_back(std::move(event));
}

void CableWatch::mark_bad(CableEnds cable, CableFault fault, bool is_for_its_rate) {
    const std::optional<PortIndex> port = cable.find_in(*fabric_);
    if (!port) return;
    CableRecord& found = records_.placed[cable];
    found.place(*fabric_, *port);
    if (found.verdict && (is_for_its_rate || !found.verdict->is_for_its_rate)) {
        if (is_for_its_rate || fault.severity <= found.verdict->fault.severity) return;
        found.verdict->fault = std::move(fault);
        is_unsaved_ = true;
        return;
    }
    if (!is_for_its_rate) ++found.offences;
    found.verdict = {std::move(fault), loop_.wall_now(), is_for_its_rate};
    if (found.serials.empty()) found.serials = serials_of(cable).value_or(found.serials);
    lacks_siblings_ = true;
    record("cable_bad", LogLevel::warning, found, "is bad: " + found.verdict->fault.evidence);
}

void CableWatch::mark_clean(CableRecord& cable, std::string_view reason) {
    judge_.forget(cable.ends());
    cable.verdict.reset();
    if (slow_.contains(cable.ends())) {
        mark_bad(cable.ends(), {degraded_.at(cable.ends()), severity_of_a_low_rate}, true);
        return;
    }
    record("cable_recovered", LogLevel::info, cable, fmt::format("no longer counts as bad: {}", reason));
}

// Only the time in which it was seen to be up counts.
void CableWatch::count_clean_time(const history::Image& image, const std::set<CableEnds>& unclean) {
    for (auto& [ends, cable] : records_.placed) {
        if (!cable.verdict || cable.verdict->is_for_its_rate) continue;
        const std::optional<PortIndex> port = ends.find_in(*image.fabric);
        Duration& clean_for = cable.verdict->clean_for;
        const Duration before = clean_for;
        if (unclean.contains(ends)) {
            clean_for = {};
        } else if (port && has_steady_readings(image, *port)) {
            clean_for += std::min(image.end - image.start, 2 * image.interval);
        }
        is_unsaved_ = is_unsaved_ || clean_for < before ||
                      (clean_for != before && loop_.now() - saved_at_ >= time_between_saves_of_clean_time);
        if (const Duration period = cable.clean_period(settings_.clean_period); clean_for >= period)
            mark_clean(cable, "it has been clean for " + format_duration(period));
    }
}

void CableWatch::review(const history::ImagePtr& image) {
    if (!fabric_) return;
    catch_up();
    CableJudge::Review review = judge_.review(*image);
    reader_.follow(image);
    for (auto& [cable, fault] : review.faults) mark_bad(cable, std::move(fault), false);
    count_clean_time(*image, review.unclean);
    publish();
}

void CableWatch::review_cabling(const Fabric& expected, const CablingFaults& faults) {
    if (!fabric_) return;
    degraded_.clear();
    slow_.clear();
    for (const CablingFault& fault : faults) {
        if (fault.cause != CablingFault::Cause::link_degraded) continue;
        degraded_[fault.plugged->ends] = "it runs at " + fault.detail;
        if (fault.slows_routes) slow_.insert(fault.plugged->ends);
    }
    for (const CableEnds ends : slow_) mark_bad(ends, {degraded_.at(ends), severity_of_a_low_rate}, true);
    for (auto next = records_.placed.begin(); next != records_.placed.end();) {
        auto& [ends, cable] = *next++;
        if (!ends.find_in(*fabric_)) {
            if (!ends.find_in(expected)) retire(ends);
        } else if (cable.verdict && cable.verdict->is_for_its_rate && !slow_.contains(ends)) {
            mark_clean(cable, "it has the rate that is expected");
        }
    }
    publish();
}

// Its record is kept for as long as it may be recognised elsewhere.
void CableWatch::retire(CableEnds ends) {
    judge_.forget(ends);
    CableRecord cable = std::move(records_.placed.extract(ends).mapped());
    if (!cable.serials.empty()) records_.removed.push_back(std::move(cable));
    is_unsaved_ = true;
}

std::vector<std::string> CableWatch::clear_verdicts(const fabric::LinkHold& enabled) {
    std::vector<std::string> notes;
    for (auto& [ends, cable] : records_.placed) {
        if (!fabric_ || !cable.verdict || !(enabled.covers(ends.one) || enabled.covers(ends.other))) continue;
        if (!cable.verdict->is_for_its_rate || !slow_.contains(ends))
            mark_clean(cable, enabled.requested_by + " enabled it");
        if (cable.verdict) {
            notes.push_back(
                fmt::format("{} still counts as bad, since {}; weftctl accept fabric {} accepts that.",
                            cable.as_hold().label(), cable.verdict->fault.evidence, cable.one.name));
        }
    }
    // Its ports count that they were disabled, and are read again only once they are up.
    judge_.excuse_losses(enabled.port.id);
    publish(StoredDocument::Author::person);
    return notes;
}

void CableWatch::take_news(const PhyReader::News& news) {
    if (!fabric_) return;
    for (const auto& [end, blocks] : news.uncorrectable_blocks) {
        const std::optional<PortIndex> port = fabric_->find_port(end);
        if (port && (*fabric_)[*port].peer)
            judge_.add_uncorrectable_blocks(CableEnds::of(*fabric_, *port), end, blocks);
    }
    for (const PortId end : news.trunk_losses) {
        const PortPhy* phy = reader_.readings().find(end);
        const std::optional<PortIndex> port = fabric_->find_port(end);
        if (!port || phy == nullptr || !phy->last_down || !is_telling(phy->last_down->local_reason)) continue;
        events_.record_quietly(
            {.kind = "link_down_reason",
             .message = fmt::format("{} says why its link went down: {}", port_label(*fabric_, *port),
                                    to_string(phy->last_down->local_reason)),
             .ports = {event_port(*fabric_, *port)}});
    }
    if (news.modules.empty()) return;
    alarms_.insert(news.modules.begin(), news.modules.end());
    std::erase_if(alarms_, [this](PortId end) { return alarm_at(end).empty(); });
    notice_replacements();
    follow_serials();
    publish();
}

std::string_view CableWatch::alarm_at(PortId end) const {
    const PortPhy* phy = reader_.readings().find(end);
    const std::optional<PortIndex> port = fabric_->find_port(end);
    return port && phy != nullptr && phy->module ? alarm_of(*phy->module, (*fabric_)[*port].rate) : "";
}

// A host's owner could make its card say any. Nothing while a switch's end is unread.
std::optional<std::set<std::string>> CableWatch::serials_of(CableEnds cable) const {
    std::set<std::string> serials;
    for (const PortId end : {cable.one, cable.other}) {
        const std::optional<PortIndex> port = fabric_->find_port(end);
        const DevicePhy* device = reader_.readings().find(end.node);
        if (!port || !fabric_->node_of(*port).is_switch()) continue;
        if (device != nullptr && device->general && !device->general->has_register_gets) continue;
        const PortPhy* phy = reader_.readings().find(end);
        if (phy == nullptr || !phy->module) return std::nullopt;
        if (!phy->serial().empty()) serials.insert(phy->serial());
    }
    return serials;
}

void CableWatch::notice_replacements() {
    for (auto next = records_.placed.begin(); next != records_.placed.end();) {
        CableRecord& cable = (next++)->second;
        const CableEnds ends = cable.ends();
        const auto now = ends.find_in(*fabric_) ? serials_of(ends) : std::nullopt;
        if (now && cable.serials.empty() && !now->empty()) {
            cable.serials = *now;
            is_unsaved_ = true;
        }
        const bool is_replaced = now && !now->empty() && !std::ranges::includes(*now, cable.serials);
        if (!is_replaced && !has_other_cable(*fabric_, ends)) continue;

        if (is_replaced) {
            std::erase_if(cable.serials, [&](const std::string& serial) { return now->contains(serial); });
            record("cable_replaced", LogLevel::info, cable,
                   fmt::format("no longer has {}, and starts afresh", fmt::join(cable.serials, " and ")));
        }
        retire(ends);
    }
}

CableWatch::LinksBySerial CableWatch::links_of_recorded_serials() const {
    LinksBySerial links;
    for (const auto& [ends, cable] : records_.placed) {
        for (const std::string& serial : cable.serials) links[serial];
    }
    for (const CableRecord& cable : records_.removed) {
        for (const std::string& serial : cable.serials) links[serial];
    }
    if (links.empty()) return links;
    for (const fabric::NodeIndex node : fabric_->switches()) {
        const DevicePhy* device = reader_.readings().find((*fabric_)[node].guid);
        if (device == nullptr) continue;
        for (const auto& [number, phy] : device->ports) {
            const auto wanted = links.find(phy.serial());
            const std::optional<PortIndex> port = fabric_->find_port(node, number);
            if (wanted != links.end() && port && (*fabric_)[*port].peer)
                wanted->second.insert(CableEnds::of(*fabric_, *port));
        }
    }

    return links;
}

// One module may serve several links. Those that it served beside a record's own are not where that has gone.
void CableWatch::note_siblings(CableRecord& cable, const LinksBySerial& links) {
    for (const std::string& serial : cable.serials) {
        for (const CableEnds place : links.at(serial)) {
            if (place != cable.ends()) is_unsaved_ |= cable.siblings.insert(place.one).second;
        }
    }
}

void CableWatch::follow_serials() {
    LinksBySerial links = links_of_recorded_serials();
    std::vector<CableRecord> moved;
    const auto has_moved = [&](CableRecord& cable, bool is_in_place) {
        if (is_in_place) note_siblings(cable, links);
        std::set<CableEnds> places;
        for (const std::string& serial : cable.serials)
            places.insert(links[serial].begin(), links[serial].end());
        std::erase_if(places, [&](CableEnds place) { return cable.siblings.contains(place.one); });
        if (is_in_place || places.size() != 1 || records_.placed.contains(*places.begin())) return false;
        moved.emplace_back(cable).place(*fabric_, *places.begin()->find_in(*fabric_));
        return true;
    };
    std::erase_if(records_.removed, [&](CableRecord& cable) { return has_moved(cable, false); });
    for (auto next = records_.placed.begin(); next != records_.placed.end();)
        next = has_moved(next->second, next->first.find_in(*fabric_).has_value())
                   ? records_.placed.erase(next)
                   : std::next(next);
    for (const CableRecord& cable : moved) {
        record("cable_recognised", cable.verdict ? LogLevel::warning : LogLevel::info,
               records_.placed[cable.ends()] = cable,
               fmt::format("has {}, which {}", fmt::join(cable.serials, " and "),
                           cable.verdict ? "still counts as bad" : "has been bad before"));
    }
}

void CableWatch::publish(StoredDocument::Author author) {
    // Now, since a bad cable may be down by the time that modules are read again. It walks every port.
    if (std::exchange(lacks_siblings_, false)) {
        const LinksBySerial links = links_of_recorded_serials();
        for (auto& [ends, cable] : records_.placed) {
            if (ends.find_in(*fabric_)) note_siblings(cable, links);
        }
    }
    events_.record_all(std::exchange(unpublished_, {}));
    if (std::exchange(is_unsaved_, false)) {
        records_.trim();
        document_.save(encode(records_), author);
        saved_at_ = loop_.now();
    }
    fabric::LinkHolds bad;
    for (const auto& [ends, cable] : records_.placed) {
        if (cable.verdict) bad.push_back(cable.as_hold());
    }
    if (std::exchange(bad_cables_, bad) != bad) on_change_();
}

std::vector<Problem> CableWatch::problems(const fabric::LinkHolds& holds) const {
    using enum Problem::Severity;
    if (!fabric_) return {};
    ProblemDraft in_use{"bad_cable", "bad cable between switches carries traffic",
                        "bad cables between switches carry traffic", error};
    ProblemDraft of_hosts{"bad_host_cable", "host's cable is bad", "hosts' cables are bad", error};
    ProblemDraft drained{"cable_drained", "bad cable is drained", "bad cables are drained", warning};
    ProblemDraft alarms{"module_alarm", "module is past its limits", "modules are past their limits",
                        warning};
    for (const auto& [ends, cable] : records_.placed) {
        const std::optional<PortIndex> port = cable.verdict ? ends.find_in(*fabric_) : std::nullopt;
        if (!port) continue;
        const auto hold = std::ranges::find_if(holds, [&](const fabric::LinkHold& one) {
            return one.keeps_routes_off() && one.covers_cable(*fabric_, *port);
        });
        const Problem::Subject subject{port_label(*fabric_, *port),
                                       port_label(*fabric_, *(*fabric_)[*port].peer)};
        if (hold != holds.end()) {
            drained.add(subject);
        } else if (!cable.verdict->is_for_its_rate) {
            (cable.other.is_switch ? in_use : of_hosts).add(subject);
        }
    }
    for (const PortId end : alarms_) {
        if (const std::string_view alarm = alarm_at(end); !alarm.empty())
            alarms.add({port_label(*fabric_, *fabric_->find_port(end))}, alarm);
    }
    std::vector<Problem> problems;
    for (ProblemDraft* draft : {&in_use, &of_hosts, &drained, &alarms}) draft->report_to(problems);
    return problems;
}

}  // namespace weft::health
