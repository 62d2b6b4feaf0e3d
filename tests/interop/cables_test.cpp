// mstreg, vendstat and perfquery read the same values from weft-sim as weftd does.
#include <cmath>
#include <regex>
#include <thread>

#include <gmock/gmock.h>

#include "base/text.hpp"
#include "interop/rig/ibsim.hpp"
#include "interop/rig/weftd.hpp"

namespace weft::test {
namespace {

// vendstat prints the long form of the firmware's version only for the models that it knows.
constexpr std::string_view two_switches = R"(
devid=0x101b
Ca 1 "h1"
[1] "leaf"[1] # 4xHDR

devid=0xd2f0
Switch 8 "leaf"
[1] "h1"[1] # 4xHDR
[2] "spine"[1] # 4xHDR
[3] "spine"[2] # 4xFDR

devid=0xd2f0
Switch 8 "spine"
[1] "leaf"[2] # 4xHDR
[2] "leaf"[3] # 4xFDR
)";

std::string field_in(const std::string& output, const std::string& name) {
    std::smatch found;
    if (!std::regex_search(output, found, std::regex{"(?:^|\n)" + name + R"([:.| ]+([^\n]+))"}))
        throw std::runtime_error{"no " + name + " in:\n" + output};
    return found[1];
}

std::uint64_t number_in(const std::string& output, const std::string& name) {
    return parse_unsigned(trim(field_in(output, name))).value();
}

std::string text_in(const std::string& output, const std::string& name) {
    std::string text;
    for (unsigned byte = 0; byte < 16; ++byte)
        text += static_cast<char>(number_in(output, fmt::format(R"({}\[{}\])", name, byte / 4)) >>
                                  (24 - (8 * (byte % 4))));
    return std::string{trim(text)};
}

class OtherTools : public testing::Test {
protected:
    // Weft reads these counters at its start and then rarely, so they stand still by then.
    void SetUp() override {
        for (const char* port : {"2", "3"})
            fabric.console(fmt::format(R"(Fec "leaf"[{}] 1000000 1000)", port));
        fabric.console(R"(PerformanceSet "leaf"[2] PortCounters.SymbolErrorCounter=4321)");
        fabric.console(R"(Module "leaf"[2] 61 500)");
        std::this_thread::sleep_for(100ms);
        for (const char* port : {"2", "3"}) fabric.console(fmt::format(R"(Fec "leaf"[{}] 0 0)", port));
        weftd.start({"--set", "counters.interval=200ms"});
        ASSERT_TRUE(eventually(
            [&] { return !end_at("leaf:2")["phy"].is_null() && !end_at("leaf:3")["fec"].is_null(); }));
        lid = std::to_string(fabric.lids().at("leaf"));
    }

    Json end_at(const std::string& port) const { return weftd.ask({"cables", port})["cables"][0]["from"]; }

    // Of leaf:2, by the names in mstflint's own database. It runs on its own release's libraries.
    std::string mstreg(const std::string& name, const std::string& indexes, const Words& more = {}) const {
        const std::string root = WEFT_MSTFLINT;
        const std::string libraries = WEFT_MSTFLINT_LIBRARIES;
        return fabric.tool(Words{libraries + "/ld-linux-x86-64.so.2", "--library-path", libraries,
                                 root + "/bin/mstreg", "-d", "lid-" + lid, "--adb_file",
                                 root + "/share/mstflint/prm_dbs/switch/ext/register_access_table.adb",
                                 "--reg_name", name, "--get", "--indexes",
                                 "local_port=2,pnat=1,lp_msb=0,port_type=0,plane_ind=0," + indexes} +
                           more);
    }
    std::string statistics(const Words& more = {}) const {
        return mstreg("PPCNT", "grp=0x16,swid=0,prio_tc=0,grp_profile=0,lp_gl=0", more);
    }
    std::string page(const std::string& number) const {
        return mstreg("PDDR", "module_ind_type=0,group_opcode=0,page_select=" + number,
                      {"--op", "module_info_ext=1"});
    }

    Ibsim fabric{std::string{two_switches}, Simulator::weft_sim};
    Weftd weftd{fabric.environment()};
    std::string lid;
};

TEST_F(OtherTools, VendstatReadsTheSameFirmware) {
    const std::string output = fabric.tool({"vendstat", "-N", lid});
    EXPECT_EQ(field_in(output, "fw_version"), end_at("leaf:2")["firmware"].get<std::string>());
    EXPECT_EQ(field_in(output, "fw_psid"), fmt::format("'{}'", end_at("leaf:2")["psid"].get<std::string>()));
}

TEST_F(OtherTools, PerfqueryReadsTheSameFecCountersInBothForms) {
    const std::string reed_solomon = fabric.tool({"perfquery", "-T", lid, "2"});
    ASSERT_GT(end_at("leaf:2")["fec"]["uncorrectable"], 0);
    EXPECT_EQ(field_in(reed_solomon, "PortFECCorrectedSymbolCtr"),
              end_at("leaf:2")["fec"]["corrected"].dump());
    EXPECT_EQ(field_in(reed_solomon, "PortFECUncorrectableBlockCtr"),
              end_at("leaf:2")["fec"]["uncorrectable"].dump());

    const std::string plain = fabric.tool({"perfquery", "-T", lid, "3"});
    EXPECT_EQ(field_in(plain, "FECCorrectableBlockCtrLane0"), end_at("leaf:3")["fec"]["corrected"].dump());
    EXPECT_EQ(field_in(plain, "FECUncorrectableBlockCtrLane0"),
              end_at("leaf:3")["fec"]["uncorrectable"].dump());
}

TEST_F(OtherTools, MstregReadsTheSameErrors) {
    const std::string output = statistics();
    const Json phy = end_at("leaf:2")["phy"];
    EXPECT_EQ(phy["symbol_errors"], 4321);
    EXPECT_EQ(phy["symbol_errors"], number_in(output, "phy_symbol_errors_low"));
    EXPECT_EQ(phy["corrected_bits"], number_in(output, "phy_corrected_bits_low"));

    for (const std::string name : {"raw", "effective", "symbol"}) {
        const double rate = static_cast<double>(number_in(output, name + "_ber_coef")) /
                            std::pow(10, number_in(output, name + "_ber_magnitude"));
        EXPECT_DOUBLE_EQ(rate, phy[name + "_ber"].get<double>()) << name;
    }
}

TEST_F(OtherTools, WeftsReadsLeaveWhatMstregCanClear) {
    EXPECT_GT(number_in(statistics(), "phy_corrected_bits_low"), 0);
    statistics({"--op", "clr=1"});
    EXPECT_EQ(number_in(statistics(), "phy_corrected_bits_low"), 0);
}

TEST_F(OtherTools, MstregReadsTheSameModuleAndReason) {
    const std::string output = page("3");
    const Json module = end_at("leaf:2")["module"];
    EXPECT_EQ(module["vendor"], text_in(output, "vendor_name"));
    EXPECT_EQ(module["part"], text_in(output, "vendor_pn"));
    EXPECT_EQ(module["serial"], text_in(output, "vendor_sn"));
    EXPECT_EQ(module["celsius"], 61);
    EXPECT_EQ(module["celsius"], number_in(output, "temperature") / 256);
    EXPECT_NEAR(module["received_dbm"], 10 * std::log10(number_in(output, "rx_power_lane3")) - 30, 0.1);
    EXPECT_NEAR(module["sent_dbm"], 10 * std::log10(number_in(output, "tx_power_lane0")) - 30, 0.1);
    EXPECT_EQ(number_in(output, "temperature_high_th"), 80 * 256);
    EXPECT_EQ(number_in(output, "rx_power_low_th"), 100);

    fabric.console(R"(Unlink "leaf"[2])");
    EXPECT_TRUE(eventually([&] { return end_at("leaf:2")["last_down_reason"] == "cable pulled"; }));
    EXPECT_EQ(number_in(page("6"), "local_reason_opcode"), 23);
}

}  // namespace
}  // namespace weft::test
