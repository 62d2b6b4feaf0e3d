// Slurm's topology.conf, as hosts go off or take other names.
#include "simulation/running_jobs.hpp"

namespace weft::test {
namespace {

using ::testing::AllOf;

TEST_F(RunningJobs, SlurmsTopologyKeepsAHostThatIsOffUntilItIsForgotten) {
    const std::vector<std::string> print{"topology", "--format", "slurm"};
    const std::string whole = ctl(print);
    rig.network.unplug({"gpu006"});
    unplug_all("leaf04");
    rig.settle();
    restart();
    EXPECT_EQ(ctl(print), whole);

    EXPECT_EQ(exit_status({"accept", "fabric", "gpu006"}), 0);
    EXPECT_THAT(ctl(print), HasSubstr("Nodes=gpu[005,007-008]\n"));
}

TEST_F(RunningJobs, SlurmsTopologyHasTheSpareThatTookTheNameOfADeadHost) {
    rig.network.unplug({"gpu006"});
    rig.settle();
    rig.network.rename("gpu016", "gpu006 mlx5_0");
    rig.loop.run_for(5min);
    EXPECT_THAT(ctl({"topology", "--format", "slurm"}),
                AllOf(HasSubstr("Nodes=gpu[005,007-008]\n"), HasSubstr("Nodes=gpu[006,013-015]\n")));
}

TEST_F(RunningJobs, SlurmsTopologyHasNoNameThatSlurmReadsAsSomethingElse) {
    rig.network.rename("gpu005", "ALL mlx5_0");
    rig.network.rename("gpu006", "Default mlx5_0");
    rig.network.rename("gpu007", "x,gpu[1-9] mlx5_0");
    rig.network.rename("leaf02", "ALL");
    rig.loop.run_for(5min);

    const std::string file = ctl({"topology", "--format", "slurm"});
    EXPECT_THAT(file,
                ::testing::ContainsRegex("\nSwitchName=switch-[0-9a-f]+ Nodes=(gpu008|gpu\\[007-008\\])\n"));
    EXPECT_THAT(file, HasSubstr("means something else to Slurm"));
}

}  // namespace
}  // namespace weft::test
