#include "config/policy_file.hpp"
#include "support/matchers.hpp"
#include "support/scratch.hpp"

namespace weft::config {
namespace {

class DropIns : public testing::Test {
protected:
    void define(const std::string& file, std::string_view name, unsigned key, std::string_view more = "") {
        folder.write(file, fmt::format("partitions:\n- {{name: {}, pkey: {}, {}}}\n", name, key, more));
    }

    std::vector<std::string> names() const {
        const Policy policy = load_policy(sources).value().value();
        std::vector<std::string> found;
        found.reserve(policy.partitions.size());
        for (const Partition& partition : policy.partitions) found.push_back(partition.name);
        return found;
    }

    void expect_refusal(const std::string& words) const {
        const auto loaded = load_policy(sources);
        ASSERT_FALSE(loaded);
        EXPECT_THAT(loaded.error().message, testing::ContainsRegex(words));
    }

    void SetUp() override { folder.write("partitions.yaml", "partitions: []"); }

    test::ScratchFolder folder;
    Sources sources{.default_folder = folder.path()};
};

TEST_F(DropIns, NoFileIsNoPolicyUnlessThereAreDropIns) {
    std::filesystem::remove(folder.path() / "partitions.yaml");
    EXPECT_FALSE(load_policy(sources).value());
    folder.write("partitions.d/README", "Put tenants here.");
    EXPECT_FALSE(load_policy(sources).value());
    define("partitions.d/a.yaml", "a", 1);
    expect_refusal("there is no partitions.yaml");
}

TEST_F(DropIns, FollowTheFileInTheOrderOfTheirNames) {
    define("partitions.d/20.yaml", "second", 1);
    define("partitions.d/10.yaml", "first", 2);
    folder.write("partitions.d/15.yaml", "# partitions:\n");
    define("partitions.yaml", "main", 3);
    EXPECT_THAT(names(), testing::ElementsAre("main", "first", "second"));
}

TEST_F(DropIns, AreLookedForBesideANamedFileOfEitherFormat) {
    define("partitions.d/a.yaml", "elsewhere", 1);
    define("site/partitions.d/a.yaml", "beside", 2);
    sources.policy_file = folder.write("site/p.conf", "main=3: ALL;");
    EXPECT_THAT(names(), testing::ElementsAre("main", "beside"));
    std::filesystem::remove(*sources.policy_file);
    expect_refusal("p.conf: No such file");
}

TEST_F(DropIns, AnInstanceWithItsOwnPolicyTakesNoneOfTheSharedOnes) {
    define("partitions.d/a.yaml", "shared", 1);
    sources.instance_folder = folder.path() / "mlx5_1-1";
    EXPECT_THAT(names(), testing::ElementsAre("shared"));
    define("mlx5_1-1/partitions.yaml", "own", 2);
    EXPECT_THAT(names(), testing::ElementsAre("own"));
    define("mlx5_1-1/partitions.d/a.yaml", "beside", 3);
    EXPECT_THAT(names(), testing::ElementsAre("own", "beside"));
}

TEST_F(DropIns, BackupsAreIgnored) {
    for (const std::string name :
         {"a.yaml", "a.yaml~", ".a.yaml", "#a.yaml#", "a.yaml.dpkg-old", "a.yaml.rpmnew", "a.yml"}) {
        define("partitions.d/" + name, "a", 1);
    }
    EXPECT_THAT(names(), testing::ElementsAre("a"));
}

TEST_F(DropIns, AClashGivesBothPlaces) {
    define("partitions.yaml", "a", 1);
    define("partitions.d/b.yaml", "a", 2);
    expect_refusal("b.yaml:2:10: .* already defined at .*/partitions.yaml:2$");
    define("partitions.d/b.yaml", "b", 1);
    expect_refusal("b.yaml:2:19: .* reuses pkey 0x0001 of \"a\" at .*/partitions.yaml:2$");
}

TEST_F(DropIns, OneThatIsEmptyOrCannotBeReadRefusesThePolicy) {
    const std::filesystem::path file = folder.write("partitions.d/a.yaml", "");
    expect_refusal("a.yaml:1:1: the file is empty");
    folder.write("partitions.d/a.yaml", "a=1: ALL;");
    expect_refusal("a drop-in is YAML");
    std::filesystem::remove(file);
    std::filesystem::create_symlink("gone", file);
    expect_refusal("a.yaml: No such file");
    std::filesystem::remove_all(file.parent_path());
    folder.write("partitions.d", "");
    expect_refusal("partitions.d: Not a directory");
}

TEST_F(DropIns, MembersCountOverAllFiles) {
    define("partitions.d/a.yaml", "a", 1, "full: 'n[1-1000]'");
    define("partitions.d/b.yaml", "b", 2, "except: 'n[1-999001]'");
    expect_refusal("b.yaml:2:.* limit of 1000000 members");
}

TEST_F(DropIns, BytesCountOverAllFiles) {
    for (const std::string name : {"a", "b"})
        folder.write("partitions.d/" + name + ".yaml", std::string((4 << 20) + 1, '#'));
    expect_refusal("b.yaml:1:1: .* limit of 8192 KiB");
}

TEST_F(DropIns, AliasesCountOverAllFiles) {
    std::string bomb = "full: [&n0 []";
    for (unsigned level = 1; level <= 6; ++level) {
        bomb += fmt::format(", &n{} [{}]", level,
                            fmt::join(std::vector(9, fmt::format("*n{}", level - 1)), ", "));
    }
    define("partitions.d/a.yaml", "a", 1, bomb + "]");
    define("partitions.d/b.yaml", "b", 2, bomb + "]");
    expect_refusal("b.yaml:1:1: .* limit of 1000000 values");
}

}  // namespace
}  // namespace weft::config
