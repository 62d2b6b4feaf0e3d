#include "sa/responder.hpp"

#include <algorithm>

namespace weft::sa {
namespace {

using wire::Method;
using wire::Status;

constexpr std::size_t effort_of_a_slice = 500;  // well under a millisecond
constexpr std::size_t most_steps = 8'000'000;
constexpr std::size_t largest_table = std::size_t{64} << 20;  // bytes
constexpr std::size_t most_built_at_once = 4;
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
    Job job{std::move(request), std::move(answer)};
    if (job.answer.steps > most_steps && job.request.header.method == Method::get_table)
        job.answer = {Status::no_resources};
    if (!job.answer.ask_devices) {
        job.work_for_a_slice();
        if (job.is_done()) {
            send(job);
            return;
        }
    }
    const Guid port = job.request.caller_guid();
    if (waiting_ports_.count(port) >= most_long_jobs_per_port) {
        turnstile_.charge(port, job.answer.table.effort());
        turnstile_.count_as_dropped(port);
        return;
    }
    waiting_ports_.insert(port);
    waiting_.push_back(std::move(job));
    start_waiting_jobs();
}

void Responder::start_waiting_jobs() {
    for (auto job = waiting_.begin(); job != waiting_.end() && building_for_.size() < most_built_at_once;) {
        const Guid port = job->request.caller_guid();
        if (!building_for_.insert(port).second) {
            ++job;
            continue;
        }
        waiting_ports_.erase(waiting_ports_.find(port));
        running_.spawn(build(std::move(*job)));
        job = waiting_.erase(job);
    }
}

Task<> Responder::build(Job job) {
    if (job.answer.ask_devices) co_await job.answer.ask_devices(job.request, job.answer.table);
    while (!job.is_done() && job.next_step < most_steps) {
        co_await sleep_for(loop_, Duration::zero());
        job.work_for_a_slice();
    }
    send(job);
    building_for_.erase(job.request.caller_guid());
    next_start_ = loop_.after(Duration::zero(), [this] { start_waiting_jobs(); });
}

void Responder::send(const Job& job) {
    const auto& [request, answer, next_step] = job;
    if (answer.table.effort() > 1) turnstile_.charge(request.caller_guid(), answer.table.effort() - 1);
    const wire::Mad response = response_for(request, answer);
    if (request.header.method != Method::get_table || status_of(request, answer) != Status::ok) {
        dispatcher_.respond({request.packet.peer, response});
        return;
    }
    std::vector<std::uint8_t> message(wire::record_offset + answer.table.bytes().size());
    std::copy_n(response.bytes.begin(), wire::record_offset, message.begin());
    std::ranges::copy(answer.table.bytes(), message.begin() + wire::record_offset);
    // This fails for a repeated request, while the first answer is still going out.
    std::ignore = dispatcher_.respond_with_table(request.packet.peer, message);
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
