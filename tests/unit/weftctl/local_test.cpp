// The commands that need no daemon, on ports that soft-RoCE cannot show.
#include <gmock/gmock.h>

#include "weftctl/command_line.hpp"
#include "weftctl/commands/families.hpp"
#include "weftctl/ports_view.hpp"

namespace weft::ctl {
namespace {

TEST(PortsView, ShowsAnInfiniBandPortWithItsGaps) {
    const local::Port port{
        .device = "mlx5_0",
        .number = PortNumber{1},
        .guid = Guid{0x21},
        .link_layer = local::LinkLayer::infiniband,
        .state = wire::PortState::active_defer,
        .lid = Lid{9},
        .sm_lid = Lid{1},
        .mtu = wire::Mtu::bytes_4096,
        .rate = local::rate_of_codes(16, 64),
        .pkeys = {{local::PKeyIndex{0}, PKey{0x8010}}, {local::PKeyIndex{2}, PKey{0x7fff}}},
        .gids = {{local::GidIndex{0}, {link_local_prefix, 0x21}, local::GidType::infiniband},
                 {local::GidIndex{4}, {link_local_prefix, 0x22}, local::GidType::infiniband}}};
    EXPECT_EQ(ports_as_text({&port, 1}),
              "Port        mlx5_0 port 1\n"
              "State       ActiveDefer\n"
              "Link layer  InfiniBand\n"
              "GUID        0x0000000000000021\n"
              "LID         9 (subnet manager at LID 1)\n"
              "MTU         4096\n"
              "Link        2xHDR, 100 Gb/s\n"
              "P_Keys      0x8010 (full, index 0), 0x7fff (limited, index 2)\n"
              "\n"
              "INDEX  GID       TYPE\n"
              "    0  fe80::21  InfiniBand\n"
              "  1-3  (empty)\n"
              "    4  fe80::22  InfiniBand    recommended\n");
    EXPECT_THAT(ports_as_json({{port}}).text(),
                testing::HasSubstr(R"("guid":"0x0000000000000021","state":"active_defer")"));
}

TEST(PortsView, ShowsUnknownCodesAsUnknown) {
    const local::Port port{
        .state = wire::PortState{9}, .mtu = wire::Mtu{9}, .rate = local::rate_of_codes(32, 512)};
    EXPECT_THAT(
        ports_as_text({&port, 1}),
        testing::ContainsRegex(
            "State +unknown\nLink layer +unknown\n.*MTU +unknown\nLink +unknown width, unknown speed\n"));
    EXPECT_THAT(ports_as_json({{port}}).text(),
                testing::HasSubstr(
                    R"("mtu_bytes":null,"width_lanes":null,"speed":"unknown","rate_bits_per_second":null)"));
}

TEST(ProbeCommandLine, AMistakeIsNamedBeforeAnythingIsOpened) {
    using Words = std::vector<std::string>;
    const std::vector<std::pair<Words, std::string>> mistakes{
        {{"connect", "--pkey", "0x8000"}, "--pkey"},
        {{"connect", "--service-level", "16"}, "--service-level"},
        {{"connect", "--size", "1GiB"}, "--size"},
        {{"connect", "--duration", "5"}, "--duration"},
        {{"connect", "--batch", "0"}, "--batch"},
        {{"listen", "--gid-index", "256"}, "--gid-index"},
        {{"listen", "--wait", "2d"}, "--wait"},
        {{"listen", "--port", "one"}, "--port"},
        {{"listen"}, "at least 8 characters"}};
    for (auto [words, cause] : mistakes) {
        words.insert(words.begin(), "probe");
        words.insert(words.end(), {"localhost", "--token", "short"});
        const Outcome outcome = run_command_line(all_commands(), words, {}, {});
        EXPECT_EQ(outcome.status, ExitStatus::usage) << cause;
        EXPECT_THAT(outcome.err, testing::HasSubstr(cause));
    }
}

}  // namespace
}  // namespace weft::ctl
