// A subnet manager at work on a simulated fabric, watched from the outside: by its SMPs and by /proc.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "interop/rig/ibsim.hpp"
#include "interop/tap/trace.hpp"

namespace weft::compare {

using Smps = std::span<const test::Trace::Entry>;

inline TimePoint time_now() {
    return std::chrono::steady_clock::now();
}

inline TimePoint time_of(const test::Trace::Entry& smp) {
    return TimePoint{Duration{smp.nanoseconds}};
}

// A poll, or a question about a vendor's features, which ibsim never answers.
bool is_routine(const test::Trace::Entry& smp);
TimePoint time_of_last_set(Smps smps);

struct Usage {
    Duration cpu;
    double peak_mebibytes = 0;
    double kibibytes_written = 0;  // to disk
};
Usage usage_of(const test::Process& process);

class Contender {
public:
    // OpenSM with that routing engine, or Weft if there is none. Its files outlive a run.
    Contender(test::Ibsim& fabric, std::optional<std::string> engine);
    Contender(const Contender&) = delete;
    Contender& operator=(const Contender&) = delete;
    ~Contender();

    void write_partitions(const std::string& conf);  // in OpenSM's format, which both read
    void start(const std::string& node = {});
    void signal(int number) const { process_->signal(number); }
    void wait_for_end() { process_->wait(); }
    void kill();

    // Waits until it has sent something, and then has been idle for a second, but for routine Gets.
    // Returns the SMPs since the last call, or nothing if the time runs out first.
    std::optional<Smps> settle(Duration limit);
    // Passes over those sent so far, such as routine polls.
    void skip_smps() { smps_seen_ = trace_->count; }

    Usage usage() const;  // the tap's own memory left out
    std::string socket() const { return home_.path() / "admin.sock"; }
    std::string url() const;
    std::string certificate_file() const { return home_.path() / "state/api-certificate.pem"; }
    std::string weftctl(const test::Words& words) const;

private:
    Smps smps_since(std::size_t first) const;

    test::Ibsim& fabric_;
    std::optional<std::string> engine_;
    test::ScratchFolder home_;
    bool has_partitions_ = false;
    test::Trace* trace_ = nullptr;
    std::size_t smps_seen_ = 0;
    std::size_t smps_before_start_ = 0;
    std::optional<test::Process> process_;
};

}  // namespace weft::compare
