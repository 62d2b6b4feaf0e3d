#include "compare/contender.hpp"

#include <algorithm>
#include <ctime>
#include <fstream>
#include <stdexcept>
#include <thread>

#include <fcntl.h>
#include <sys/mman.h>

#include "wire/mad.hpp"

namespace weft::compare {

using test::Trace;
using test::Words;
using test::operator+;

namespace {

double number_in_proc(const test::Process& process, std::string_view file, std::string_view label) {
    std::ifstream in{fmt::format("/proc/{}/{}", process.id(), file)};
    std::string word;
    while (in >> word && word != label) {
    }
    double number = 0;
    if (!(in >> number)) throw std::runtime_error{fmt::format("/proc shows no {}", label)};
    return number;
}

}  // namespace

bool is_routine(const Trace::Entry& smp) {
    constexpr std::uint16_t first_vendor_attribute = 0xff00;
    const wire::AttributeId attribute{smp.attribute};
    return !smp.is_set &&
           (attribute == wire::AttributeId::switch_info || attribute == wire::AttributeId::sm_info ||
            smp.attribute >= first_vendor_attribute);
}

TimePoint time_of_last_set(Smps smps) {
    const auto last = std::ranges::find_if(smps.rbegin(), smps.rend(), &Trace::Entry::is_set);
    if (last == smps.rend()) throw std::runtime_error{"the manager has written nothing"};
    return time_of(*last);
}

Usage usage_of(const test::Process& process) {
    clockid_t clock{};
    timespec used{};
    if (::clock_getcpuclockid(process.id(), &clock) != 0 || ::clock_gettime(clock, &used) != 0)
        throw std::runtime_error{"a process has ended: " + process.errors()};
    return {std::chrono::seconds{used.tv_sec} + Duration{used.tv_nsec},
            number_in_proc(process, "status", "VmHWM:") / 1024,
            number_in_proc(process, "io", "write_bytes:") / 1024};
}

Contender::Contender(test::Ibsim& fabric, std::optional<std::string> engine)
    : fabric_(fabric), engine_(std::move(engine)) {
    home_.write("weft.yaml", "counters: {enabled: false}\napi: {listen: '127.0.0.1:0'}\n");
    home_.write("opensm.conf", "");
    const std::filesystem::path path = home_.write("trace", "");
    std::filesystem::resize_file(path, sizeof(Trace));
    const FileDescriptor file{::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
    void* mapped = ::mmap(nullptr, sizeof(Trace), PROT_READ, MAP_SHARED, file.get(), 0);
    if (mapped == MAP_FAILED) throw std::runtime_error{"cannot map " + path.string()};
    trace_ = static_cast<Trace*>(mapped);
}

Contender::~Contender() {
    ::munmap(trace_, sizeof(Trace));
}

void Contender::write_partitions(const std::string& conf) {
    home_.write("partitions.conf", conf);
    has_partitions_ = true;
}

void Contender::start(const std::string& node) {
    test::Environment environment = fabric_.environment(node);
    environment["LD_PRELOAD"].insert(0, WEFT_TAP " ");
    environment["TAP_TRACE"] = home_.path() / "trace";
    environment["OSM_CACHE_DIR"] = environment["OSM_TMP_DIR"] = home_.path();
    Words words{"weftd", "--config", "weft.yaml", "--state-dir", "state", "--socket", "admin.sock"};
    if (has_partitions_) words = words + Words{"--partitions", "partitions.conf"};
    // With its route cache and a wider window, which are quicker than its defaults.
    if (engine_) {
        words = {"opensm",          "-F", "opensm.conf", "-f", "opensm.log", "-P",
                 "partitions.conf", "-R", *engine_,      "-A", "--maxsmps",  "8"};
    }
    smps_seen_ = smps_before_start_ = trace_->count;
    process_.emplace(test::Command{words, home_.path(), environment});
}

// The kernel would close a dead process's devices. ibsim has to be told.
void Contender::kill() {
    const std::string said = process_->output() + process_->errors();
    process_.reset();
    constexpr std::string_view marker = "attached as client ";
    const std::size_t place = said.find(marker);
    if (place == std::string::npos) throw std::runtime_error{"the manager never attached: " + said};
    fabric_.console(fmt::format("X {}", std::stoi(said.substr(place + marker.size()))));
}

std::string Contender::url() const {
    const std::string log = process_->errors();
    const std::size_t start = log.find("https://");
    return log.substr(start, log.find(',', start) - start);
}

Smps Contender::smps_since(std::size_t first) const {
    return Smps{trace_->entries}.first(trace_->count).subspan(first);
}

std::optional<Smps> Contender::settle(Duration limit) {
    constexpr Duration quiet = 1s;
    for (const TimePoint end = time_now() + limit; time_now() < end;) {
        const std::size_t sent = trace_->count;
        const Duration cpu = usage().cpu;
        std::this_thread::sleep_for(quiet);
        if (!process_->is_running())
            throw std::runtime_error{"the manager has ended: " + process_->output() + process_->errors()};
        if (sent > smps_seen_ && std::ranges::all_of(smps_since(sent), is_routine) &&
            usage().cpu - cpu < quiet / 10)
            return smps_since(std::exchange(smps_seen_, sent));
    }
    return std::nullopt;
}

Usage Contender::usage() const {
    Usage usage = usage_of(*process_);
    usage.peak_mebibytes -= static_cast<double>(smps_since(smps_before_start_).size_bytes()) / (1 << 20);
    return usage;
}

std::string Contender::weftctl(const Words& words) const {
    const test::Outcome outcome =
        test::run({Words{"weftctl", "--socket", "admin.sock"} + words, home_.path()});
    return outcome.output + outcome.errors;
}

}  // namespace weft::compare
