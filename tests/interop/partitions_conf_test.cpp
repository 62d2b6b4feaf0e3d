// One partitions.conf gives every end port the same keys under OpenSM and under Weft.
#include <array>
#include <regex>

#include "interop/rig/ibsim.hpp"
#include "interop/rig/matchers.hpp"
#include "interop/rig/weftd.hpp"

namespace weft::test {
namespace {

using KeysByNode = std::map<std::string, std::set<unsigned>>;

struct ConfFile {
    const char* name;
    const char* text;  // {h2} is that port's GUID, and {h3:d} the same in decimal; the manager runs on h1
    bool allow_both_pkeys = false;
};

std::ostream& operator<<(std::ostream& out, const ConfFile& file) {
    return out << file.name;
}

constexpr auto conf_files = std::to_array<ConfFile>({
    {"Keywords", R"(
        Default=0x7fff, ipoib : ALL, ALL_SWITCHES=full, SELF=full ;
        all=0x10 : ALL=full ;
        hosts=0x11 : ALL_CAS=full, ALL_SWITCHES ;
        routers=0x12 : SELF, ALL_ROUTERS=full ;
        nobody=0x13 : NONE ;
        empty=0x14 : ;
    )"},
    {"NumbersAndLayout", R"(
        # No rule for the default partition.
        top-bit = 0x80AB : {h2} = full , {h3:d} ;  decimal=300:{h4}=limi,{leaf1}=f;
        my tenant=0x20, defmember=full :   # members follow
            {h2},
            {h3}=limited
            {h4}, 0x123456 ;
    )"},
    {"NamesAndKeysLeftOut", R"(
        Default : {h2}=full ;
        taken=2 : {h2} ;
        first, ipoib : {h2}=full ;
        third=0x8000 : {h3}=full ;
        first : {h4} ;
        : {h4}=full ;
        0x30 : {h2} ;
        =0x31 : {h3} ;
        same-as-third=3 : {h2} ;
    )"},
    {"MergedDefinitions", R"(
        io=0x80, defmember=full : {h2}, {h3} ;
        other-name=0x8080 : {h4}, {h3} ;
        io=0x81, indx0 : {h2}=full, {h3} ;
        self=0x82 : SELF=full ;
        self=0x82 : ALL=limited ;
    )"},
    {"LaterMentionsWin", R"(
        Default=0xffff : ALL=full, {h3}=limited ;
        a=0x10 : ALL=full, ALL_SWITCHES=limited, {h2} ;
        b=0x11 : {h2}=full, {leaf1}=full, ALL_CAS, {h3}=full ;
        c=0x12 : SELF=full, {h1}, {h2}=full ;
    )"},
    {"Multicast", R"(
        Default=0x7fff, ipoib, rate=3, mtu=4, scope=2, scope=5 :
            mgid=ff12:401b::0707, sl=1  # IPv4
            mgid=ff12::1, Q_Key=0xDEADBEEF, rate=3, mtu=2, TClass=1, FlowLabel=2
            ALL=full ;
        a=0x10, ipoib, sl=1, Q_Key=0x1234 : {h2}=full, mgid=ff12:601b::16
            {h3} ;
    )"},
    {"Both", R"(
        Default=0x7fff : ALL, SELF=full, {h2}=both ;
        a=0x10, defmember=both : {h2}, {h3}=full, {h4}=limited ;
        b=0x11 : ALL, ALL_CAS=both ;
        c=0x12 : ALL_CAS=both, {h3}=full, {h4} ;
    )",
     true},
});

Wiring conf_wiring() {
    return leaves_and_spines(2, 1, 2);
}

std::string with_guids(const char* text) {
    const Wiring wiring = conf_wiring();
    std::string filled = text;
    for (const std::string node : {"h1", "h2", "h3", "h4", "leaf1"}) {
        const Guid guid = wiring.port_guid({node});
        filled = std::regex_replace(filled, std::regex{fmt::format(R"(\{{{}\}})", node)}, to_string(guid));
        filled = std::regex_replace(filled, std::regex{fmt::format(R"(\{{{}:d\}})", node)},
                                    std::to_string(guid.value()));
    }
    return filled;
}

KeysByNode keys_on(const Ibsim& fabric) {
    KeysByNode keys;
    for (const auto& [node, lid] : fabric.lids())
        keys[node] = fabric.pkeys(node, node.starts_with('h') ? 1 : 0);
    return keys;
}

KeysByNode keys_under_opensm(const std::string& text, bool allow_both_pkeys) {
    const Ibsim fabric{conf_wiring()};
    const ScratchFolder home;
    Environment environment = fabric.environment();
    environment["OSM_CACHE_DIR"] = environment["OSM_TMP_DIR"] = home.path();
    Words words{"opensm", "--once",     "--config",  "/dev/null",
                "-f",     "opensm.log", "--Pconfig", home.write("partitions.conf", text)};
    if (allow_both_pkeys) words.emplace_back("--allow_both_pkeys");
    const Outcome outcome = run({words, home.path(), environment});
    EXPECT_THAT(outcome, ExitsWith(0));
    EXPECT_THAT(outcome.errors, testing::Not(testing::HasSubstr("PARSE ERROR")));
    return keys_on(fabric);
}

KeysByNode keys_under_weft(const std::string& text) {
    const Ibsim fabric{conf_wiring()};
    Weftd weftd{fabric.environment()};
    weftd.write_policy(text);
    weftd.start();
    return keys_on(fabric);
}

class PartitionsConf : public testing::TestWithParam<ConfFile> {};

TEST_P(PartitionsConf, GivesTheSameKeysAsUnderOpenSm) {
    const std::string text = with_guids(GetParam().text);
    const KeysByNode wanted = keys_under_opensm(text, GetParam().allow_both_pkeys);
    ASSERT_EQ(wanted.size(), 7U);
    ASSERT_GT(wanted.at("h2").size(), 1U) << "OpenSM fell back to its default";
    EXPECT_EQ(keys_under_weft(text), wanted);
}

INSTANTIATE_TEST_SUITE_P(Grammar, PartitionsConf, testing::ValuesIn(conf_files),
                         testing::PrintToStringParamName());

TEST(PolicyAsSaved, GivesTheSameKeysAsACleanFileInEitherFormat) {
    const char* conf = "tenant=0xab : {h2}=full,\n {h3} ;\n";
    const char* yaml = "partitions:\n- name: tenant\n  pkey: 0xab\n  full: [{h2}]\n  limited: {h3}\n";
    const KeysByNode wanted = keys_under_weft(with_guids(conf));
    ASSERT_THAT(wanted.at("h2"), testing::UnorderedElementsAre(0x7fff, 0x80ab));
    for (const char* clean : {conf, yaml}) {
        std::string saved =
            "\xef\xbb\xbf" + std::regex_replace(with_guids(clean), std::regex{"\n"}, " \t\r\n");
        saved = std::regex_replace(std::regex_replace(saved, std::regex{"0xab"}, "0XAB"), std::regex{"2c9"},
                                   "2C9");
        EXPECT_EQ(keys_under_weft(saved), wanted) << saved;
    }
}

}  // namespace
}  // namespace weft::test
