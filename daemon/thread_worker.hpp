// A worker with a thread of its own.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <string>
#include <thread>

#include "daemon/loop_notifier.hpp"

namespace weft::daemon {

// Gives the thread the name that ps, top and debuggers show.
void name_thread(std::jthread& thread, const std::string& name);

class ThreadWorker final : public Worker {
public:
    ThreadWorker(SystemLoop& loop, const std::string& name);

    void submit(Callback job, Callback done) override;

private:
    void work(const std::stop_token& stop);
    Callback wait_for_job(const std::stop_token& stop);  // empty when it is time to stop
    void finish_oldest();

    std::deque<Callback> dones_;  // the loop's alone
    LoopNotifier job_ended_;
    std::mutex jobs_mutex_;
    std::condition_variable_any job_arrived_;
    std::deque<Callback> jobs_;
    std::jthread thread_;
};

}  // namespace weft::daemon
