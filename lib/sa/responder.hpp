// Works answers out and sends them. A short one goes at once. A long one is built in slices between other
// work, a few at a time and one for each port. The answer to a change waits until the change is on disk.
#pragma once

#include <deque>
#include <list>
#include <set>

#include "mad/dispatcher.hpp"
#include "sa/journal.hpp"
#include "sa/request.hpp"
#include "sa/turnstile.hpp"

namespace weft::sa {

class Responder {
public:
    Responder(EventLoop& loop, mad::Dispatcher& dispatcher, Turnstile& turnstile, Journal& journal)
        : loop_(loop), dispatcher_(dispatcher), turnstile_(turnstile), journal_(journal) {}

    void answer_query(Request request, Answer answer);
    void answer_change(const Request& request, const Answer& answer);

private:
    struct Job {
        Request request;
        Answer answer;
        std::size_t next_step = 0;

        bool is_done() const;
        void work_for_a_slice();
    };
    struct Granted {
        mad::Packet request;
        wire::Mad response;
        TimePoint time;
    };

    void start_waiting_jobs();
    Task<> build(Job job);
    void send(const Job& job);
    Task<> send_when_saved(mad::Packet response);

    EventLoop& loop_;
    mad::Dispatcher& dispatcher_;
    Turnstile& turnstile_;
    Journal& journal_;
    std::list<Job> waiting_;
    std::multiset<Guid> waiting_ports_;
    std::set<Guid> building_for_;
    std::deque<Granted> lately_granted_;
    Timer next_start_;
    TaskGroup running_;
};

}  // namespace weft::sa
