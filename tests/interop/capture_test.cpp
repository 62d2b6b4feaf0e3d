// weftctl capture, as tshark reads it.
#include <sstream>

#include "interop/rig/ibsim.hpp"
#include "interop/rig/matchers.hpp"
#include "interop/rig/weftd.hpp"

namespace weft::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;

class Capture : public testing::Test {
protected:
    // The different numbers that the fields show, in the packets that pass the filter.
    std::set<std::uint64_t> decoded(const std::string& filter, const std::string& field) const {
        const Outcome outcome =
            run({{"tshark", "-r", file, "-Y", filter, "-T", "fields", "-E", "aggregator=/s", "-e", field},
                 weftd.home().path(),
                 {{"HOME", weftd.home().path()}}});
        EXPECT_EQ(outcome.status, 0) << outcome;
        std::set<std::uint64_t> values;
        std::istringstream words{outcome.output};
        for (std::string word; words >> word;) values.insert(std::stoull(word, nullptr, 0));
        return values;
    }

    Ibsim fabric{leaves_and_spines(2, 2, 2), Simulator::weft_sim};
    Weftd weftd{fabric.environment()};
    std::string file = weftd.home().path() / "mads.pcap";
};

TEST_F(Capture, OfAColdStartAndEveryRecordIsDecodedAndShowsNoKey) {
    weftd.write_policy(
        "partitions:\n  - {name: default, pkey: 0x7fff, full: [all], ipoib: true}\n"
        "  - {name: red, pkey: 0x10, full: [h2, h3], service_level: 1}\n");
    weftd.write_secrets("sa_key: 0x1122334455667788\n");
    weftd.start({"--capture"});
    const std::map<std::string, unsigned> lids = fabric.lids();
    const std::set<std::uint64_t> records{0x01, 0x11, 0x12, 0x13, 0x14, 0x15, 0x17, 0x18,
                                          0x20, 0x30, 0x31, 0x33, 0x35, 0x36, 0x38, 0xf3};
    for (const char* record : {"CPI", "NR", "PIR", "SL2VL", "SWIR", "LFTR", "MFTR", "SMIR", "LR", "GIR", "SR",
                               "PKTR", "VLAR", "MCMR", "IIR"})
        fabric.tool({"saquery", "--smkey", "0x1122334455667788", record});
    fabric.tool({"saquery", "--src-to-dst", fmt::format("{}:{}", lids.at("h1"), lids.at("h4"))});
    ASSERT_THAT(weftd.control({"capture", file, "--for", "100ms"}), ExitsSaying(0, "MADs to"));

    EXPECT_THAT(decoded("_ws.malformed || _ws.expert.severity >= warning || !infiniband.mad.attributeid",
                        "frame.number"),
                IsEmpty());
    const std::string sa_answers = "infiniband.mad.mgmtclass == 3 && infiniband.mad.method >= 0x80";
    EXPECT_EQ(decoded(sa_answers, "infiniband.mad.attributeid"), records);

    std::set<std::uint64_t> all_lids;
    for (const auto& [node, lid] : lids) all_lids.insert(lid);
    const std::string sets = "infiniband.mad.mgmtclass == 0x81 && infiniband.mad.method == 2";
    EXPECT_EQ(decoded(sets + " && infiniband.portinfo.lid != 0", "infiniband.portinfo.lid"), all_lids);
    EXPECT_THAT(decoded(sets + " && infiniband.portinfo.lid != 0", "infiniband.portinfo.mastersmlid"),
                ElementsAre(lids.at("h1")));
    EXPECT_THAT(decoded(sets, "infiniband.switchinfo.linearfdbtop"), Contains(*all_lids.rbegin()));
    EXPECT_THAT(decoded(sets, "infiniband.p_keytable.p_keybase"), ElementsAre(0, 0x10, 0x7fff));
    EXPECT_THAT(decoded(sa_answers, "infiniband.nodeinfo.portguid"),
                Contains(fabric.wiring().port_guid({"h1"}).value()));
    EXPECT_THAT(decoded(sa_answers, "infiniband.pathrecord.dlid"), ElementsAre(lids.at("h4")));
    EXPECT_THAT(decoded(sa_answers, "infiniband.mcmemberrecord.q_key"), testing::IsSubsetOf({0U, 0x0b1bU}));

    for (const char* key : {"infiniband.smplid.mkey", "infiniband.portinfo.m_key", "infiniband.sa.smkey"})
        EXPECT_THAT(decoded("infiniband", key), ElementsAre(0)) << key;
}

TEST_F(Capture, RefusesALengthPastItsLimit) {
    weftd.start();
    EXPECT_THAT(weftd.control({"capture", file, "--for", "1h"}), ExitsSaying(1, "at most 10 minutes"));
}

}  // namespace
}  // namespace weft::test
