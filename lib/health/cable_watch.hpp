// Finds cables bad, and clean again, and keeps their records. Whether a bad one is drained is for
// links::DrainGuard to say. For the event loop's thread.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "config/settings.hpp"
#include "health/cable_records.hpp"
#include "health/cabling_faults.hpp"
#include "health/phy_reader.hpp"
#include "health/stored_document.hpp"

namespace weft::health {

// All that is known of the cables at one moment, for any thread.
struct CableFacts {
    std::shared_ptr<const fabric::Fabric> fabric;
    config::LinkSettings settings;
    std::map<CableEnds, ErrorRates> rates;
    CableRecords records;
    PhyReadings readings;
    std::map<CableEnds, std::string> degraded;  // "it runs at 1xNDR, not 4xNDR"
};

class CableWatch {
public:
    // `on_change` is called when bad_cables() has changed.
    CableWatch(EventLoop& loop, mad::Dispatcher& dispatcher, Events& events, state::AssignmentKeeper& keeper,
               Callback on_change);

    void configure(const config::LinkSettings& settings);
    // Takes in the records that an earlier run or another manager has left.
    void catch_up();
    // Null unless this manager is master or observing.
    void follow(std::shared_ptr<const fabric::Fabric> fabric);
    void review(const history::ImagePtr& image);
    void review_cabling(const fabric::Fabric& expected, const CablingFaults& faults);
    // Ends the verdicts that a person's `enabled` covers. Returns a sentence on each that must stand.
    std::vector<std::string> clear_verdicts(const fabric::LinkHold& enabled);

    const fabric::LinkHolds& bad_cables() const { return bad_cables_; }
    std::vector<Problem> problems(const fabric::LinkHolds& holds) const;  // given all holds
    CableFacts facts() const {
        return {fabric_, settings_, judge_.rates(), records_, reader_.readings(), degraded_};
    }

private:
    void mark_bad(CableEnds cable, CableFault fault, bool is_for_its_rate);
    void mark_clean(CableRecord& cable, std::string_view reason);
    void retire(CableEnds ends);
    void count_clean_time(const history::Image& image, const std::set<CableEnds>& unclean);
    void take_news(const PhyReader::News& news);
    std::optional<std::set<std::string>> serials_of(CableEnds cable) const;
    std::string_view alarm_at(fabric::PortId end) const;
    void notice_replacements();
    using LinksBySerial = std::map<std::string, std::set<CableEnds>>;
    LinksBySerial links_of_recorded_serials() const;
    void note_siblings(CableRecord& cable, const LinksBySerial& links);
    void follow_serials();
    void record(std::string kind, LogLevel level, CableRecord& cable, std::string_view text);
    void publish(StoredDocument::Author author = StoredDocument::Author::weft);

    EventLoop& loop_;
    Events& events_;
    StoredDocument document_;
    Callback on_change_;
    config::LinkSettings settings_;
    std::shared_ptr<const fabric::Fabric> fabric_;
    CableJudge judge_;
    CableRecords records_;
    fabric::LinkHolds bad_cables_;
    std::map<CableEnds, std::string> degraded_;
    std::set<CableEnds> slow_;         // those of them that slow their routes
    std::set<fabric::PortId> alarms_;  // the ports whose modules had one when they were last read
    bool is_unsaved_ = false;
    bool lacks_siblings_ = false;  // a cable has just been marked bad
    std::vector<Event> unpublished_;
    TimePoint saved_at_;
    PhyReader reader_;
};

}  // namespace weft::health
