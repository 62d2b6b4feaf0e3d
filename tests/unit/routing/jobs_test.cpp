// Routes that are laid out for jobs.
#include <set>

#include "routing/bandwidth.hpp"
#include "support/announced_jobs.hpp"
#include "support/fabrics.hpp"
#include "support/matchers.hpp"

namespace weft::test {
namespace {

using routing::plain_routes_of;
using testing::IsEmpty;

std::set<Guid> ports_whose_routes_differ(const routing::Routes& one, const routing::Routes& other) {
    const fabric::Fabric& fabric = *one.fabric;
    std::set<Guid> ports;
    for (const fabric::NodeIndex node : fabric.switches()) {
        for (const Lid lid : fabric::lids_that_differ(*(*one.tables)[node], *(*other.tables)[node]))
            ports.insert(fabric[fabric.find_end_port(lid).value()].guid);
    }
    return ports;
}

double mean_bandwidth_of(const routing::Routes& routes) {
    return routing::permutation_bandwidth(*routes.fabric, *routes.tables);
}

AnnouncedJobs busy(const Cabling& cabling, unsigned seed) {
    AnnouncedJobs cluster{cabling.build()};
    cluster.start_all(BusyCluster{cluster.hosts.size(), seed}.jobs());
    return cluster;
}

TEST(JobRoutes, OnABusyFatTreeRingsGetTheirFullSpeedAndAllToAllNearly) {
    for (const unsigned seed : {1, 2, 3}) {
        const AnnouncedJobs cluster = busy(two_level_fat_tree(36, 18), seed);
        EXPECT_THAT(cluster.routes.problems, IsEmpty());
        EXPECT_GE(cluster.bandwidth().ring, 0.97) << seed;
        EXPECT_GE(cluster.bandwidth().all_to_all, 0.88) << seed;
    }
}

TEST(JobRoutes, TheyFindTheWayAroundCutCables) {
    Cabling cabling = three_level_fat_tree(20);
    std::mt19937 random{1};
    for (int cut = 0; cut < 80;) cut += cabling.unplug_at_random(random) ? 1 : 0;
    const AnnouncedJobs cluster = busy(cabling, 1);

    EXPECT_GE(cluster.bandwidth().ring, 0.90);
    EXPECT_GE(cluster.bandwidth().all_to_all, 0.75);
}

TEST(JobRoutes, ARingKeepsOffASlowCable) {
    const Cabling cabling = two_level_fat_tree(2, 4);
    fabric::FabricBuilder builder = cabling.builder();
    const AnnouncedJobs before{cabling.build()};
    const fabric::Fabric& fabric = *before.routes.fabric;
    const fabric::PortId slow =
        path_between(before.routes, host_ports(fabric)[0], host_ports(fabric)[4]).front();
    for (const fabric::PortId end : {slow, fabric.id_of(*fabric[*fabric.find_port(slow)].peer)})
        builder.port(end).rate = {wire::Speed::fdr, 4};
    AnnouncedJobs cluster{share(builder)};
    cluster.start({0, 4, 1, 5, 2, 6});

    EXPECT_EQ(cluster.bandwidth().ring, 1);
}

TEST(JobRoutes, AFlowThatMustMoveKeepsOffTheWayToAHostOutsideTheJobs) {
    AnnouncedJobs cluster{two_level_fat_tree(3, 4).build()};
    const std::vector<fabric::PortIndex> ports = host_ports(*cluster.routes.fabric);
    const auto uplink_to = [&](std::size_t host) {
        return path_between(cluster.routes, ports[0], ports[host]).front();
    };
    // Hosts 4 to 7 are on the second leaf, and 7 is storage. A twin on the third leaf has the same spine as
    // host 4.
    std::size_t twin = 8;
    while (uplink_to(twin) != uplink_to(4)) ++twin;
    const fabric::PortId to_storage = uplink_to(7);
    cluster.start({5, 6});
    cluster.start({1, twin});
    cluster.start({0, 4});

    EXPECT_EQ(cluster.bandwidth().ring, 1);
    EXPECT_NE(uplink_to(4), to_storage);
}

TEST(JobRoutes, AStartMovesOnlyItsOwnRoutesEvenIfItReplacesOtherJobs) {
    AnnouncedJobs cluster = busy(two_level_fat_tree(18, 9), 1);
    for (const BusyCluster::Hosts& ranks : scattered_jobs(cluster.hosts.size(), 16, 1)) {
        const routing::Routes before = cluster.routes;
        cluster.start(ranks);
        EXPECT_THAT(ports_whose_routes_differ(before, cluster.routes),
                    testing::IsSubsetOf(cluster.jobs.back()->rails[0]));
    }
    while (cluster.jobs.size() > 1) cluster.end(0);
    EXPECT_THAT(ports_whose_routes_differ(plain_routes_of(cluster.routes), cluster.routes),
                testing::AllOf(testing::Not(IsEmpty()), testing::IsSubsetOf(cluster.jobs[0]->rails[0])));
}

TEST(JobRoutes, AThousandStartsAndEndsWearNothingOut) {
    const Cabling cabling = two_level_fat_tree(36, 18);
    AnnouncedJobs cluster{cabling.build()};
    const routing::Routes without_jobs = cluster.routes;
    BusyCluster scheduler{cluster.hosts.size(), 1, 0};
    cluster.start_all(scheduler.jobs());
    CollectiveBandwidth worn;
    CollectiveBandwidth fresh;
    for (int ends = 1; ends <= 1500; ++ends) {
        cluster.end(scheduler.end_one_and_refill());
        while (cluster.jobs.size() < scheduler.jobs().size())
            cluster.start(scheduler.jobs()[cluster.jobs.size()]);
        if (ends < 1000 || ends % 50 != 0) continue;
        AnnouncedJobs anew{cabling.build()};
        anew.start_all(scheduler.jobs());
        worn = {worn.ring + cluster.bandwidth().ring, worn.all_to_all + cluster.bandwidth().all_to_all};
        fresh = {fresh.ring + anew.bandwidth().ring, fresh.all_to_all + anew.bandwidth().all_to_all};
    }

    EXPECT_GE(worn.ring, 0.97 * fresh.ring);
    EXPECT_GE(worn.all_to_all, 0.97 * fresh.all_to_all);
    EXPECT_GE(mean_bandwidth_of(cluster.routes), 0.95 * mean_bandwidth_of(without_jobs));
    while (!cluster.jobs.empty()) cluster.end(0);
    EXPECT_EQ(contents_of(cluster.routes), contents_of(without_jobs));
}

TEST(JobRoutes, ARepairKeepsTheRingsWholeAndSoDoesTheCablesReturn) {
    const Cabling whole = two_level_fat_tree(36, 18);
    AnnouncedJobs cluster = busy(whole, 1);
    for (const char* leaf : {"Leaf1", "Leaf7", "Leaf20"}) {
        Cabling cut = whole;
        for (const char* spine : {"Spine0", "Spine1", "Spine2"}) cut.unplug(leaf, spine);
        for (const Cabling* cabling : {&std::as_const(cut), &whole}) {
            cluster.recable(cabling->build());
            EXPECT_EQ(cluster.bandwidth().ring, 1) << leaf;
        }
    }
}

TEST(JobRoutes, LaidOutTogetherTheyGetMore) {
    AnnouncedJobs cluster{two_level_fat_tree(36, 18).build()};
    std::vector<BusyCluster::Hosts> jobs = scattered_jobs(cluster.hosts.size(), 64, 1);
    jobs.resize(7);
    cluster.start_all(jobs);
    cluster.routes = routing::route_with_jobs(cluster.routes.fabric, cluster.jobs, nullptr);

    EXPECT_EQ(cluster.bandwidth().ring, 1);
    EXPECT_GE(cluster.bandwidth().all_to_all, 0.97);
}

TEST(JobRoutes, TakingOverChangesNoEntryAndTheirEndStillGivesThePlainRoutesBack) {
    AnnouncedJobs cluster = busy(two_level_fat_tree(36, 18), 1);
    const routing::Routes before = cluster.routes;
    ASSERT_THAT(ports_whose_routes_differ(before, plain_routes_of(before)), testing::Not(IsEmpty()));
    cluster.routes =
        with_adopted_jobs(routing::adopt_routes(before.fabric, *before.tables), cluster.jobs, *before.tables);
    EXPECT_EQ(contents_of(cluster.routes), contents_of(before));

    while (!cluster.jobs.empty()) cluster.end(0);
    EXPECT_THAT(ports_whose_routes_differ(cluster.routes, plain_routes_of(before)), IsEmpty());
}

TEST(JobRoutes, OnAnyFabricAndThroughAnyFaultsTheyPassTheFullCheck) {
    for (unsigned seed = 1; seed <= 150; ++seed) {
        SCOPED_TRACE(fmt::format("seed {}", seed));
        std::mt19937 random{seed};
        Cabling whole = seed % 3 == 0 ? torus(4, 4, 3) : random_cabling(random, 12, 24);
        if (seed % 3 == 1) whole = three_level_fat_tree(6);
        whole.set_lmc(static_cast<std::uint8_t>(seed % 2));
        Cabling cabling = whole;
        AnnouncedJobs cluster{cabling.build()};
        for (int step = 0; step < 30 && cluster.hosts.size() > 1; ++step) {
            const std::size_t what = random() % 8;
            if (what < 3)
                cluster.start(scattered_jobs(cluster.hosts.size(),
                                             2 + (random() % (cluster.hosts.size() - 1)), seed + step)
                                  .front());
            if (what == 3 && !cluster.jobs.empty()) cluster.end(0);
            if (what == 4 || what == 5) cabling.unplug_at_random(random);
            if (what == 6) cabling = whole;
            if (const auto found = cluster.routes.tables; what == 7)
                cluster.routes = with_adopted_jobs(routing::adopt_routes(cluster.routes.fabric, *found),
                                                   cluster.jobs, *found);
            cluster.recable(cabling.build());
            ASSERT_THAT(cluster.routes.problems, IsEmpty());
            ASSERT_TRUE(routing::check(*cluster.routes.fabric, *cluster.routes.tables).is_sound());
        }
    }
}

}  // namespace
}  // namespace weft::test
