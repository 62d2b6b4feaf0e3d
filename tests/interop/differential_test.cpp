// Weft and OpenSM get the same fabric, policy and requests, and must give the same answers.
#include <algorithm>
#include <csignal>
#include <iostream>

#include <gtest/gtest.h>

#include "interop/differential/differences.hpp"
#include "interop/differential/questions.hpp"
#include "interop/rig/weftd.hpp"

namespace weft::test::differential {
namespace {

// Another can be tried with --gtest_random_seed.
std::uint64_t chosen_seed() {
    return std::max(GTEST_FLAG_GET(random_seed), 1);
}

bool has_an_administrator(const Ibsim& fabric) {
    const Question question{
        .caller = admin_host, .attribute = IB_MAD_ATTR_CLASS_PORT_INFO, .may_be_ignored = true};
    return fabric.link_states()["Active"] == 2 * fabric.wiring().cable_count() &&
           ask(fabric, {&question, 1})[0].came;
}

struct Tally {
    std::size_t equal = 0;
    std::size_t equal_with_records = 0;
    std::size_t cut_in_another_order = 0;
    std::size_t unexplained = 0;
    std::map<std::string, std::size_t> on_purpose;
    std::set<ib_net16_t> attributes_with_records;
};

// The specification leaves the order of a table open.
Reply sorted(Reply reply) {
    if (!reply.is_cut) std::ranges::sort(reply.records);
    return reply;
}

void compare(const Case& original, Tally& tally) {
    constexpr std::size_t most_shown = 20;
    const auto agree = [](const Case& both) { return sorted(both.weft) == sorted(both.opensm); };
    Case both = original;
    if (both.weft.status == 0 && !both.weft.records.empty())
        tally.attributes_with_records.insert(both.question.attribute);
    if (agree(both)) {
        ++tally.equal;
        tally.equal_with_records += both.weft.records.empty() ? 0 : 1;
        return;
    }
    for (const Difference& difference : differences()) {
        const Case before = both;
        difference.remove_from(both);
        if (both.weft != before.weft || both.opensm != before.opensm) ++tally.on_purpose[difference.name];
        if (agree(both)) return;
    }
    if (both.weft.is_cut && both.opensm.is_cut) {
        ++tally.cut_in_another_order;
    } else if (++tally.unexplained <= most_shown) {
        ADD_FAILURE() << describe(both.question) << "\n  Weft: " << describe(original.weft)
                      << "\n  OpenSM: " << describe(original.opensm);
    }
}

class Differential : public testing::Test {
protected:
    void question_opensm() {
        const ScratchFolder home;
        Environment environment = fabric.environment(manager_host);
        environment["OSM_CACHE_DIR"] = environment["OSM_TMP_DIR"] = home.path();
        Process opensm{{{"opensm", "--config", home.write("opensm.conf", site_opensm_conf()), "-f",
                         "opensm.log", "--Pconfig", home.write("partitions.conf", site_partitions_conf())},
                        home.path(),
                        environment}};
        ASSERT_TRUE(eventually([this] { return has_an_administrator(fabric); })) << opensm.output();

        site.emplace(fabric);
        questions = survey(*site);
        std::ranges::copy(random_questions(*site, ask(fabric, questions), chosen_seed()),
                          std::back_inserter(questions));
        std::ranges::copy(contentious_questions(*site), std::back_inserter(questions));
        from_opensm = ask(fabric, questions);
        opensm.signal(SIGTERM);
        opensm.wait();
    }

    // It takes the fabric over as OpenSM left it, and so keeps the LIDs.
    void question_weft() {
        const std::map<std::string, unsigned> lids = fabric.lids();
        Weftd weftd{fabric.environment(manager_host)};
        weftd.write_policy(site_partitions_conf());
        // Among tenants the well-known SA key counts only on a listed manager's port.
        weftd.start({"--set", fmt::format("sm.managers=[{}, {}]", fabric.wiring().port_guid({manager_host}),
                                          fabric.wiring().port_guid({admin_host}))});
        ASSERT_TRUE(eventually([this] { return has_an_administrator(fabric); }));
        ASSERT_EQ(fabric.lids(), lids);
        from_weft = ask(fabric, questions);
    }

    Ibsim fabric{site_wiring()};
    std::optional<Site> site;
    std::vector<Question> questions;
    std::vector<Reply> from_opensm;
    std::vector<Reply> from_weft;
};

TEST_F(Differential, WeftAnswersAsOpenSmDoes) {
    std::cout << "seed " << chosen_seed() << '\n';
    ASSERT_NO_FATAL_FAILURE(question_opensm());
    ASSERT_NO_FATAL_FAILURE(question_weft());

    Tally tally;
    for (std::size_t index = 0; index < questions.size(); ++index)
        compare({*site, questions[index], from_weft[index], from_opensm[index]}, tally);

    std::cout << fmt::format(
        "{} requests: {} answered alike, {} of them with records; {} cut tables begin differently\n",
        questions.size(), tally.equal, tally.equal_with_records, tally.cut_in_another_order);
    for (const Difference& difference : differences()) {
        std::cout << fmt::format("{:6} {}\n", tally.on_purpose[difference.name], difference.name);
        EXPECT_TRUE(tally.on_purpose[difference.name] > 0 || !difference.always_shows)
            << "no longer a difference: " << difference.name;
    }
    EXPECT_EQ(tally.unexplained, 0U);
    EXPECT_GT(tally.equal, questions.size() * 93 / 100);
    EXPECT_GT(tally.equal_with_records, questions.size() * 40 / 100);
    EXPECT_LT(tally.cut_in_another_order, questions.size() / 100);
    EXPECT_EQ(tally.attributes_with_records.size(), 17U);
}

}  // namespace
}  // namespace weft::test::differential
