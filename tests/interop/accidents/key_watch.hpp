// Reads the P_Key tables of all hosts, and of the switch ports that face them, every few milliseconds.
#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>
#include <thread>

#include "interop/rig/ibsim.hpp"

namespace weft::test {

using Keys = std::set<std::string>;  // as the simulator prints them: "0x8010"

// Each port has a table that is expected of it. A step away from that table fails the test: gaining what
// it lacks, or losing what it has. A switch port's enforcement bits count as entries of its table.
class KeyWatch {
public:
    explicit KeyWatch(Ibsim& fabric) : fabric_(fabric) {}

    // This host's membership of the default partition may change between full and limited.
    void allow_manager_on(const std::string& host);

    void start();  // expects the tables as they are now
    void pause();
    void resume();  // what was expected before the pause is expected again

    // From now on this host is to have these keys besides the default one.
    void expect(const std::string& host, const Keys& tenant_keys);
    Words differences();  // between the tables and what is expected
    Keys tenant_keys(const std::string& host);

    // The watch shares the simulator's console, so commands must go through it.
    std::string console(const std::string& line);

private:
    struct Port {
        std::string host;
        bool is_on_switch = false;
        auto operator<=>(const Port&) const = default;
    };
    using Tables = std::map<Port, Keys>;

    static std::string name_of(const Port& port);
    Tables parse(const std::string& dump) const;
    void look();

    Ibsim& fabric_;
    std::mutex mutex_;
    std::set<std::string> managers_;
    std::string last_dump_;
    Tables seen_;
    Tables expected_;
    std::jthread thread_;
};

}  // namespace weft::test
