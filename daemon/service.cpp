#include "daemon/service.hpp"

#include <algorithm>

#include <systemd/sd-daemon.h>

#include "base/text.hpp"

namespace weft::daemon {
namespace {

constexpr auto report_interval_at_start = 50ms;
constexpr auto report_interval = 2s;

const Problem* first_error(const admin::ManagerStatus& status) {
    const auto found = std::ranges::find(status.problems, Problem::Severity::error, &Problem::severity);
    return found != status.problems.end() ? &*found : nullptr;
}

std::string summarise(const admin::ManagerStatus& status) {
    const std::string_view role = to_string(status.subnet.role);
    const Problem* error = first_error(status);
    return error != nullptr ? fmt::format("{}; {}", role, printable(error->message)) : std::string{role};
}

}  // namespace

void notify_supervisor(const std::string& lines) {
    sd_notify(0, lines.c_str());
}

Service::Service(EventLoop& loop, admin::Control& manager, Notify notify)
    : loop_(loop), manager_(manager), notify_(std::move(notify)) {
    report();
}

Service::~Service() {
    notify_("STOPPING=1");
}

void Service::report() {
    const admin::ManagerStatus status = manager_.status();
    std::string line = summarise(status);
    if (line != status_line_) {
        status_line_ = std::move(line);
        notify_("STATUS=" + status_line_);
    }
    // A manager that is waiting for a cable has started as far as it can, and must not be killed for it.
    if (!has_started_ && (status.subnet.role != sm::Role::discovering || first_error(status) != nullptr)) {
        has_started_ = true;
        notify_("READY=1");
    }
    next_report_ =
        loop_.after(has_started_ ? report_interval : report_interval_at_start, [this] { report(); });
}

void Service::reload() {
    reload_is_wanted_ = true;
    if (reloads_.size() == 0) reloads_.spawn(reload_while_wanted());
}

Task<> Service::reload_while_wanted() {
    if (has_started_) {
        const auto now = std::chrono::floor<std::chrono::microseconds>(loop_.now().time_since_epoch());
        notify_(fmt::format("RELOADING=1\nMONOTONIC_USEC={}", now.count()));
    }
    while (std::exchange(reload_is_wanted_, false)) {
        // The manager logs how it went, and a refusal shows in the status.
        Task<Result<admin::ReloadReport>> reloading = manager_.reload(policy::Requester{"SIGHUP"});
        co_await reloading;
    }
    report();
    if (has_started_) notify_("READY=1");
}

}  // namespace weft::daemon
