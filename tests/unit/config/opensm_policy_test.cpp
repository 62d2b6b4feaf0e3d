#include <random>

#include "config/policy_writer.hpp"
#include "support/matchers.hpp"
#include "support/scratch.hpp"

namespace weft::config {
namespace {

constexpr std::string_view site_conf = R"(# A site's file
Default=0x7fff, ipoib, mtu=5, rate=7 :
    mgid=ff12:401b::1, sl=1  # all hosts
    ALL, ALL_SWITCHES=full, SELF=full ;
tenant=0x80ab, indx0, defmember=full, sl=2 : 0x2c903000000af, 34=limi,
    0x23=both
    ;
)";

Result<Policy> conf_of(std::string_view text) {
    return parse_policy(text, "p.conf");
}

void expect_means(std::string_view conf, std::string_view partitions) {
    const Result<Policy> policy = conf_of(conf);
    ASSERT_TRUE(policy) << policy.error().message;
    EXPECT_EQ(to_yaml(*policy), to_yaml(conf_of(fmt::format("partitions: [{}]", partitions)).value()))
        << conf;
}

void expect_refused(std::string_view text, const char* words) {
    const Result<Policy> policy = conf_of(text);
    ASSERT_FALSE(policy) << text;
    EXPECT_THAT(policy.error().message, testing::HasSubstr(words));
}

TEST(OpenSmPolicy, ReadsFlagsMembersAndGroups) {
    expect_means(site_conf, R"(
      {name: Default, pkey: 0x7fff, limited: all, full: switches, ipoib: {mtu: 4096, rate: 40Gb/s},
       multicast: [{mgid: "ff12:401b::1", mtu: 4096, rate: 40Gb/s, service_level: 1}]},
      {name: tenant, pkey: 0xab, full: 0x2c903000000af, limited: 0x22, both: 0x23, index0: true, service_level: 2})");
}

TEST(OpenSmPolicy, AFileSavedOnWindowsMeansTheSame) {
    std::string saved = "\xef\xbb\xbf";
    for (const char letter : site_conf) saved += letter == '\n' ? " \t\r\n\r\n" : std::string(1, letter);
    saved.replace(saved.find("0x80ab"), 6, "0X80AB");
    const test::ScratchFolder folder;
    EXPECT_EQ(load_policy(folder.write("any-name.yaml", saved)), conf_of(site_conf).value());
}

TEST(OpenSmPolicy, DefinitionsOfOneKeyMergeUnderTheFirstName) {
    expect_means("a=1, defmember=full: 0x21; b=0x8001, ipoib: 0x22; a: 0x23=full, NONE;",
                 "{name: a, pkey: 1, full: [0x21, 0x23], limited: 0x22, ipoib: true}");
}

TEST(OpenSmPolicy, AKeyLeftOutIsTheLowestFreeOne) {
    expect_means("a=2:; b:; c=0:; :; 0x10:; =17:;",
                 "{name: a, pkey: 2}, {name: b, pkey: 1}, {name: c, pkey: 3}, {name: 0004, pkey: 4},"
                 "{name: 0010, pkey: 0x10}, {name: 0011, pkey: 0x11}");
    expect_refused("a=1:; a=2:; a: ALL;", "names both 0x0001 and 0x0002");
}

TEST(OpenSmPolicy, NamesAreMadePlainAndUnique) {
    expect_means(
        "my net=1:; a-0003=4:; a=2:; A=3:;",
        "{name: my_net, pkey: 1}, {name: a-0003, pkey: 4}, {name: a, pkey: 2}, {name: A-0003-2, pkey: 3}");
}

TEST(OpenSmPolicy, TheLastMentionOfAPortWins) {
    expect_means("a=1: 0x21=full, 0x22=full, 0x21;", "{name: a, pkey: 1, full: 0x22, limited: 0x21}");
    expect_means("a=1: SELF=full; a=1: ALL;", "{name: a, pkey: 1, limited: all}");
    expect_means("a=1: ALL_CAS=full, ALL_ROUTERS;", "{name: a, pkey: 1, full: hosts, limited: routers}");
    expect_means("a=1: ALL=full, 0x21;", "{name: a, pkey: 1, in_order: [full: all, limited: 0x21]}");
    expect_means("a=1: 0x21=both, ALL_CAS=full;", "{name: a, pkey: 1, in_order: [both: 0x21, full: hosts]}");
}

TEST(OpenSmPolicy, EveryoneIsAtLeastALimitedMemberOfTheDefaultPartition) {
    expect_means("Default: 0x21=full;", "{name: Default, pkey: 0x7fff, limited: all, full: 0x21}");
    expect_means("Default=0xffff: ALL=full;", "{name: Default, pkey: 0x7fff, full: all}");
}

TEST(OpenSmPolicy, AGroupInheritsAllFlagsButTheTrafficClass) {
    expect_means("a=1, ipoib, scope=2, Q_Key=7, TClass=8, FlowLabel=9: mgid=ff12::1, scope=5, mtu=1;",
                 R"({name: a, pkey: 1, ipoib: {scope: 2, q_key: 7, traffic_class: 8, flow_label: 9},
                     multicast: {mgid: "ff12::1", scope: [2, 5], q_key: 7, flow_label: 9, mtu: 256}})");
}

TEST(OpenSmPolicy, EveryRateCodeCanBeWrittenAsYaml) {
    for (unsigned code = 2; code <= 24; ++code) {
        const Policy policy = conf_of(fmt::format("a=1, ipoib, rate={}:;", code)).value();
        EXPECT_EQ(conf_of(to_yaml(policy)), policy) << code;
    }
}

TEST(OpenSmPolicy, AMisspeltWordIsAnError) {
    expect_refused("a=1:;\nb=2: ALL=fulll;",
                   R"(p.conf:2:6: unknown membership "fulll"; did you mean "full"?)");
    expect_refused("a=1: ALL=FULL;", R"(did you mean "full"?)");
    expect_refused("a=1: ALL=;", "unknown membership");
    expect_refused("a=1, ipiob: ALL;", R"(p.conf:1:6: unknown flag "ipiob")");
    expect_refused("a=1, index0: ALL;", R"(did you mean "indx0"?)");
    expect_refused("a=1, indx: ALL;", R"(as just "indx0")");
    expect_refused("a=1, ipoib=0: ALL;", R"(as just "ipoib")");
    expect_refused("a=1, defmember=ful1: ALL;", "unknown membership");
    expect_refused("a=1: ALL_HCAS;", R"(unknown member "ALL_HCAS")");
    expect_refused("a=1: mgid=ff12::1, ipoib;", "unknown flag");
}

TEST(OpenSmPolicy, ANumberThatOpenSmWouldBendIsAnError) {
    expect_refused("a=0x10010: ALL;", "is not a key");
    expect_refused("a=0010: ALL;", "octal");
    expect_refused("a=1: 0002090300000021;", "octal");
    expect_refused("a=1: 0x10002c90300000021;", "is not a port GUID");
    expect_refused("a=1: 0x21 0x22;", "is not a port GUID");
    expect_refused("a=1, mtu=2048:;", "mtu: \"2048\" is not a whole number from 1 to 5");
    expect_refused("a=1, sl=16:;", "from 0 to 15");
    expect_refused("a=1: mgid=fe80::1;", "is not a multicast GID");
}

TEST(OpenSmPolicy, MissingPunctuationIsAnError) {
    expect_refused("a=1: ALL\nb=2, ipoib: ALL;",
                   R"(p.conf:2:1: a second ":" in the definition that starts on line 1)");
    expect_refused("a=1: mgid=ff12::1\nb=2: ALL;", R"(is its ";" missing?)");
    expect_refused("a=1:;\nb=2 ALL;", R"(p.conf:2:1: "b=2 ALL;" lacks the ":")");
    expect_refused("Default\u00a0: ALL;", "p.conf:1:8: a no-break space");
    expect_refused("a 0x10: ALL;", R"(lacks a "=")");
}

TEST(OpenSmPolicy, AFileCutInsideADefinitionIsRefused) {
    for (std::size_t length = 0; length < site_conf.size(); ++length) {
        const std::string_view text = site_conf.substr(0, length);
        EXPECT_EQ(conf_of(text).has_value(), text.ends_with(";") || text.ends_with(";\n")) << text;
    }
}

TEST(OpenSmPolicy, ABrokenFileGetsTheMessageOfItsOwnFormat) {
    expect_refused("Default : ALL", "the file ends before the \";\"");
    expect_refused("partitions:\n  - name: a\n    pkey = 0x10;\n", "p.conf:3:");
    expect_refused("partitons:\n  - name: a\n    full: [ALL];\n", "not valid YAML");
    expect_refused("partitions:\n  - {name: a, pkey: 1, full: ALL=full}", "not a usable host list");
    expect_refused("# Default=0x7fff: ALL;\n", "the file is empty");
}

TEST(OpenSmPolicy, FloodsAreRefused) {
    std::string members = "a=1:";
    for (std::size_t count = 0; count <= most_policy_members; ++count) members += "1,";
    expect_refused(members + ";", "limit of 1000000 members");
    std::string keyless;
    for (unsigned key = 1; key <= default_partition.value(); ++key) keyless += ":;";
    expect_refused(keyless, "no key is left");
    expect_refused("a=1:;" + std::string(8 << 20, ' '), "limit of 8192 KiB");
}

TEST(OpenSmPolicy, AnyDamageGivesAPolicyThatCanBeStoredOrAnErrorWithAPlace) {
    constexpr std::string_view marks = ":;,=# \t\n0x-A\xff";
    for (unsigned seed = 0; seed < 2000; ++seed) {
        std::mt19937 random{seed};
        std::string text{site_conf};
        for (unsigned edits = seed % 3; edits < 3; ++edits) {
            const char mark = marks[random() % marks.size()];
            text.at(random() % text.size()) = mark;
        }
        const Result<std::string> stored = conf_of(text).map(to_yaml);
        if (stored) {
            ASSERT_EQ(conf_of(*stored).map(to_yaml), stored) << "seed " << seed;
        } else {
            ASSERT_THAT(stored.error().message, testing::ContainsRegex("^p.conf:[1-9][0-9]*:[1-9][0-9]*: "))
                << "seed " << seed;
        }
    }
}

}  // namespace
}  // namespace weft::config
