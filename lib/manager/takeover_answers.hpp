// Compares what the running master's SA answers with what Weft's would. It sends only Gets.
#pragma once

#include "admin/takeover.hpp"
#include "mad/dispatcher.hpp"

namespace weft::manager {

// Adds to the plan its paths and multicast groups.
Task<> compare_answers(admin::TakeoverPlan& plan, const config::Settings& settings, EventLoop& loop,
                       mad::Dispatcher& dispatcher, Worker& worker);

}  // namespace weft::manager
