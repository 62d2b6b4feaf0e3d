#include "daemon/thread_worker.hpp"

#include <malloc.h>
#include <pthread.h>

namespace weft::daemon {
namespace {

constexpr Duration large_job = 100ms;

}  // namespace

void name_thread(std::jthread& thread, const std::string& name) {
    constexpr std::size_t longest_name = 15;
    ::pthread_setname_np(thread.native_handle(), name.substr(0, longest_name).c_str());
}

ThreadWorker::ThreadWorker(SystemLoop& loop, const std::string& name)
    : job_ended_(loop, [this] { finish_oldest(); }),
      thread_([this](const std::stop_token& stop) { work(stop); }) {
    name_thread(thread_, name);
}

void ThreadWorker::submit(Callback job, Callback done) {
    dones_.push_back(std::move(done));
    {
        const std::scoped_lock lock{jobs_mutex_};
        jobs_.push_back(std::move(job));
    }
    job_arrived_.notify_one();
}

void ThreadWorker::work(const std::stop_token& stop) {
    while (Callback job = wait_for_job(stop)) {
        const auto began = std::chrono::steady_clock::now();
        job();
        job = nullptr;  // whatever it holds is let go before the loop moves on
        job_ended_.notify();
        // Each thread has its own heap, so no other could use what a large job has freed.
        if (std::chrono::steady_clock::now() - began > large_job) ::malloc_trim(0);
    }
}

Callback ThreadWorker::wait_for_job(const std::stop_token& stop) {
    std::unique_lock lock{jobs_mutex_};
    job_arrived_.wait(lock, stop, [this] { return !jobs_.empty(); });
    if (stop.stop_requested()) return {};
    Callback job = std::move(jobs_.front());
    jobs_.pop_front();
    return job;
}

void ThreadWorker::finish_oldest() {
    // Taken out first, because it may destroy this worker.
    const Callback done = std::move(dones_.front());
    dones_.pop_front();
    done();
}

}  // namespace weft::daemon
