// Works answers out and sends them. A short one goes at once. A long one is built in slices between other
// work, with the ports taking turns. The answer to a change waits until the change is on disk.
#pragma once

#include <deque>
#include <list>
#include <map>

#include "base/turns.hpp"
#include "mad/dispatcher.hpp"
#include "sa/journal.hpp"
#include "sa/rate_limiter.hpp"
#include "sa/request.hpp"

namespace weft::sa {

class Responder {
public:
    Responder(EventLoop& loop, mad::Dispatcher& dispatcher, RateLimiter& rate_limiter, Journal& journal)
        : loop_(loop), dispatcher_(dispatcher), rate_limiter_(rate_limiter), journal_(journal) {}

    void answer_query(Request request, Answer answer);
    void answer_change(const Request& request, const Answer& answer);
    void drop_long_jobs();

private:
    struct Job {
        Request request;
        Answer answer;
        TimePoint arrived;
        std::size_t next_step = 0;
        std::size_t effort_charged = 1;

        bool is_done() const;
        void work_for_a_slice();
    };
    struct Granted {
        mad::Packet request;
        wire::Mad response;
        TimePoint time;
    };

    void give_turn(Guid port);
    void take_next_turn();
    Task<> ask_devices(Guid port);
    void charge(Job& job);
    void send(Job& job);
    Task<> send_when_saved(mad::Packet response);

    EventLoop& loop_;
    mad::Dispatcher& dispatcher_;
    RateLimiter& rate_limiter_;
    Journal& journal_;
    std::map<Guid, std::list<Job>> long_jobs_;  // the first of each port is under way
    std::deque<Guid> turns_;
    std::size_t bytes_built_ = 0;  // of the long jobs
    Turns devices_{loop_};
    std::deque<Granted> lately_granted_;
    Timer next_turn_;
    TaskGroup asking_devices_;
    TaskGroup running_;
};

}  // namespace weft::sa
