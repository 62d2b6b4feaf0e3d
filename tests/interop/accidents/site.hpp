// A site as a new user sets it up: tenants, and otherwise default settings.
#pragma once

#include "interop/accidents/key_watch.hpp"
#include "interop/rig/matchers.hpp"
#include "interop/rig/weftd.hpp"

namespace weft::test {

// The full members' keys. The policy file has red and blue; tests make green.
constexpr const char* red = "0x8010";
constexpr const char* blue = "0x8020";
constexpr const char* green = "0x8030";

// Twice as long as a standby waits for a silent master.
constexpr Duration soon = 10s;

// Whether the condition holds for a second, which is four polls between managers.
[[nodiscard]] bool stays(const std::function<bool()>& condition);

// Each of these waits for what it names. If that does not come, it gives the last status.
testing::AssertionResult becomes(const Weftd& weftd, const std::string& state);
testing::AssertionResult becomes_healthy(const Weftd& weftd);
testing::AssertionResult reports_problem(const Weftd& weftd, const std::string& code);
testing::AssertionResult reports_warning(const Weftd& weftd, const std::string& code);
testing::AssertionResult sees_standby(const Weftd& weftd);
testing::AssertionResult holds(const Weftd& weftd);  // master, and unhealthy with policy_on_hold

Json status_of(const Weftd& weftd);
std::optional<std::string> message_of(const Weftd& weftd, const std::string& code);  // error or warning
Words partitions_of(const Weftd& weftd);
Words audit_trail_of(const Weftd& weftd);  // each entry as JSON text, newest first
std::string bytes_of(const std::filesystem::path& file);

MATCHER_P(Says, pattern, "") {
    return testing::Value(arg.output + arg.errors, testing::ContainsRegex(pattern));
}

// Hosts h1 to h4 are on leaf1, and h5 to h8 on leaf2. GUIDs rise with the hosts' numbers.
class Site : public testing::Test {
protected:
    static constexpr const char* policy =
        "partitions:\n"
        "  - {name: red, pkey: 0x10, full: [h3, h4]}\n"
        "  - {name: blue, pkey: 0x20, full: [h5, h6]}\n";

    Site();
    void TearDown() override;  // the tables must be as expected

    void bring_up(const Words& flags = {});  // starts the master, and then the watch
    void move_h4_to_blue();                  // through the API
    void create_green_with_h8();             // likewise
    void enrol(const Weftd& standby) const;

    testing::AssertionResult keys_settle();   // at what is expected
    testing::AssertionResult fabric_is_up();  // by the simulator's checker
    bool has_m_key(const std::string& node) const;

    Outcome on(const std::string& host, const Words& words) const;  // a stock tool
    std::string guid(const std::string& host) const;
    std::string lid(const std::string& node) const;

    ScratchFolder elsewhere;
    Ibsim fabric{leaves_and_spines(2, 3, 4), Simulator::weft_sim};
    Weftd master{fabric.environment("h2")};
    KeyWatch keys{fabric};
};

}  // namespace weft::test
