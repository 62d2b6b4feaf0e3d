// Weft beside OpenSM on the same fabric in weft-sim: what each brings up, and what each writes.
#include <random>
#include <regex>

#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <infiniband/mad.h>

#include "base/file.hpp"
#include "interop/rig/ibsim.hpp"
#include "interop/rig/weftd.hpp"
#include "sim/misbehaviour.hpp"
#include "sim/quirks.hpp"

namespace weft::test {
namespace {

class OpenSmOn {
public:
    OpenSmOn(const Ibsim& fabric, const std::string& partitions, const Words& flags)
        : process_(command(fabric, partitions, flags)) {}

    // Where a Set has failed it never says that the subnet is up, and sweeps again at once.
    bool ends_its_sweeps() const {
        return eventually([&] {
            const std::string log = read_text_file(home_.path() / "opensm.log", 1U << 28).value();
            const std::size_t first_failure = log.find("Errors during initialization");
            return log.find("SUBNET UP") != std::string::npos ||
                   log.rfind("Errors during initialization") != first_failure;
        });
    }

private:
    Command command(const Ibsim& fabric, const std::string& partitions, const Words& flags) {
        home_.write("opensm.log", "");
        home_.write("partitions.conf", partitions);
        Environment environment = fabric.environment();
        environment["OSM_CACHE_DIR"] = environment["OSM_TMP_DIR"] = home_.path();
        return {Words{"opensm", "--config", "/dev/null", "--Pconfig", "partitions.conf", "-d2", "-f",
                      home_.path() / "opensm.log"} +
                    flags,
                home_.path(), environment};
    }

    ScratchFolder home_;
    Process process_;
};

constexpr const char* tenant_for_opensm = "Default=0x7fff, ipoib: ALL=full;\ntenant=0x10: ALL_CAS=full;\n";
constexpr const char* tenant_for_weft = R"(partitions:
  - {name: default, pkey: 0x7fff, full: [all], ipoib: true}
  - {name: tenant, pkey: 0x10, full: [hosts], service_level: 1}
)";

unsigned pairs_in_touch(Ibsim& fabric) {
    const std::string line = fabric.console("Reach");
    return static_cast<unsigned>(std::stoul(line.substr(line.find("reach: ") + 7)));
}

// With a tenant, P_Key tables are spared, since isolation rests on them. The managers are on h1.
std::string random_fault(std::mt19937& random, bool has_tenant) {
    const auto among = [&](const auto& choices) { return choices[random() % std::size(choices)]; };
    const std::string node = among(std::array{"leaf1", "leaf2", "leaf3", "spine1", "spine2", "h1", "h6"});
    if (random() % 5 == 0) return fmt::format("Model \"{}\" {}", node, among(sim::quirk_names));
    std::vector attributes{0x10, 0x11, 0x12, 0x14, 0x15, 0x15, 0x15, 0x17, 0x18, 0x19, 0x1b, 0xff17, 0xff90};
    if (!has_tenant) attributes.insert(attributes.end(), 2, 0x16);
    const int attribute = among(attributes);
    const bool is_of_one_port = node[0] != 'h' && attribute >= 0x15 && attribute <= 0x18 && random() % 2 == 0;
    const std::string port = is_of_one_port ? fmt::format("[{}]", random() % 4) : "";
    const std::string_view kind = among(sim::misbehaviour_names);
    const std::string_view method = among(std::array{"get", "set", ""});
    // PortInfo's subnet timeout, error thresholds, HOQLife and LinkDownDefaultState.
    const std::string_view bits =
        attribute == 0x15 ? among(std::array{"", "", "bits 411 5", "bits 424 8", "bits 339 5", "bits 268 4"})
                          : "";
    return fmt::format("Misbehave \"{}\"{} {} attribute {:#x} {} {} ms {}", node, port, kind, attribute,
                       method, bits, among(std::array{60, 150, 250}));
}

class SameFaults : public testing::TestWithParam<unsigned> {};

TEST_P(SameFaults, LeaveNoFewerHostsInTouchUnderWeftThanUnderOpenSm) {
    std::mt19937 random{GetParam()};
    const bool has_tenant = GetParam() % 2 == 0;
    Ibsim ours{leaves_and_spines(3, 2, 2), Simulator::weft_sim};
    Ibsim theirs{leaves_and_spines(3, 2, 2), Simulator::weft_sim};
    Words faults(1 + (random() % 3));
    for (std::string& fault : faults) {
        fault = random_fault(random, has_tenant);
        for (Ibsim* fabric : {&ours, &theirs})
            ASSERT_THAT(fabric->console(fault), testing::Not(testing::HasSubstr("refused")));
    }
    Weftd weftd{ours.environment()};
    if (has_tenant) weftd.write_policy(tenant_for_weft);
    weftd.launch();
    const OpenSmOn opensm{
        theirs, has_tenant ? tenant_for_opensm : "Default=0x7fff, ipoib: ALL=full;\n", {"--qos"}};
    ASSERT_TRUE(opensm.ends_its_sweeps()) << testing::PrintToString(faults);
    const unsigned under_opensm = pairs_in_touch(theirs);
    EXPECT_TRUE(eventually([&] { return pairs_in_touch(ours) >= under_opensm; }))
        << pairs_in_touch(ours) << " against " << under_opensm << " with " << testing::PrintToString(faults);
}

INSTANTIATE_TEST_SUITE_P(Seed, SameFaults, testing::Range(1U, 41U));

struct RecordedSet {
    unsigned attribute = 0;
    unsigned modifier = 0;
    std::array<std::uint8_t, 64> data{};
};
using SetsByNode = std::map<std::string, std::vector<RecordedSet>>;

SetsByNode sets_in(const std::string& console) {
    SetsByNode sets;
    const std::regex line{R"(Set (\S+) (0x\w+) (0x\w+) (\w{128}))"};
    for (std::sregex_iterator match{console.begin(), console.end(), line}; match != std::sregex_iterator{};
         ++match) {
        RecordedSet& set = sets[match->str(1)].emplace_back();
        set.attribute = static_cast<unsigned>(std::stoul(match->str(2), nullptr, 16));
        set.modifier = static_cast<unsigned>(std::stoul(match->str(3), nullptr, 16));
        const std::string hex = match->str(4);
        for (std::size_t index = 0; index < set.data.size(); ++index)
            set.data.at(index) = static_cast<std::uint8_t>(std::stoul(hex.substr(2 * index, 2), nullptr, 16));
    }
    return sets;
}

std::uint64_t field_of(RecordedSet set, int field) {
    std::uint64_t value = 0;
    mad_decode_field(set.data.data(), static_cast<MAD_FIELDS>(field), &value);
    return value;
}

// "LFT", "top", "Armed" and so on. Each counts where it first comes.
std::string step_of(const RecordedSet& set) {
    switch (set.attribute) {
        case IB_ATTR_SWITCH_INFO: return field_of(set, IB_SW_LINEAR_FDB_TOP_F) != 0 ? "top" : "flag";
        case IB_ATTR_PKEY_TBL: return "P_Key";
        case IB_ATTR_LINEARFORWTBL: return "LFT";
        case IB_ATTR_PORT_INFO: break;
        default: return fmt::format("{:#x}", set.attribute);
    }
    const std::array states{"PortInfo", "Down", "Init", "Armed", "Active"};
    return states.at(field_of(set, IB_PORT_STATE_F));
}

Words order_of(const std::vector<RecordedSet>& sets) {
    Words steps;
    for (const RecordedSet& set : sets) {
        if (std::ranges::count(steps, step_of(set)) == 0) steps.push_back(step_of(set));
    }
    return steps;
}

void note_order_differences(const Words& ours, const Words& theirs, std::set<std::string>& differences) {
    const auto their_place = [&](const std::string& step) { return std::ranges::find(theirs, step); };
    for (auto step = ours.begin(); step != ours.end(); ++step) {
        if (their_place(*step) == theirs.end()) differences.insert("only Weft: " + *step);
        for (auto later = step; their_place(*step) != theirs.end() && later != ours.end(); ++later) {
            if (their_place(*later) < their_place(*step)) differences.insert(*step + " before " + *later);
        }
    }
    for (const std::string& step : theirs) {
        if (std::ranges::count(ours, step) == 0) differences.insert("only OpenSM: " + step);
    }
}

// By attribute, port and step, the last Set.
std::map<std::tuple<unsigned, unsigned, std::string>, RecordedSet> last_of_each(
    const std::vector<RecordedSet>& sets) {
    std::map<std::tuple<unsigned, unsigned, std::string>, RecordedSet> last;
    for (const RecordedSet& set : sets)
        last[{set.attribute, set.modifier & 0x7fff'ffffU, step_of(set)}] = set;
    return last;
}

void note_field_differences(const RecordedSet& ours, const RecordedSet& theirs,
                            std::set<std::string>& differences) {
    if (ours.modifier != theirs.modifier) differences.insert("bit 31");
    if (ours.attribute == IB_ATTR_PKEY_TBL && ours.data != theirs.data) differences.insert("P_Key entries");
    if (ours.attribute != IB_ATTR_PORT_INFO && ours.attribute != IB_ATTR_SWITCH_INFO) return;
    const bool is_port = ours.attribute == IB_ATTR_PORT_INFO;
    for (int field = is_port ? IB_PORT_FIRST_F : IB_SW_FIRST_F;
         field < (is_port ? IB_PORT_LAST_F : IB_SW_LAST_F); ++field) {
        // Each manager chooses its own LIDs.
        const bool is_a_lid =
            field == IB_PORT_LID_F || field == IB_PORT_SMLID_F || field == IB_SW_LINEAR_FDB_TOP_F;
        // LocalPortNum cannot be set. Both echo it, so it tells only by which spine their Get came.
        if (!is_a_lid && field != IB_PORT_LOCAL_PORT_F && field_of(ours, field) != field_of(theirs, field))
            differences.insert(mad_field_name(static_cast<MAD_FIELDS>(field)));
    }
}

std::set<std::string> differences_between(const SetsByNode& ours, const SetsByNode& theirs) {
    std::set<std::string> differences;
    for (const auto& [node, their_sets] : theirs) {
        const std::vector<RecordedSet> our_sets =
            ours.contains(node) ? ours.at(node) : std::vector<RecordedSet>{};
        note_order_differences(order_of(our_sets), order_of(their_sets), differences);
        const auto our_last = last_of_each(our_sets);
        for (const auto& [key, set] : last_of_each(their_sets)) {
            if (our_last.contains(key)) note_field_differences(our_last.at(key), set, differences);
        }
    }
    for (const auto& [node, our_sets] : ours) {
        if (!theirs.contains(node)) note_order_differences(order_of(our_sets), {}, differences);
    }
    return differences;
}

// Each of these stands in docs/dev/opensm-differences.md with its reason.
const std::set<std::string> known_differences{
    "PortInfo before P_Key", "LFT before top", "only OpenSM: LFT", "bit 31",
    "ClientReregister",      "Mkey",           "MkeyLeasePeriod",  "ProtectBits"};

TEST(SameEvents, GiveTheSameSetsButForTheDocumentedDifferences) {
    Ibsim ours{leaves_and_spines(2, 2, 2), Simulator::weft_sim};
    Ibsim theirs{leaves_and_spines(2, 2, 2), Simulator::weft_sim};
    std::set<std::string> differences;
    const auto compare = [&](const std::string& command, unsigned pairs, const std::function<void()>& start) {
        std::array<SetsByNode, 2> sets;
        const std::array from{ours.process().output_size(), theirs.process().output_size()};
        for (Ibsim* fabric : {&ours, &theirs}) fabric->console(command);
        start();
        for (const std::size_t side : {0, 1}) {
            Ibsim& fabric = side == 0 ? ours : theirs;
            ASSERT_TRUE(eventually([&] {
                return pairs_in_touch(fabric) == pairs &&
                       fabric.console("Dump").find("Init") == std::string::npos &&
                       fabric.console("Dump").find("Armed") == std::string::npos;
            })) << command;
            sets.at(side) = sets_in(fabric.process().output(from.at(side)));
            ASSERT_THAT(sets.at(side), testing::Not(testing::IsEmpty()));
        }
        differences.merge(differences_between(sets[0], sets[1]));
    };
    for (Ibsim* fabric : {&ours, &theirs}) fabric->console("Unlink \"h4\"");
    Weftd weftd{ours.environment()};
    weftd.write_policy(
        "partitions:\n  - {name: default, pkey: 0x7fff, full: [all]}\n  - {name: tenant, pkey: 0x10, full: "
        "[hosts]}\n");
    std::optional<OpenSmOn> opensm;
    compare("Verbose 1", 3, [&] {
        weftd.launch();
        opensm.emplace(theirs, tenant_for_opensm, Words{});
    });
    compare("ReLink \"h4\"", 6, [] {});
    compare("Reboot \"leaf2\"", 6, [] {});
    EXPECT_THAT(differences, testing::IsSubsetOf(known_differences));
}

}  // namespace
}  // namespace weft::test
