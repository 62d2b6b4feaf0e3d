#include "sm/smp/workarounds.hpp"

#include <algorithm>

namespace weft::sm {

WorkaroundTerms terms_of(Workaround kind) {
    using enum Workaround;
    using enum Retry;
    constexpr auto error = Problem::Severity::error;
    switch (kind) {
        case set_answer: return {"Sets are confirmed by a Get, since their answers are wrong"};
        case description: return {"the NodeDescription cannot be read, so no name in the policy matches it"};
        case port_info:
            return {"PortInfo cannot be read, so the link is not brought up", after_clearing, error};
        case port_state: return {"PortState is taken from the switch's end of the link"};
        case extended_speeds: return {"PortInfo is asked for without extended speeds"};
        case tuning: return {"lifetimes and error thresholds are left as they are"};
        case link_parameters: return {"NeighborMTU and OperationalVLs are left as they are"};
        case high_limit: return {"VLHighLimit is left as it is"};
        case client_reregister: return {"ClientReregister is not sent", after_clearing};
        case enforcement:
            return {"partitions are not enforced, which will matter once there are tenants", after_clearing};
        case m_key: return {"the M_Key is left as it is", after_clearing};
        case address: return {"a LID, LMC, MasterSMLID or GID prefix is not kept"};
        case port_state_change: return {"PortStateChange does not clear, so each poll reads the ports"};
        case packet_life: return {"LifeTimeValue is left as it is"};
        case invalid_lft_top: return {"a LinearFDBTop above 0xbfff is read as 0"};
        case lft_top:
            return {"LinearFDBTop is refused or reads back wrong, so routes avoid the switch where they can",
                    until_success, error};
        case lft_order: return {"LinearFDBTop is raised before the LFT is written"};
        case lft_read: return {"the LFT cannot be read, and is taken on trust"};
        case lft:
            return {"the LFT is refused or reads back wrong, so routes avoid the switch where they can",
                    until_success, error};
        case mft_top: return {"MulticastFDBTop is not used"};
        case mft_read: return {"the MFT cannot be read back, and is taken on trust"};
        case mft:
            return {"the MFT is refused, so multicast avoids the switch where it can", after_clearing, error};
        case pkey_read: return {"the P_Key table cannot be read, so only the answer to a Set confirms it"};
        case pkey_table:
            return {
                "the P_Key table is refused or reads back wrong, which will matter once there are tenants",
                after_clearing};
        case pkey_pair: return {"of a full and a limited P_Key, only the full one is written"};
        case lanes: return {"SL-to-VL or VL arbitration tables are left as they are", after_clearing};
        case wildcards: break;
    }
    return {"SL-to-VL tables are written one by one"};
}

namespace {

bool is_final(const std::pair<const Workarounds::Key, std::string>& entry) {
    return terms_of(entry.first.first).retry == Retry::never;
}

}  // namespace

bool Workarounds::awaits_retry() const {
    return next_retry_ != TimePoint{} || !std::ranges::all_of(evidence_, is_final);
}

bool Workarounds::take_retry(TimePoint now) {
    if (std::ranges::all_of(evidence_, is_final)) {
        next_retry_ = {};
        wait_ = first_wait;
        return false;
    }
    if (now < next_retry_) return false;
    next_retry_ = now + wait_;
    wait_ = std::min(2 * wait_, longest_wait);
    return true;
}

}  // namespace weft::sm
