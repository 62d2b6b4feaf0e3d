#include "sa/responder.hpp"

#include <algorithm>

namespace weft::sa {
namespace {

using wire::Method;
using wire::Status;

constexpr std::size_t effort_of_a_slice = 500;  // well under a millisecond
constexpr std::size_t most_steps = 8'000'000;
constexpr std::size_t largest_table = Table::largest;
constexpr std::size_t most_bytes_built = 4 * largest_table;
constexpr std::size_t always_affordable = std::size_t{1} << 20;  // bytes
constexpr Duration longest_job = 20s;
constexpr std::size_t most_long_jobs_per_port = 16;
constexpr std::size_t most_granted_kept = 4'096;
constexpr Duration longest_repeat = 5s;

Status status_of(const Request& request, const Answer& answer) {
    const std::size_t records = answer.table.size();
    if (answer.status != Status::ok) return answer.status;
    if (request.header.method == Method::get_table)
        return answer.table.bytes().size() > largest_table ? Status::no_resources : Status::ok;
    if (records == 0) return Status::no_records;
    return records == 1 || answer.any_match_will_do ? Status::ok : Status::too_many_records;
}

// With the first record, if all is well. No response carries a key.
wire::Mad response_for(const Request& request, const Answer& answer) {
    const Status status = status_of(request, answer);
    wire::Mad response = response_to(request.packet.mad, status);
    wire::AdministrationHeader header{.components = request.given};
    if (status == Status::ok) {
        const Table& table = answer.table;
        const wire::Bytes payload = wire::Bytes{response.bytes}.subspan(wire::record_offset);
        std::ranges::fill(payload, 0);
        if (table.size() > 0) std::ranges::copy(table.bytes().first(table.record_size()), payload.begin());
        header.record_words = static_cast<std::uint16_t>(table.size() > 0 ? table.record_size() / 8 : 0);
        if (request.header.method == Method::get_table) {
            header.rmpp_version = 1;
            header.rmpp_type = wire::AdministrationHeader::rmpp_data;
            header.rmpp_flags = wire::AdministrationHeader::rmpp_active;
        }
    }
    response.set_payload(header);
    return response;
}

}  // namespace

bool Responder::Job::is_done() const {
    if (answer.status != Status::ok || next_step == answer.steps) return true;
    if (request.header.method == Method::get_table) return answer.table.bytes().size() > largest_table;
    return answer.table.size() >= (answer.any_match_will_do ? 1U : 2U);
}

void Responder::Job::work_for_a_slice() {
    for (const std::size_t until = answer.table.effort() + effort_of_a_slice;
         !is_done() && answer.table.effort() < until;) {
        const std::size_t before = answer.table.effort();
        answer.take_step(request, next_step++, answer.table);
        if (answer.table.effort() == before) answer.table.add_effort(1);
    }
}

void Responder::answer_query(Request request, Answer answer) {
    Job job{std::move(request), std::move(answer), loop_.now()};
    if (job.answer.steps > most_steps && job.request.header.method == Method::get_table)
        job.answer = {Status::no_resources};
    if (!job.answer.ask_devices) job.work_for_a_slice();
    charge(job);
    if (!job.answer.ask_devices && job.is_done()) {
        send(job);
        return;
    }
    const Guid port = job.request.caller_guid();
    std::list<Job>& jobs = long_jobs_[port];
    if (jobs.size() >= most_long_jobs_per_port) {
        rate_limiter_.count_as_dropped(port);
        return;
    }
    bytes_built_ += job.answer.table.bytes().size();
    jobs.push_back(std::move(job));
    if (jobs.size() == 1) give_turn(port);
}

void Responder::give_turn(Guid port) {
    if (long_jobs_.at(port).front().answer.ask_devices) {
        asking_devices_.spawn(ask_devices(port));
        return;
    }
    turns_.push_back(port);
    if (!next_turn_.is_pending()) next_turn_ = loop_.after(Duration::zero(), [this] { take_next_turn(); });
}

// One port at a time, so that hosts never take more than one place in the subnet manager's window.
Task<> Responder::ask_devices(Guid port) {
    Job& job = long_jobs_.at(port).front();
    const auto ask = std::exchange(job.answer.ask_devices, nullptr);
    const Turns::Turn turn = co_await devices_.take();
    if (loop_.now() < job.arrived + longest_job) co_await ask(job.request, job.answer.table);
    bytes_built_ += job.answer.table.bytes().size();
    give_turn(port);
}

void Responder::take_next_turn() {
    const Guid port = turns_.front();
    turns_.pop_front();
    if (!turns_.empty()) next_turn_ = loop_.after(Duration::zero(), [this] { take_next_turn(); });
    std::list<Job>& jobs = long_jobs_.at(port);
    Job& job = jobs.front();
    bytes_built_ -= job.answer.table.bytes().size();
    const bool is_too_large =
        bytes_built_ > most_bytes_built && job.answer.table.bytes().size() > always_affordable;
    if (is_too_large || job.next_step >= most_steps || loop_.now() >= job.arrived + longest_job)
        job.answer.status = Status::no_resources;
    job.work_for_a_slice();
    charge(job);
    if (job.is_done()) {
        send(job);
        jobs.pop_front();
    } else {
        bytes_built_ += job.answer.table.bytes().size();
    }
    if (jobs.empty()) {
        long_jobs_.erase(port);
    } else {
        give_turn(port);
    }
}

void Responder::drop_long_jobs() {
    asking_devices_.cancel();
    next_turn_ = {};
    turns_.clear();
    long_jobs_.clear();
    bytes_built_ = 0;
}

void Responder::charge(Job& job) {
    const std::size_t effort = job.answer.table.effort();
    if (effort > job.effort_charged)
        rate_limiter_.charge(job.request.caller_guid(), job.request.packet.mad,
                             effort - std::exchange(job.effort_charged, effort));
}

void Responder::send(Job& job) {
    const Request& request = job.request;
    const Answer& answer = job.answer;
    const wire::Mad response = response_for(request, answer);
    if (request.header.method != Method::get_table || status_of(request, answer) != Status::ok) {
        dispatcher_.respond({request.packet.peer, response});
        return;
    }
    // This fails for a repeated request, while the first answer is still going out.
    std::ignore = dispatcher_.respond_with_table(request.packet.peer, job.answer.table.as_message(response));
}

void Responder::answer_change(const Request& request, const Answer& answer) {
    mad::Packet response{request.packet.peer, response_for(request, answer)};
    while (!lately_granted_.empty() && (lately_granted_.size() >= most_granted_kept ||
                                        lately_granted_.front().time + longest_repeat < loop_.now()))
        lately_granted_.pop_front();

    if (answer.status == Status::ok) {
        lately_granted_.push_back({request.packet, response.mad, loop_.now()});
    } else {
        // A leave whose answer was lost comes again, and finds nothing to leave.
        const auto first = std::ranges::find_if(lately_granted_, [&](const Granted& granted) {
            return granted.request.peer.lid == request.packet.peer.lid &&
                   granted.request.mad == request.packet.mad;
        });
        if (first != lately_granted_.end()) response.mad = first->response;
    }
    if (journal_.is_behind() && response.mad.header().status == Status::ok) {
        running_.spawn(send_when_saved(response));
    } else {
        dispatcher_.respond(response);
    }
}

Task<> Responder::send_when_saved(mad::Packet response) {
    co_await journal_.catch_up();
    dispatcher_.respond(response);
}

}  // namespace weft::sa
