// Runs seeds of the simulation, each in a process of its own, so that a crash or a hang has its seed too.
#include <atomic>
#include <cstdio>
#include <map>
#include <span>

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.hpp"
#include "soak/run.hpp"

namespace weft::soak {
namespace {

constexpr std::string_view usage = R"(Usage: weft_soak [--jobs=N] [--log | --sets] [FIRST_SEED [COUNT]]

Runs COUNT seeds, or without a count until one fails. --log replays one seed with the managers' logs, and
--sets with every Set too.
)";

constexpr rlim_t most_seconds_for_a_seed = 60;
constexpr int failed_by_the_checker = 3;
constexpr std::uint64_t seeds_between_reports = 1000;

struct Arguments {
    std::uint64_t first = 1;
    std::optional<std::uint64_t> count;
    std::uint64_t jobs = 1;
    Detail detail = Detail::story;
};

std::optional<Arguments> parse_arguments(std::span<char*> words) {
    constexpr std::string_view jobs_flag = "--jobs=";
    Arguments arguments;
    std::vector<std::uint64_t> numbers;
    for (const std::string_view word : words) {
        if (word == "--log" || word == "--sets") {
            arguments.detail = word == "--log" ? Detail::logs : Detail::sets;
        } else if (word.starts_with(jobs_flag)) {
            arguments.jobs = parse_unsigned(word.substr(jobs_flag.size())).value_or(0);
        } else if (const std::optional<std::uint64_t> number = parse_unsigned(word)) {
            numbers.push_back(*number);
        } else {
            return std::nullopt;
        }
    }
    if (numbers.size() > 2 || arguments.jobs == 0) return std::nullopt;
    if (!numbers.empty()) arguments.first = numbers[0];
    if (numbers.size() > 1) arguments.count = numbers[1];
    return arguments;
}

// The children add to it.
struct Totals {
    std::atomic<unsigned> excused_sets;
    std::atomic<unsigned> holds;
};

class Batch {
public:
    explicit Batch(const Arguments& arguments) : arguments_(arguments) {}

    // In the parent it returns at the end, and in each child with that seed's result.
    int run() {
        for (std::uint64_t started = 0; arguments_.count ? started < *arguments_.count : failed_ == 0;
             ++started) {
            std::ignore = std::fflush(stdout);
            const pid_t child = ::fork();
            if (child < 0) throw std::system_error{errno, std::generic_category(), "fork"};
            if (child == 0) return run_as_child(arguments_.first + started);
            running_[child] = arguments_.first + started;
            if (running_.size() >= arguments_.jobs) await_one();
        }
        while (!running_.empty()) await_one();
        if (ended_ % seeds_between_reports != 0) report();
        if (failed_ > 0) fmt::print("`./dev soak --log SEED` replays one\n");
        return failed_ == 0 ? 0 : 1;
    }

private:
    int run_as_child(std::uint64_t seed) {
        const rlimit limit{most_seconds_for_a_seed, most_seconds_for_a_seed};
        ::setrlimit(RLIMIT_CPU, &limit);
        const Tally tally = run_seed(seed, Detail::story);
        totals_->excused_sets += tally.excused_sets;
        totals_->holds += tally.holds;
        return tally.has_failed ? failed_by_the_checker : 0;
    }

    void await_one() {
        int status = 0;
        const std::uint64_t seed = running_.extract(::wait(&status)).mapped();
        if (status != 0) ++failed_;
        if (status != 0 && (!WIFEXITED(status) || WEXITSTATUS(status) != failed_by_the_checker))
            fmt::print("seed {} failed: it crashed or hung\n", seed);
        if (++ended_ % seeds_between_reports == 0) report();
    }

    void report() const {
        fmt::print("{} from {}: {} failed; {} excused, {} ended by the operator\n", counted(ended_, "seed"),
                   arguments_.first, failed_, counted(totals_->excused_sets.load(), "Set"),
                   counted(totals_->holds.load(), "hold"));
    }

    Arguments arguments_;
    Totals* totals_ =
        new (::mmap(nullptr, sizeof(Totals), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0))
            Totals{};
    std::map<pid_t, std::uint64_t> running_;
    std::uint64_t ended_ = 0;
    std::uint64_t failed_ = 0;
};

}  // namespace
}  // namespace weft::soak

// NOLINTNEXTLINE(bugprone-exception-escape): an exception is a failure, and ends the run as one
int main(int count, char** words) {
    using namespace weft::soak;
    const std::optional<Arguments> arguments = parse_arguments(std::span{words, words + count}.subspan(1));
    if (!arguments) {
        fmt::print(stderr, "{}", usage);
        return 2;
    }
    if (arguments->detail != Detail::story)
        return run_seed(arguments->first, arguments->detail).has_failed ? 1 : 0;
    return Batch{*arguments}.run();
}
