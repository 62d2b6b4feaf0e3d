#include "config/policy_file.hpp"

#include <random>

#include "support/matchers.hpp"
#include "support/scratch.hpp"

namespace weft::config {
namespace {

using testing::ElementsAre;

constexpr std::string_view two_partitions = R"(partitions:
  - name: default
    pkey: 0x7fff
    limited: [all]
    ipoib: true
  - name: tenant-a
    pkey: 0x10
    full: [0x0002c90300000021, "GPU[09-10]"]
    limited: storage01
    both: [self]
    index0: true
    ipoib: {mtu: 4096, rate: 100Gb/s}
    service_level: 1
    bandwidth: 40%
)";

Result<Policy> policy_of(std::string_view text) {
    return parse_policy(text, "p.yaml");
}

// The lines start on line 4.
Result<Policy> partition_with(std::string_view lines, std::string_view pkey = "0x10") {
    return policy_of(fmt::format("partitions:\n- name: a\n  pkey: {}\n  {}\n", pkey, lines));
}

std::vector<Selector> selected_by(std::string_view members) {
    const Policy policy = partition_with(fmt::format("full: {}", members)).value();
    std::vector<Selector> selectors;
    for (const Member& member : policy.partitions.at(0).members) selectors.push_back(member.ports);
    return selectors;
}

auto is_invalid(const char* words) {
    return test::FailsWith(ErrorCode::invalid_argument, words);
}

TEST(PolicyFile, ReadsTheWholeSchema) {
    using enum Membership;
    const Partition everyone{
        .name = "default", .pkey = default_partition, .members = {{Keyword::all, limited}}, .ipoib = Ipoib{}};
    const Partition tenant{.name = "tenant-a",
                           .pkey = PKey{0x10},
                           .members = {{Guid{0x0002c90300000021}, full},
                                       {HostName{"gpu09"}, full},
                                       {HostName{"gpu10"}, full},
                                       {HostName{"storage01"}, limited},
                                       {Keyword::self, both}},
                           .index0 = true,
                           .ipoib = Ipoib{4096, BitRate::gigabits(100)},
                           .service_level = 1,
                           .bandwidth_percent = 40};
    EXPECT_EQ(policy_of(two_partitions), (Policy{{everyone, tenant}}));
}

TEST(PolicyFile, AFileSavedOnWindowsMeansTheSame) {
    std::string saved = "\xef\xbb\xbf";
    for (const char letter : two_partitions) saved += letter == '\n' ? " \t\r\n\r\n" : std::string(1, letter);
    const test::ScratchFolder folder;
    EXPECT_EQ(load_policy(folder.write("p.yaml", saved)), policy_of(two_partitions).value());
}

TEST(PolicyFile, HavingNoPartitionsMustBeSpeltOut) {
    EXPECT_EQ(policy_of("partitions: []"), Policy{});
    for (const char* text : {"", "# comment\n", "{}", "partitions:\n", "partitions: all", "- name: a\n"}) {
        EXPECT_THAT(policy_of(text), is_invalid("for none, write \"partitions: []\"")) << text;
    }
}

TEST(PolicyFile, GuidsAreTakenAsTheStockToolsPrintThem) {
    for (const char* guid : {"0x0002c90300000021", "0X2C90300000021", "'0x2c90300000021'", "0002c90300000021",
                             "0002:c903:0000:0021", "00:02:c9:03:00:00:00:21"}) {
        EXPECT_THAT(selected_by(guid), ElementsAre(Guid{0x0002c90300000021})) << guid;
        EXPECT_THAT(selected_by(fmt::format("[{}]", guid)), ElementsAre(Guid{0x0002c90300000021})) << guid;
    }
    EXPECT_THAT(selected_by("0002090300000021"), ElementsAre(Guid{0x0002090300000021})) << "not octal";
}

TEST(PolicyFile, AMistypedGuidIsNotAHostName) {
    for (const char* slip :
         {"0x0002c9030000002g", "0x0002c903000000211", "002c90300000021", "0002c9O300000021",
          "Ox0002c90300000021", "0002:c903:0000", "0002-c903-0000-0021", "H-0002c90300000021", "0x21 0x22",
          "0x[1-4]", "17", "0x0"}) {
        EXPECT_THAT(partition_with(fmt::format("full: {}", slip)), is_invalid("is not a GUID")) << slip;
    }
}

TEST(PolicyFile, NamesThatHappenToBeHexadecimalAreHosts) {
    for (const char* name : {"dead01", "a100-001", "c1-10-100-200-101", "node000000000001", "10a", "al"}) {
        EXPECT_THAT(selected_by(name), ElementsAre(HostName{name}));
    }
}

TEST(PolicyFile, MembersNeedNoBrackets) {
    EXPECT_THAT(selected_by("n[1,3], Switches,0x21"),
                ElementsAre(HostName{"n1"}, HostName{"n3"}, Keyword::switches, Guid{0x21}));
    EXPECT_THAT(selected_by("\n  - hosts\n  - routers"), ElementsAre(Keyword::hosts, Keyword::routers));
    EXPECT_THAT(selected_by("# nobody yet"), ElementsAre());
}

TEST(PolicyFile, SlipsInAListOfMembersAreRefused) {
    EXPECT_THAT(partition_with("full: [gpu[1-4]]"), is_invalid("a host list needs quotes"));
    EXPECT_THAT(partition_with("full: [gpu1 gpu2]"),
                is_invalid("p.yaml:4:10: \"gpu1 gpu2\" is not a usable"));
    EXPECT_THAT(partition_with("full: gpu*"), is_invalid("only letters, digits"));
    EXPECT_THAT(partition_with("full: [all, !gpu1]"), is_invalid("YAML tag"));
    EXPECT_THAT(partition_with("full:\n    -gpu1"), is_invalid("put a space after"));
    EXPECT_THAT(partition_with("full: [a, ~]"), is_invalid("expected a member"));
    EXPECT_THAT(partition_with("full: {gpu1}"), is_invalid("expected a member"));
}

TEST(PolicyFile, AKeyMeansItsBase) {
    for (const char* key : {"0xa1", "0x80a1", "'0X00A1'", "80a1", "161"}) {
        EXPECT_EQ(partition_with("", key).value().partitions.at(0).pkey, PKey{0xa1}) << key;
    }
    for (const char* key : {"0", "0x8000", "0x10010", "-1", "ten"}) {
        EXPECT_THAT(partition_with("", key), is_invalid("p.yaml:3:9: pkey: ")) << key;
    }
    EXPECT_THAT(partition_with("", "8010"), is_invalid("hexadecimal or decimal; write 0x8010 or 0x1f4a"));
}

TEST(PolicyFile, ValuesAreInRealUnitsAndInRange) {
    EXPECT_FALSE(partition_with("ipoib: false").value().partitions.at(0).ipoib);
    EXPECT_THAT(partition_with("ipoib: {rate: 2.5 Gb/s}"), test::Succeeds());
    EXPECT_THAT(partition_with("ipoib: {mtu: 5}"), is_invalid("256, 512, 1024, 2048 or 4096"));
    EXPECT_THAT(partition_with("ipoib: {mtu: 2044}"), is_invalid("MTU"));
    EXPECT_THAT(partition_with("ipoib: {rate: 7}"), is_invalid("like 100Gb/s"));
    EXPECT_THAT(partition_with("ipoib: {rate: 99Gb/s}"), is_invalid("rate of an InfiniBand link"));
    EXPECT_THAT(partition_with("service_level: 16"), is_invalid("from 0 to 15"));
    EXPECT_THAT(partition_with("bandwidth: 0.4"), is_invalid("percentage"));
    EXPECT_THAT(partition_with("index0:"), is_invalid("index0 has no value"));
}

TEST(PolicyFile, AnUnknownFieldSuggestsTheNearest) {
    EXPECT_THAT(partition_with("limted: all"),
                is_invalid(R"(p.yaml:4:3: unknown field "limted"; did you mean "limited"?)"));
    EXPECT_THAT(partition_with("ipoib: {MTU: 4096}"), is_invalid(R"(did you mean "mtu"?)"));
    EXPECT_THAT(partition_with("members: all"), is_invalid("choose from name, pkey, full"));
    EXPECT_THAT(policy_of("partition: []"), is_invalid(R"(did you mean "partitions"?)"));
}

TEST(PolicyFile, APartitionNeedsAPlainNameAndAKey) {
    EXPECT_THAT(policy_of("partitions: [{name: a}]"), is_invalid("has no pkey"));
    EXPECT_THAT(policy_of("partitions: [{pkey: 1}]"), is_invalid("has no name"));
    EXPECT_THAT(policy_of("partitions: [a]"), is_invalid("expected a partition"));
    EXPECT_THAT(policy_of(R"(partitions: [{name: "a\eb", pkey: 1}])"),
                is_invalid(R"("a\x1bb" is not a name)"));
}

TEST(PolicyFile, PartitionsMayNotClash) {
    EXPECT_THAT(partition_with("\n- {name: A, pkey: 2}"),
                is_invalid(R"(p.yaml:5:10: partition "A" is already defined on line 2)"));
    EXPECT_THAT(partition_with("\n- {name: b, pkey: 0x8010}"),
                is_invalid(R"(partition "b" reuses pkey 0x0010 of "a")"));
    EXPECT_THAT(partition_with("bandwidth: 60%\n- {name: b, pkey: 2, bandwidth: 40%}"), test::Succeeds());
    EXPECT_THAT(partition_with("bandwidth: 60%\n- {name: b, pkey: 2, bandwidth: 41%}"),
                is_invalid("to 101%"));
}

TEST(PolicyFile, AnchorsShareMembersAndDefaults) {
    EXPECT_EQ(policy_of(R"(partitions:
- &a {name: a, pkey: 1, limited: &storage [s1, s2], ipoib: true}
- {<<: *a, name: b, pkey: 2, full: [n1, *storage]})"),
              policy_of(R"(partitions:
- {name: a, pkey: 1, limited: [s1, s2], ipoib: true}
- {name: b, pkey: 2, limited: [s1, s2], ipoib: true, full: [n1, s1, s2]})")
                  .value());
}

TEST(PolicyFile, HostListsCannotGrowWithoutBound) {
    const auto is_too_many = test::FailsWith(ErrorCode::limit_exceeded, "limit of 1000000 members");
    EXPECT_THAT(partition_with("full: n[0-18446744073709551615]"), is_too_many);
    EXPECT_THAT(partition_with("full: n[1-1000]x[1-1000]y[1-1000]"), is_too_many);
    EXPECT_THAT(partition_with("full: n[1-1000]\n  limited: n[1-999001]"), is_too_many);
}

TEST(PolicyFile, AThousandPartitionsOverALargeFabricLoad) {
    std::string text = "partitions:\n";
    for (std::uint64_t key = 1; key <= 1000; ++key) {
        text += fmt::format("- name: t{0}\n  pkey: {0:#x}\n  full:\n", key);
        for (std::uint64_t host = key; host <= 11'664; host += 1000)
            text += fmt::format("  - {}\n", Guid{host});
    }
    const Policy policy = policy_of(text).value();
    ASSERT_EQ(policy.partitions.size(), 1000);
    EXPECT_EQ(policy.partitions[663].members.back().ports, Selector{Guid{11'664}});
}

TEST(PolicyFile, AnyDamageGivesAPolicyOrAnErrorWithAPlace) {
    constexpr std::string_view marks = "[]{},:-&*!|>'\"%@?# \t\n\\<0x\xff";
    for (unsigned seed = 0; seed < 2000; ++seed) {
        std::mt19937 random{seed};
        std::string text{two_partitions};
        for (unsigned edits = 1 + (seed % 4); edits > 0; --edits) {
            const std::size_t at = random() % text.size();
            const std::size_t removed = random() % 3;
            text.replace(at, removed, 1, marks[random() % marks.size()]);
        }
        if (const Result<Policy> policy = policy_of(text); !policy) {
            ASSERT_THAT(policy.error().message, testing::ContainsRegex("^p.yaml:[1-9][0-9]*:[1-9][0-9]*: "))
                << "seed " << seed;
        }
    }
}

}  // namespace
}  // namespace weft::config
