// Preloaded in front of libibumad, so that tests need not take the manager's word for what it sends.
//
//   TAP_FILE    gets a G for each SMP Get that is sent, an S for each SMP Set, and a C for each of
//               congestion control
//   TAP_TRACE   gets their times and attributes; it must have the size of a Trace already
//   TAP_FAULT   no_devices or no_permission
#include <cerrno>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include <dlfcn.h>
#include <fcntl.h>
#include <infiniband/umad.h>
#include <sys/mman.h>
#include <unistd.h>

#include "interop/tap/trace.hpp"

namespace {

using weft::test::Trace;

template <class Function>
Function* original(Function* /*ours*/, const char* name) {
    return reinterpret_cast<Function*>(::dlsym(RTLD_NEXT, name));
}

bool has_fault(std::string_view name) {
    const char* fault = ::secure_getenv("TAP_FAULT");
    return fault != nullptr && fault == name;
}

void record(char letter) {
    static const char* const path = ::secure_getenv("TAP_FILE");
    static const int file = path == nullptr ? -1 : ::open(path, O_WRONLY | O_APPEND | O_CREAT, 0600);
    if (file >= 0 && ::write(file, &letter, 1) != 1) std::abort();
}

Trace* map_trace() {
    const char* path = ::secure_getenv("TAP_TRACE");
    if (path == nullptr) return nullptr;
    void* mapped =
        ::mmap(nullptr, sizeof(Trace), PROT_READ | PROT_WRITE, MAP_SHARED, ::open(path, O_RDWR), 0);
    if (mapped == MAP_FAILED) std::abort();
    // Pages that were read ahead would count as the manager's memory.
    ::madvise(mapped, sizeof(Trace), MADV_RANDOM);
    return static_cast<Trace*>(mapped);
}

void note_time(std::uint16_t attribute, bool is_set) {
    // NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): a preloaded library has no other
    // place
    static Trace* const trace = map_trace();
    if (trace == nullptr) return;
    const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
    trace->entries.at(trace->count++) = {now.count(), attribute, is_set};
}

int fail_with(int error_number) {
    errno = error_number;
    return -EIO;
}

}  // namespace

extern "C" {

int umad_send(int portid, int agentid, void* umad, int length, int timeout_ms, int retries) {
    const auto* mad = static_cast<const std::uint8_t*>(umad_get_mad(umad));
    const bool is_smp = (mad[1] & 0x7f) == 0x01;
    const bool is_set = mad[3] == 0x02;
    if (is_smp && (is_set || mad[3] == 0x01)) {
        record(is_set ? 'S' : 'G');
        note_time(static_cast<std::uint16_t>(mad[16] << 8 | mad[17]), is_set);
    }
    if (mad[1] == 0x21 && is_set) record('C');
    static const auto send = original(umad_send, "umad_send");
    return send(portid, agentid, umad, length, timeout_ms, retries);
}

umad_device_node* umad_get_ca_device_list() {
    if (has_fault("no_devices")) return nullptr;
    return original(umad_get_ca_device_list, "umad_get_ca_device_list")();
}

int umad_open_port(const char* ca_name, int portnum) {
    if (has_fault("no_permission")) return fail_with(EACCES);
    return original(umad_open_port, "umad_open_port")(ca_name, portnum);
}
}
