// The manager as its supervisor sees it: ready, reloading or stopping, with a line of status.
#pragma once

#include <functional>
#include <string>

#include "admin/control.hpp"
#include "base/event_loop.hpp"
#include "base/task_group.hpp"

namespace weft::daemon {

// Sends lines of sd_notify(3). It does nothing unless a supervisor has asked for them.
void notify_supervisor(const std::string& lines);

class Service {
public:
    using Notify = std::function<void(const std::string& lines)>;

    Service(EventLoop& loop, admin::Control& manager, Notify notify);
    Service(const Service&) = delete;
    Service& operator=(const Service&) = delete;
    ~Service();  // announces the stop

    // Requests that come during a reload are served by one more after it.
    void reload();

private:
    void report();
    Task<> reload_while_wanted();

    EventLoop& loop_;
    admin::Control& manager_;
    Notify notify_;
    bool has_started_ = false;
    bool reload_is_wanted_ = false;
    std::string status_line_;
    Timer next_report_;
    TaskGroup reloads_;
};

}  // namespace weft::daemon
