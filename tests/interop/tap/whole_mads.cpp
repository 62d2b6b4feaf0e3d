// Preloaded behind ibsim's library, which drops the last 32 bytes of every MAD that it receives. This sees
// them on the simulator's socket, and puts them back.
#include <algorithm>
#include <cstddef>
#include <map>
#include <mutex>
#include <string>

#include <dlfcn.h>
#include <infiniband/umad.h>
#include <unistd.h>

namespace {

constexpr std::size_t envelope_size = 32;  // of a message on the socket
constexpr std::size_t kept_size = 224;
constexpr std::size_t mad_size = 256;

struct Tails {
    std::mutex lock;
    std::map<std::string, std::string> by_head;
};

// Never destroyed, since the library's thread outlives main.
Tails& tails() {
    static auto* const all = new Tails;
    return *all;
}

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's are reserved
extern "C" ssize_t read(int file, void* buffer, std::size_t size) {
    static auto* const original = reinterpret_cast<decltype(read)*>(::dlsym(RTLD_NEXT, "read"));
    const ssize_t count = original(file, buffer, size);
    if (size == envelope_size + mad_size && count == static_cast<ssize_t>(size)) {
        const char* mad = static_cast<const char*>(buffer) + envelope_size;
        const std::scoped_lock guard{tails().lock};
        tails().by_head[{mad, kept_size}] = {mad + kept_size, mad + mad_size};
    }
    return count;
}

extern "C" int umad_recv(int portid, void* umad, int* length, int timeout_ms) {
    static auto* const original = reinterpret_cast<decltype(umad_recv)*>(::dlsym(RTLD_NEXT, "umad_recv"));
    const int agent = original(portid, umad, length, timeout_ms);
    if (agent < 0 || *length < static_cast<int>(mad_size)) return agent;
    char* mad = static_cast<char*>(umad_get_mad(umad));
    const std::scoped_lock guard{tails().lock};
    if (const auto tail = tails().by_head.extract({mad, kept_size}))
        std::ranges::copy(tail.mapped(), mad + kept_size);
    return agent;
}
