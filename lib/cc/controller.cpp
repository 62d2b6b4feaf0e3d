#include "cc/controller.hpp"

#include "base/problem_log.hpp"

namespace weft::cc {
namespace {

// A round in which nothing is due sends nothing.
constexpr Duration pause_between_rounds = 5s;

}  // namespace

void Controller::configure(config::CongestionSettings settings, std::uint64_t key) {
    const bool is_news = settings != settings_ || key != agents_.key();
    settings_ = std::move(settings);
    agents_.set_key(key);
    if (as_master_) as_master_->writer.retry_now();
    review();
    if (is_news) last_configured_change_ = changes_;
}

void Controller::on_snapshot(SnapshotPtr snapshot, bool is_master) {
    const bool has_new_ports = as_master_ && !as_master_->new_ports.empty();
    const bool is_news = !agents_.snapshot() || agents_.snapshot()->fabric != snapshot->fabric ||
                         is_master != is_master_ || has_new_ports;
    agents_.follow(std::move(snapshot));
    is_master_ = is_master;
    if (has_new_ports) as_master_->writer.forget(std::exchange(as_master_->new_ports, {}));
    if (is_news) review();
}

void Controller::on_new_ports(const std::vector<Guid>& end_ports) {
    if (as_master_)
        as_master_->new_ports.insert(as_master_->new_ports.end(), end_ports.begin(), end_ports.end());
}

void Controller::review() {
    ++changes_;
    changed_.notify_all();
    if (!settings_.enabled || !is_master_) {
        as_master_.reset();
        problems_.clear();
        written_.notify_all();
    } else if (!as_master_) {
        as_master_.emplace(loop_, agents_);
        as_master_->running.spawn(keep_writing(*as_master_));
        as_master_->running.spawn(keep_gathering(*as_master_));
    }
}

Task<> Controller::settle() {
    const std::uint64_t awaited = last_configured_change_;
    while (as_master_ && written_changes_ < awaited) co_await written_.wait();
}

Task<> Controller::keep_writing(MasterState& as_master) {
    while (true) {
        const std::uint64_t changes = changes_;
        co_await as_master.writer.write(settings_);
        std::vector<Problem> problems = as_master.writer.problems();
        log_problem_changes(log_, problems_, problems);
        problems_ = std::move(problems);
        written_changes_ = changes;
        written_.notify_all();
        if (changes == changes_) co_await changed_.wait_until(loop_.now() + pause_between_rounds);
    }
}

Task<> Controller::keep_gathering(MasterState& as_master) {
    for (TimePoint last = loop_.now();; last = loop_.now()) {
        while (loop_.now() < last + settings_.log_interval)
            co_await changed_.wait_until(last + settings_.log_interval);
        const fabric::Fabric& fabric = *agents_.snapshot()->fabric;
        std::vector<Guid> switch_ports;
        for (const fabric::NodeIndex node : fabric.switches()) {
            const Guid port = fabric[fabric[node].first_port].guid;
            if (as_master.writer.has_answered(port)) switch_ports.push_back(port);
        }
        co_await as_master.marks.gather(std::move(switch_ports), settings_.log_interval);
    }
}

Task<Result<Reading>> Controller::read(Operation operation, fabric::PortIndex port,
                                       std::optional<std::uint64_t> key) {
    return cc::read(agents_, {operation, port, key, settings_.ports_per_block});
}

Result<MarkedFlows> Controller::marked_flows() const {
    if (as_master_) return as_master_->marks.flows();
    if (settings_.enabled)
        return fail(ErrorCode::unavailable, "only the master gathers the logs of congestion control");
    return fail(ErrorCode::unavailable,
                "congestion control is off; set congestion_control.enabled, or see weftctl focus congestion");
}

}  // namespace weft::cc
