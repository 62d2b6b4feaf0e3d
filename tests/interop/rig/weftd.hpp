// weftd as an administrator runs it, and weftctl to talk to it.
#pragma once

#include <optional>
#include <string>

#include <nlohmann/json.hpp>

#include "interop/rig/process.hpp"
#include "support/scratch.hpp"

namespace weft::test {

using Json = nlohmann::json;

// One installation: its files outlive a run, so it can be started again. A failed test shows its log.
// WEFT_TEST_DAEMON may give the path of another build of the daemon.
class Weftd {
public:
    // With no environment from a simulator, it sees no devices at all, whatever this machine has.
    explicit Weftd(Environment environment = {{"TAP_FAULT", "no_devices"}});
    Weftd(const Weftd&) = delete;
    Weftd& operator=(const Weftd&) = delete;
    ~Weftd();

    const ScratchFolder& home() const { return home_; }
    Process& process() { return process_.value(); }

    void write_policy(const std::string& yaml);   // and pass it from now on
    void write_secrets(const std::string& yaml);  // likewise
    void launch(const Words& flags = {});
    void start(const Words& flags = {}, const std::string& state = "master");  // and wait for that state
    Outcome stop();

    Outcome control(const Words& words) const;  // weftctl
    Json ask(const Words& words) const;         // weftctl --json; null if it printed nothing
    void wait_for_next_image() const;           // one whose sweep began after this call

    // Counted outside the daemon, over all its runs.
    std::size_t gets_sent() const { return count_sent('G'); }
    std::size_t sets_sent() const { return count_sent('S'); }
    std::size_t congestion_sets_sent() const { return count_sent('C'); }

private:
    std::size_t count_sent(char letter) const;

    ScratchFolder home_;
    Environment environment_;
    bool has_policy_ = false;
    bool has_secrets_ = false;
    std::optional<Process> process_;

public:
    std::filesystem::path socket = home_.path() / "admin.sock";
    std::filesystem::path state_folder = home_.path() / "state";
};

}  // namespace weft::test
