// Preloaded in front of libibumad, so that tests need not take the manager's word for what it sends.
//
//   TAP_FILE    gets a G for each SMP Get that is sent, and an S for each SMP Set
//   TAP_FAULT   no_devices, no_permission or device_removed
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include <dlfcn.h>
#include <fcntl.h>
#include <infiniband/umad.h>
#include <unistd.h>

namespace {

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

int fail_with(int error_number) {
    errno = error_number;
    return -EIO;
}

}  // namespace

extern "C" {

int umad_send(int portid, int agentid, void* umad, int length, int timeout_ms, int retries) {
    const auto* mad = static_cast<const std::uint8_t*>(umad_get_mad(umad));
    const bool is_smp = (mad[1] & 0x7f) == 0x01;
    if (is_smp && mad[3] == 0x01) record('G');
    if (is_smp && mad[3] == 0x02) record('S');
    return original(umad_send, "umad_send")(portid, agentid, umad, length, timeout_ms, retries);
}

int umad_recv(int portid, void* umad, int* length, int timeout_ms) {
    if (has_fault("device_removed")) return fail_with(EIO);
    return original(umad_recv, "umad_recv")(portid, umad, length, timeout_ms);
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
