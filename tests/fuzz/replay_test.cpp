// Runs every fuzz target on its seeds, and on each input that once failed.
#include <filesystem>

#include <gtest/gtest.h>

#include "base/file.hpp"
#include "fuzz/target.hpp"

namespace weft::fuzz {
namespace {

void replay(const Target& target) {
    Seeds inputs = target.make_seeds();
    const std::filesystem::path folder = std::filesystem::path{"tests/fuzz/inputs"} / target.name;
    if (exists(folder)) {
        for (const std::filesystem::path& file : std::filesystem::directory_iterator{folder})
            inputs[file] = read_binary_file(file, 1U << 20).value();
    }
    ASSERT_FALSE(inputs.empty());
    inputs["nothing at all"];
    for (const auto& [name, input] : inputs) EXPECT_NO_THROW(target.prepare()(input)) << name;
}

TEST(Replay, ApiRequests) {
    replay(api_target());
}

TEST(Replay, StoredHistory) {
    replay(history_target());
}

TEST(Replay, HostLists) {
    replay(host_list_target());
}

TEST(Replay, Mads) {
    replay(mad_target());
}

TEST(Replay, Policies) {
    replay(policy_target());
}

TEST(Replay, Replication) {
    replay(replication_target());
}

TEST(Replay, Topologies) {
    replay(topology_target());
}

}  // namespace
}  // namespace weft::fuzz
