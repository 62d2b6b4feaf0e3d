// Congestion control: it keeps the devices' settings as weft.yaml says, gathers their logs, and reads their
// attributes on request. While it is off, or this manager is not master, it sends nothing unasked.
// For the event loop's thread.
#pragma once

#include <optional>

#include "base/log.hpp"
#include "base/task_group.hpp"
#include "base/waiting.hpp"
#include "cc/marks.hpp"
#include "cc/query.hpp"
#include "cc/writer.hpp"

namespace weft::cc {

class Controller {
public:
    Controller(EventLoop& loop, mad::Dispatcher& dispatcher, Log log)
        : loop_(loop), log_(std::move(log)), agents_(loop, dispatcher) {}

    void configure(config::CongestionSettings settings, std::uint64_t key);
    void on_snapshot(SnapshotPtr snapshot, bool is_master);
    void on_new_ports(const std::vector<Guid>& end_ports);  // they may have lost their settings
    // Ends when every device has been sent the present settings once, whether or not it took them.
    Task<> settle();

    const SnapshotPtr& snapshot() const { return agents_.snapshot(); }
    Task<Result<Reading>> read(Operation operation, fabric::PortIndex port, std::optional<std::uint64_t> key);
    Result<MarkedFlows> marked_flows() const;
    const std::vector<Problem>& problems() const { return problems_; }

private:
    // What lasts only while it is on and this manager is master.
    struct MasterState {
        MasterState(EventLoop& loop, Agents& agents) : writer(loop, agents), marks(loop, agents) {}

        Writer writer;
        Marks marks;
        std::vector<Guid> new_ports;  // of a sweep that has not published its snapshot yet
        TaskGroup running;
    };

    void review();
    Task<> keep_writing(MasterState& as_master);
    Task<> keep_gathering(MasterState& as_master);

    EventLoop& loop_;
    Log log_;
    Agents agents_;
    config::CongestionSettings settings_;
    bool is_master_ = false;
    std::uint64_t changes_ = 0;
    std::uint64_t last_configured_change_ = 0;
    std::uint64_t written_changes_ = 0;
    std::vector<Problem> problems_;
    Signal changed_{loop_};
    Signal written_{loop_};
    std::optional<MasterState> as_master_;
};

}  // namespace weft::cc
