#include "fabric/names.hpp"

#include "small_fabric.hpp"
#include "support/matchers.hpp"

namespace weft::fabric {
namespace {

class PortNames : public testing::Test {
protected:
    void add_host(std::string description, std::string given_name = {}) {
        builder.add_node({.guid = Guid{0x500},
                          .description = std::move(description),
                          .given_name = std::move(given_name),
                          .port_count = 1});
        test::add_end_port(builder, 0x500, 1, 20);
    }

    Result<PortIndex> resolve(std::string_view text) const { return resolve_port(builder.build(), text); }
    std::string label_of(std::string_view text) const {
        return port_label(builder.build(), resolve(text).value());
    }

    FabricBuilder builder = test::small_fabric();
};

TEST_F(PortNames, ShortNamesDropTheAdapterAndTheVendorsWrapping) {
    EXPECT_EQ(short_name("gpu001 mlx5_0"), "gpu001");
    EXPECT_EQ(short_name("MF0;leaf01:MQM8700/U1"), "leaf01");
    EXPECT_EQ(short_name("MF0;"), "MF0;");
    EXPECT_EQ(short_name(""), "");
}

TEST_F(PortNames, TheChipsOfAModularSwitchKeepTheirWholeNames) {
    const Node chip{.type = wire::NodeType::switch_node, .description = "MF0;core:MCS8500/L01/U1"};
    EXPECT_EQ(node_label(chip), chip.description);
}

TEST_F(PortNames, APortIsFoundByLidGuidOrName) {
    for (const char* text :
         {"2", "0x2", "0x101", "0x100", "0000:0000:0000:0101", " gpu001 mlx5_0 ", "GPU001 MLX5_0", "2:1"}) {
        EXPECT_EQ(label_of(text), "gpu001 mlx5_0") << text;
    }
    for (const char* text :
         {"leaf01:7", "LEAF01:7", "1:7", "0x200:7", "0000:0000:0000:0200:7", "MF0;leaf01:MQM8700/U1:7"}) {
        EXPECT_EQ(label_of(text), "leaf01:7") << text;
    }
    EXPECT_EQ(label_of("leaf01:0"), "leaf01");
    EXPECT_EQ(label_of("10"), "storage:1");
}

TEST_F(PortNames, EveryLabelLeadsBackToItsPort) {
    for (const char* description : {"", "login", "rack:1", "MF0;fake:U1"}) {
        add_host(description);
        const Fabric fabric = builder.build();
        for (const PortIndex port : fabric.ports().indices()) {
            EXPECT_EQ(resolve_port(fabric, port_label(fabric, port)), port) << port_label(fabric, port);
        }
    }
}

TEST_F(PortNames, ANameOfSeveralPortsListsThem) {
    EXPECT_THAT(resolve("gpu001"),
                test::FailsWith(ErrorCode::ambiguous, "gpu001 mlx5_1 (0x0000000000000301)"));
    EXPECT_THAT(resolve("gpu001:1"), test::FailsWith(ErrorCode::ambiguous, "2 ports"));
    EXPECT_THAT(resolve("storage"), test::FailsWith(ErrorCode::ambiguous, "storage:2"));
}

TEST_F(PortNames, WhatIsNotThereIsSaidSo) {
    for (const char* text : {"", ":1", "0", "99", "65538", "0x999", "nobody"}) {
        EXPECT_THAT(resolve(text), test::FailsWith(ErrorCode::not_found, "no port has")) << text;
    }
    EXPECT_THAT(resolve("leaf01:9"),
                test::FailsWith(ErrorCode::not_found, "leaf01 has no port 9; it has 8 ports"));
    EXPECT_THAT(resolve("leaf01:257"), test::FailsWith(ErrorCode::not_found, "no port 257"));
}

TEST_F(PortNames, TheAdministratorsNameReplacesTheOwners) {
    add_host("localhost", "login01");
    EXPECT_EQ(label_of("20"), "login01");
    EXPECT_THAT(resolve("localhost"), test::FailsWith(ErrorCode::not_found, ""));
}

TEST_F(PortNames, AHostCannotCaptureANumberByTakingItAsItsName) {
    for (const char* taken : {"2", "0x101", "2:1"}) {
        add_host(taken);
        EXPECT_EQ(label_of(taken), "gpu001 mlx5_0");
    }
}

TEST_F(PortNames, AHostCannotCaptureASwitchsName) {
    add_host("leaf01");
    EXPECT_THAT(resolve("leaf01:1"), test::FailsWith(ErrorCode::ambiguous, "2 ports"));
    add_host("leaf01:1");
    EXPECT_EQ(resolve("leaf01:1"), resolve("1:1").value());
}

}  // namespace
}  // namespace weft::fabric
