#include "config/policy_writer.hpp"

#include <algorithm>
#include <random>

#include "base/text.hpp"
#include "support/matchers.hpp"

namespace weft::config {
namespace {

Policy with_full_members(std::string_view list) {
    Partition partition{.name = "a", .pkey = PKey{1}};
    const std::vector<Selector> selectors = parse_selectors(list).value();
    for (const Selector& ports : selectors) partition.members.push_back({ports, Membership::full});
    return {{partition}};
}

template <class T>
void sort_as_a_set(std::vector<T>& items, auto key) {
    std::ranges::sort(items, {}, key);
    items.erase(std::unique(items.begin(), items.end()), items.end());
}

// Without the order and the repeats that make no difference.
Policy meaning_of(Policy policy) {
    const auto key = [](const Member& member) { return std::pair{member.ports, member.membership}; };
    policy.partitions.edit_each([&](Partition& partition) {
        sort_as_a_set(partition.members, key);
        sort_as_a_set(partition.except, std::identity{});
        std::vector<Member> step;
        for (const Member& member : std::exchange(partition.in_order, {})) {
            if (!step.empty() && step[0].membership != member.membership) {
                std::ranges::copy(std::exchange(step, {}), std::back_inserter(partition.in_order));
            }
            step.push_back(member);
            sort_as_a_set(step, key);
        }
        std::ranges::copy(step, std::back_inserter(partition.in_order));
    });
    return policy;
}

class RandomPolicy {
public:
    explicit RandomPolicy(unsigned seed) : random_(seed) {}

    Policy make() {
        Policy policy;
        for (unsigned key = below(4); key > 0; --key) policy.partitions.push_back(partition(key));
        return policy;
    }

private:
    unsigned below(std::size_t limit) { return static_cast<unsigned>(random_() % limit); }
    std::string one_of(std::initializer_list<const char*> words) {
        return words.begin()[below(words.size())];
    }

    // Names that YAML, or the reader of GUIDs, could take for something else.
    std::vector<Selector> selectors() {
        std::vector<Selector> all;
        for (unsigned count = below(12); count > 0; --count) {
            std::string word =
                one_of({"", "gpu", "[0]x", "ox[0]", "r1n", "deadbeefcafe", "1844674407370955161", "."});
            word += one_of({"[1]", "[8-11]", "[09-10]", "[099-101]", "[0]", "[5-6]", "[2,4]"});
            word += one_of({"", "", "-ib", "."});
            if (below(3) == 0)
                word =
                    one_of({"all", "self", "hosts", "null", "no", "0x21", "0xffffffffffffffff", "_", "..."});
            std::ranges::copy(parse_selectors(word).value(), std::back_inserter(all));
        }
        return all;
    }

    std::vector<Member> members() {
        std::vector<Member> all;
        for (const Selector& ports : selectors()) all.push_back({ports, static_cast<Membership>(below(3))});
        return all;
    }

    GroupSettings settings() {
        if (below(2) == 0) return {};
        return {.mtu_bytes = 256U << below(5),
                .rate = parse_link_bit_rate(one_of({"2.5Gb/s", "56Gb/s", "1200Gb/s"})).value(),
                .q_key = below(2) * 0xffffffffU,
                .traffic_class = static_cast<std::uint8_t>(below(256)),
                .flow_label = below(last_flow_label + 1),
                .scopes = {2, static_cast<std::uint8_t>(1 + below(last_scope))}};
    }

    Partition partition(unsigned key) {
        Partition made{
            .name = key == 1 ? one_of({"null", "NULL", "-", "0x10", "---"}) : fmt::format("t{}", key),
            .pkey = PKey{key},
            .members = members(),
            .in_order = members(),
            .except = selectors(),
            .index0 = below(2) == 0,
            .service_level = static_cast<std::uint8_t>(below(16))};
        if (below(2) == 0) made.ipoib = settings();
        if (below(2) == 0) made.bandwidth_percent = 1 + below(33);
        if (below(2) == 0)
            made.multicast = {{{0xff12ULL << 48, 1}, settings()}, {{0xffULL << 56}, settings(), 0}};
        return made;
    }

    std::mt19937 random_;
};

TEST(PolicyWriter, AnyPolicyIsReadBackWithTheSameMeaningAndText) {
    for (unsigned seed = 0; seed < 300; ++seed) {
        const Policy policy = RandomPolicy{seed}.make();
        const std::string text = to_yaml(policy);
        SCOPED_TRACE(fmt::format("seed {}\n{}", seed, text));
        const Result<Policy> read = parse_policy(text, "p.yaml");
        ASSERT_THAT(read, test::Succeeds());
        ASSERT_EQ(meaning_of(*read), meaning_of(policy));
        ASSERT_EQ(to_yaml(*read), text);
    }
}

TEST(PolicyWriter, FoldsHostNamesAndLeavesDefaultsOut) {
    EXPECT_EQ(to_yaml(with_full_members("gpu03,login,gpu[01-02],0x21,gpu07,self,gpu01,n[8-11]")),
              R"(partitions:
  - name: a
    pkey: 0x0001
    full: [self, 0x0000000000000021, login, "gpu[01-03,07]", "n[8-11]"]
)");
}

TEST(PolicyWriter, WrapsLongLists) {
    std::string list = "all";
    for (unsigned host = 1; host < 400; host += 2) list += fmt::format(",n{0},{0:#x}", host);
    const Policy policy = with_full_members(list);
    const std::string text = to_yaml(policy);
    for (const std::string_view line : split(text, '\n')) EXPECT_LE(line.size(), 101U) << line;
    EXPECT_EQ(meaning_of(parse_policy(text, "p.yaml").value()), meaning_of(policy));
}

TEST(PolicyWriter, APolicyMadeInMemoryMeetsTheRulesForFiles) {
    const Partition first{.name = "a", .pkey = PKey{1}, .bandwidth_percent = 60};
    const auto refusal_of = [&](const Partition& second) {
        return validate({{first, second}}).error().message;
    };
    EXPECT_THAT(validate({{first}}), test::Succeeds());
    EXPECT_EQ(refusal_of({.name = "A", .pkey = PKey{2}}), R"(partition "A" is already defined)");
    EXPECT_EQ(refusal_of({.name = "b", .pkey = PKey{1}}), R"(partition "b" reuses pkey 0x0001 of "a")");
    EXPECT_THAT(refusal_of({.name = "b"}), testing::HasSubstr("needs a key"));
    EXPECT_THAT(refusal_of({.name = "b c", .pkey = PKey{2}}), testing::HasSubstr("is not a name"));
    EXPECT_THAT(refusal_of({.name = "b", .pkey = PKey{2}, .bandwidth_percent = 41}),
                testing::HasSubstr("101%"));
}

TEST(PolicyWriter, APolicyTooLargeToReadBackIsNotValid) {
    Partition partition{.name = "a", .pkey = PKey{1}};
    for (unsigned port = 1; port < 400'000; ++port) partition.members.push_back({Guid{port}});
    EXPECT_THAT(validate({{partition}}), test::FailsWith(ErrorCode::limit_exceeded, "written out as YAML"));
}

}  // namespace
}  // namespace weft::config
