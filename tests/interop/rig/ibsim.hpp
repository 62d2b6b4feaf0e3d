// A running ibsim of the test's own, or weft-sim in its place, and what the stock tools say about it.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "interop/rig/process.hpp"
#include "interop/rig/wiring.hpp"
#include "support/scratch.hpp"

namespace weft::test {

enum class Simulator : std::uint8_t { ibsim, weft_sim };

class Ibsim {
public:
    explicit Ibsim(Wiring wiring, Simulator simulator = Simulator::ibsim);
    // From the text of a topology file, which may be of any size. It has no wiring() then.
    explicit Ibsim(const std::string& topology, Simulator simulator = Simulator::ibsim);

    const Wiring& wiring() const { return wiring_; }
    Process& process() { return process_; }
    // Returns once the simulator has carried the command out, with what it has printed since.
    std::string console(const std::string& line);

    // What puts a libibumad program on the fabric, at this node or at the first.
    Environment environment(const std::string& node = {}) const;
    // The output of a stock tool that must succeed.
    std::string tool(const Words& words) const;

    // By ibnetdiscover: the LID of every node, or of its last port.
    std::map<std::string, unsigned> lids() const;
    // By iblinkinfo: how many cable ends are in each state.
    std::map<std::string, std::size_t> link_states() const;
    // By ibtracert: the nodes that a packet enters on its way. Empty if it does not arrive.
    Words trace(unsigned from_lid, unsigned to_lid) const;
    // By smpquery: the keys in a port's table.
    std::set<unsigned> pkeys(const std::string& node, unsigned port = 1) const;
    // By saquery, which waits 50 ms for the answer.
    bool is_given_path(unsigned from_lid, unsigned to_lid) const;
    // The ports know that host as their manager, and it answers for a path from h1 to h3.
    bool is_served_by(const std::string& host) const;

private:
    Outcome attempt(const Words& words) const;

    Wiring wiring_;
    ScratchFolder folder_;
    Process process_;
    unsigned commands_ = 0;
};

}  // namespace weft::test
