// Reads FEC counters, and of NVIDIA's devices the firmware, bit error rates, modules and reasons for lost
// links. It sends only Gets, one to a device at a time, in a short round after each image. For the event
// loop's thread.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <vector>

#include "base/task_group.hpp"
#include "health/phy_readings.hpp"
#include "history/image.hpp"
#include "mad/channel.hpp"

namespace weft::health {

class PhyReader {
public:
    // Of the ports that the image has read, each of which took a request or more.
    static constexpr std::size_t budget_percent = 9;
    static constexpr std::size_t least_budget = 512;
    static constexpr std::size_t most_for_a_device = 16;

    // What a round has found.
    struct News {
        std::vector<std::pair<fabric::PortId, std::uint64_t>> uncorrectable_blocks;
        std::vector<fabric::PortId> modules;
        std::vector<fabric::PortId> trunk_losses;  // whose reasons have been read
    };

    PhyReader(EventLoop& loop, mad::Dispatcher& dispatcher, std::function<void(const News&)> on_round);

    void ask_for_vendor_attributes(bool asks) { asks_vendor_ = asks; }
    // Begins a round, unless the last is still under way.
    void follow(const history::ImagePtr& image);
    void stop() { round_.cancel(); }
    const PhyReadings& readings() const { return readings_; }

private:
    // In the order of their urgency.
    enum class Kind : std::uint8_t { general, link_down, module, fec, statistics };
    static constexpr std::size_t kind_count = 5;

    struct Support {
        unsigned misses = 0;  // in a row
        TimePoint rests_until;
    };
    struct Job {
        Kind kind;
        fabric::PortIndex port;
    };
    struct Device {
        std::array<Support, kind_count> support;
        std::map<std::pair<Kind, PortNumber>, TimePoint> asked_at;
        std::map<PortNumber, bool> losses;  // whose reasons are unread, and whether each was a trunk's
        bool has_lost_links = false;        // and has not been read again since
    };
    struct Visit {
        Guid node;
        std::vector<Job> jobs;
    };

    static wire::Mad question_for(Kind kind, PortNumber port);
    void note_changes(const history::Image& image);
    void note_loss(const fabric::Fabric& fabric, fabric::PortIndex port);
    bool may_ask(const history::Image& image, const Device& device, Job job) const;
    std::vector<Job> jobs_of(const history::Image& image, fabric::NodeIndex node) const;
    std::vector<Visit> plan_round(const history::Image& image);
    Task<> run_round(history::ImagePtr image);
    Task<> visit(const history::Image& image, const Visit& device);
    void take(const fabric::Fabric& fabric, Job job, const wire::Mad& answer);
    void take_fec(const fabric::Fabric& fabric, fabric::PortIndex port, const wire::FecCounters& counters);

    EventLoop& loop_;
    mad::Client client_;
    std::function<void(const News&)> on_round_;
    bool asks_vendor_ = true;
    std::shared_ptr<const fabric::Fabric> fabric_;
    std::map<Guid, Device> devices_;
    std::set<std::pair<std::uint16_t, Kind>> proven_;  // by device id
    Guid last_visited_;
    PhyReadings readings_;
    News news_;
    TaskGroup round_;
};

}  // namespace weft::health
