// Carries requests from a server on another thread to the manager's loop, and the replies back. They get only
// a share of that loop's time.
#pragma once

#include <map>

#include "base/task_group.hpp"
#include "base/waiting.hpp"
#include "daemon/http_server.hpp"
#include "daemon/paced_job.hpp"
#include "daemon/request_lines.hpp"

namespace weft::daemon {

// It is made and destroyed on the manager's loop, while the server's does not run.
class RequestRelay {
public:
    RequestRelay(SystemLoop& managers_loop, SystemLoop& servers_loop, HttpServer::Handler handler);

    Task<api::Response> handle(api::Request request);  // on the server's loop

private:
    struct Errand {
        std::uint64_t number = 0;
        api::Request request;
    };
    struct Waiter {
        Signal answered;
        std::optional<api::Response> response;
    };

    void start_some();
    Task<> answer(Errand errand);

    SystemLoop& managers_loop_;
    SystemLoop& servers_loop_;

    // The server's.
    std::uint64_t last_number_ = 0;
    std::map<std::uint64_t, Waiter> waiters_;

    // The manager's.
    HttpServer::Handler handler_;
    RequestLines<Errand> lines_;
    PacedJob turns_;
    std::shared_ptr<RequestRelay*> self_ = std::make_shared<RequestRelay*>(this);  // for what is posted to it
    TaskGroup tasks_;
};

}  // namespace weft::daemon
