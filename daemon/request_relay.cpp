#include "daemon/request_relay.hpp"

namespace weft::daemon {
namespace {

constexpr unsigned percent_of_managers_loop = 25;

}  // namespace

RequestRelay::RequestRelay(SystemLoop& managers_loop, SystemLoop& servers_loop, HttpServer::Handler handler)
    : managers_loop_(managers_loop),
      servers_loop_(servers_loop),
      handler_(std::move(handler)),
      turns_(managers_loop, percent_of_managers_loop, {}, [this] { start_some(); }) {}

Task<api::Response> RequestRelay::handle(api::Request request) {
    const std::uint64_t number = ++last_number_;
    Waiter& waiter = waiters_.try_emplace(number, Signal{servers_loop_}).first->second;
    Callback deliver = [weak = std::weak_ptr{self_}, errand = Errand{number, std::move(request)}]() mutable {
        const std::shared_ptr<RequestRelay*> self = weak.lock();
        if (!self) return;
        const api::Access access = errand.request.caller.access;
        (*self)->lines_.add(access, std::move(errand));
        (*self)->turns_.run_soon();
    };
    managers_loop_.post(std::move(deliver));
    while (!waiter.response) co_await waiter.answered.wait();
    co_return *std::move(waiters_.extract(number).mapped().response);
}

void RequestRelay::start_some() {
    lines_.start_some(managers_loop_, [this](Errand errand) { tasks_.spawn(answer(std::move(errand))); });
    if (!lines_.empty()) turns_.run_soon();
}

Task<> RequestRelay::answer(Errand errand) {
    Task<api::Response> handling = handler_(std::move(errand.request));
    api::Response response = co_await handling;
    servers_loop_.post([this, number = errand.number, response = std::move(response)]() mutable {
        Waiter& waiter = waiters_.at(number);
        waiter.response = std::move(response);
        waiter.answered.notify_all();
    });
}

}  // namespace weft::daemon
