// M_Keys and secrets from the outside: with the stock tools and OpenSM, on ibsim and on weft-sim.
#include <bit>
#include <fstream>
#include <regex>
#include <sstream>

#include "base/text.hpp"
#include "interop/rig/ibsim.hpp"
#include "interop/rig/matchers.hpp"
#include "interop/rig/weftd.hpp"

namespace weft::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class WithMKeys : public testing::Test {
protected:
    static constexpr const char* shared_secret = "6d1f0c4be27a49d38c5f71e09ab3d462";
    static constexpr const char* previous_secret = "90c1e5a7734b48f2a6d0b81c2f5e9d37";
    static constexpr const char* sm_key = "0x71c3a9e4d5b60f28";
    static constexpr const char* sa_key = "0x5e82d1f7a3c4096b";

    explicit WithMKeys(Simulator simulator = Simulator::weft_sim)
        : fabric{leaves_and_spines(2, 2, 2), simulator} {
        weftd.write_secrets(
            fmt::format("shared_secret: {}\nprevious_shared_secret: {}\nsm_key: {}\nsa_key: {}\n",
                        shared_secret, previous_secret, sm_key, sa_key));
        weftd.write_policy("partitions: [{name: red, pkey: 0x10, full: [h2, h3]}]");
    }

    void start(const Words& flags = {}) {
        weftd.start(Words{"--set", "protection.m_keys=true", "--set", "sm.poll_interval=100ms", "--set",
                          fmt::format("sm.managers={}", fabric.wiring().port_guid({"h1"}))} +
                    flags);
    }
    std::string lid(const std::string& node) const { return std::to_string(fabric.lids().at(node)); }
    std::string m_key(const std::string& node) const {
        const Outcome printed = weftd.control({"m-key", node, "--secrets", "secrets.yaml"});
        EXPECT_THAT(printed, ExitsWith(0));
        return std::string{trim(printed.output)};
    }
    Outcome on_h4(const Words& words) const {
        return run({words, weftd.home().path(), fabric.environment("h4")});
    }

    Ibsim fabric;
    Weftd weftd{fabric.environment("h1")};
};

TEST_F(WithMKeys, TheStockToolsReadWithoutAKeyAndChangeOnlyWithIt) {
    start();
    EXPECT_EQ(weftd.ask({"status"})["problems"], Json::array());
    EXPECT_EQ(fabric.link_states()["Active"], 16U);
    EXPECT_THAT(fabric.tool({"smpquery", "--show_keys", "portinfo", lid("leaf2"), "0"}),
                ContainsRegex("Mkey:\\.+0x0{16}\n.*MkeyLeasePeriod:\\.+300\n.*ProtectBits:\\.+1\n"));
    EXPECT_THAT(fabric.tool({"smpquery", "--show_keys", "-y", m_key("h3"), "portinfo", lid("h3")}),
                HasSubstr(m_key("h3")));

    const Words disable_h3{lid("leaf2"), "1", "disable"};
    EXPECT_THAT(on_h4(Words{"ibportstate"} + disable_h3), Not(ExitsWith(0)));
    EXPECT_EQ(fabric.link_states()["Active"], 16U);
    EXPECT_TRUE(eventually([&] {
        return testing::Value(weftd.control({"events"}).output,
                              ContainsRegex("h4.* tried to set PortInfo of leaf2"));
    }));

    EXPECT_THAT(on_h4(Words{"ibportstate", "-y", m_key("leaf2")} + disable_h3), ExitsWith(0));
    EXPECT_EQ(fabric.link_states()["Active"], 14U);
}

TEST_F(WithMKeys, SaqueryIsTrustedOnlyWithTheKeyFromTheSecrets) {
    start();
    const Words keys_of_h4{"saquery", "PKTR", lid("h4")};
    EXPECT_THAT(on_h4(keys_of_h4 + Words{"--smkey", sa_key}), ExitsSaying(0, "0x7fff"));
    EXPECT_THAT(on_h4(keys_of_h4 + Words{"--smkey", "1"}), Not(ExitsWith(0)));
    EXPECT_THAT(on_h4(keys_of_h4), Not(ExitsWith(0)));
}

TEST_F(WithMKeys, ThoseThatOpenSmLeftAreReplacedWhenTheirLeasesEnd) {
    const ScratchFolder home;
    Environment environment = fabric.environment("h4");
    environment["OSM_CACHE_DIR"] = environment["OSM_TMP_DIR"] = home.path();
    home.write("opensm.conf",
               "m_key 0x1234\nm_key_protection_level 1\nm_key_lease_period 2\nsweep_interval 1\n");
    ASSERT_THAT(
        run({{"opensm", "--config", "opensm.conf", "--once", "-f", "opensm.log"}, home.path(), environment}),
        ExitsWith(0));
    ASSERT_THAT(fabric.tool({"smpquery", "--show_keys", "-y", "0x1234", "portinfo", lid("leaf2"), "0"}),
                ContainsRegex("Mkey:\\.+0x0+1234\n.*ProtectBits:\\.+1\n"));

    start();
    EXPECT_TRUE(eventually([&] { return weftd.ask({"status"})["healthy"] == true; }))
        << weftd.ask({"status"});
    EXPECT_THAT(weftd.process().errors(), HasSubstr("an M_Key that no secret here gives"));
    EXPECT_THAT(fabric.tool({"smpquery", "--show_keys", "-y", m_key("leaf2"), "portinfo", lid("leaf2"), "0"}),
                HasSubstr(m_key("leaf2")));
    EXPECT_EQ(fabric.console("Audit"), "audit: 0 defects\n");
}

class TheSecrets : public WithMKeys {
protected:
    // Each key in hex, in decimal, and as bytes in either order.
    Words spellings() const {
        Words keys{sm_key, sa_key};
        for (const auto& [node, lid] : fabric.lids()) keys.push_back(m_key(node));
        Words all{shared_secret, previous_secret};
        for (const std::string& key : keys) {
            const std::uint64_t number = std::stoull(key, nullptr, 0);
            const auto bytes = std::bit_cast<std::array<char, 8>>(number);
            all = all + Words{fmt::format("{:x}", number),
                              fmt::format("{:X}", number),
                              std::to_string(number),
                              {bytes.begin(), bytes.end()},
                              {bytes.rbegin(), bytes.rend()}};
        }
        return all;
    }

    std::string get(const std::string& path) const {
        const Outcome reply =
            run({{"curl", "-sS", "--unix-socket", weftd.socket, "http://weft" + path}, weftd.home().path()});
        EXPECT_THAT(reply, ExitsWith(0)) << path;
        return reply.output;
    }
    // From the daemon's own list, so that a new route is covered too.
    std::map<std::string, std::string> replies_to_every_get() const {
        const std::map<std::string, std::string> samples{{"name", "red"},  {"virtual_fabric", "red"},
                                                         {"group", "all"}, {"port", "h2"},
                                                         {"from", "h2"},   {"to", "h3"},
                                                         {"op", "CK"},     {"id", "1"},
                                                         {"image", "live"}};
        std::map<std::string, std::string> replies;
        const Json index = Json::parse(get("/v1/"));
        for (const Json& route : index["routes"]) {
            if (route["method"] != "GET" || route["path"] == "/v1/events/stream") continue;  // it has no end
            std::string path = route["path"].get<std::string>() + '?';
            for (const Json& parameter : route["parameters"]) {
                const std::string name = parameter["name"];
                if (parameter["in"] == "path") {
                    path = std::regex_replace(path, std::regex{fmt::format("[{{]{}[}}]", name)},
                                              samples.at(name));
                } else if (parameter["required"] == true) {
                    path += fmt::format("{}={}&", name, samples.at(name));
                }
            }
            path.pop_back();
            replies[path] = get(path);
        }
        return replies;
    }
};

TEST_F(TheSecrets, AreInNoLogNoReplyAndNoStoredFile) {
    start({"--set", "log.level=debug", "--set", "counters.interval=200ms"});
    const Words secrets = spellings();
    // Its trap quotes the key that was tried, which is that of another port.
    on_h4({"ibportstate", "-y", m_key("h4"), lid("leaf2"), "1", "disable"});
    on_h4({"saquery", "--smkey", sa_key, "PKTR", lid("h4")});
    on_h4({"saquery", "--smkey", sm_key, "PKTR", lid("h4")});
    fabric.console(R"(Reboot "spine2")");
    weftd.wait_for_next_image();

    std::map<std::string, std::string> texts = replies_to_every_get();
    ASSERT_THAT(texts["/v1/events"], HasSubstr("bad_m_key"));
    for (const Words& command :
         {Words{"verify"}, {"reload"}, {"partition", "add", "red", "h4"}, {"handover"}})
        texts[command[0]] = weftd.ask(command).dump();
    texts["sminfo"] = on_h4({"smpdump", lid("h1"), "0x20"}).output;
    std::erase_if(texts["sminfo"], [](char letter) { return letter == ' ' || letter == '\n'; });
    ASSERT_THAT(texts["sminfo"], HasSubstr(to_string(fabric.wiring().port_guid({"h1"})).substr(2)));

    std::filesystem::remove(weftd.home().path() / "secrets.yaml");
    weftd.write_secrets(fmt::format("{}: {}\nsa_key {}", shared_secret, previous_secret, sa_key));
    texts["refused reload"] = weftd.ask({"reload"}).dump();
    ASSERT_THAT(texts["refused reload"], HasSubstr("secrets.yaml:"));
    texts["status after it"] = get("/v1/status");
    texts["log"] = weftd.stop().errors;
    for (const auto& file : std::filesystem::recursive_directory_iterator{weftd.state_folder}) {
        if (file.is_regular_file())
            texts[file.path()] = (std::ostringstream{} << std::ifstream{file.path()}.rdbuf()).str();
    }

    for (const auto& [place, text] : texts) {
        for (const std::string& secret : secrets) EXPECT_EQ(text.find(secret), std::string::npos) << place;
    }
}

TEST(SecretsOfSystemd, AreFoundAmongTheCredentials) {
    const ScratchFolder credentials;
    permissions(credentials.write("secrets.yaml", "shared_secret: 6d1f0c4be27a49d38c5f71e09ab3d462"),
                std::filesystem::perms::owner_read);
    EXPECT_THAT(run({{"weftd", "--check", "--set", "protection.m_keys=true"},
                     credentials.path(),
                     {{"CREDENTIALS_DIRECTORY", credentials.path()}}}),
                ExitsSaying(0, (credentials.path() / "secrets.yaml is valid").native()));
}

class MKeysOnIbsim : public WithMKeys {
protected:
    MKeysOnIbsim() : WithMKeys(Simulator::ibsim) {}
};

TEST_F(MKeysOnIbsim, AreForgottenWhichIsReportedAndNotWrittenAgain) {
    start({"--set", "counters.enabled=false", "--set", "protection.m_key_lease=1s"});
    EXPECT_EQ(fabric.link_states()["Active"], 16U);
    EXPECT_THAT(weftd.control({"status"}), ExitsSaying(0, "did not keep their M_Keys"));

    // The first pass may leave flags for the next poll to clear.
    EXPECT_THAT(weftd.control({"verify"}), ExitsWith(0));
    const std::size_t sets = weftd.sets_sent();
    const std::size_t gets = weftd.gets_sent();
    EXPECT_THAT(weftd.control({"reload"}), ExitsWith(0));
    EXPECT_THAT(weftd.control({"verify"}), ExitsWith(0));
    EXPECT_TRUE(eventually([&] { return weftd.gets_sent() > gets + 200; }));
    EXPECT_EQ(weftd.sets_sent(), sets);
}

}  // namespace
}  // namespace weft::test
