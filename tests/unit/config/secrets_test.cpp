#include "config/secrets.hpp"

#include "config/settings_file.hpp"
#include "support/matchers.hpp"
#include "support/scratch.hpp"

namespace weft::config {
namespace {

using std::filesystem::perms;

class SecretsFile : public ::testing::Test {
protected:
    std::filesystem::path write(const std::string& name, std::string_view text) const {
        std::filesystem::path file = folder.write(name, text);
        permissions(file, perms::owner_read | perms::owner_write);
        return file;
    }
    Result<Secrets> load(std::string_view text) const {
        return load_secrets({.secrets_file = write("secrets.yaml", text)});
    }

    test::ScratchFolder folder;
};

TEST_F(SecretsFile, IsOptionalUnlessItIsNamed) {
    EXPECT_EQ(load_secrets({.default_folder = folder.path()}), Secrets{});
    EXPECT_EQ(load("# nothing yet\n"), Secrets{});
    EXPECT_THAT(load_secrets({.secrets_file = folder.path() / "absent.yaml"}),
                test::FailsWith(ErrorCode::not_found, "absent.yaml"));
}

TEST_F(SecretsFile, HoldsFourValues) {
    EXPECT_EQ(load("shared_secret: the present long secret\nprevious_shared_secret: 00000000000000000001\n"
                   "sm_key: 0xfedcba9876543210\nsa_key: 42\n"),
              (Secrets{.shared = SecretKey{"the present long secret"},
                       .sm_key = 0xfedc'ba98'7654'3210,
                       .sa_key = 42,
                       .previous_shared = SecretKey{"00000000000000000001"}}));
}

TEST_F(SecretsFile, GivesTheSameKeyHoweverItWasSaved) {
    for (const char* text :
         {"\xef\xbb\xbfshared_secret: 0123456789abcdef\r\n", "---\nshared_secret: '0123456789abcdef'  # ours",
          "shared_secret: |\n  0123456789abcdef\n", "\n\nshared_secret:   \"0123456789abcdef\"  \n\n"}) {
        EXPECT_EQ(load(text), Secrets{.shared = SecretKey{"0123456789abcdef"}}) << text;
    }
}

TEST_F(SecretsFile, ErrorsGiveTheLineAndTheCauseButNothingOfTheText) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"shared_secret: hunter2", "at least 16 characters"},
        {"shared_secret: $(hunter2 rand -hex 32)", "no shell reads this file"},
        {"sm_key: hunter2", "64-bit number"},
        {"sm_key: 0", "other than 0"},
        {"shared_secret:", "has no value"},
        {"shared_secret: [hunter2]", "a single value"},
        {"hunter2: shared_secret", "expected shared_secret"},
        {"shared_secret:hunter2hunter2hunter2", "a space after the colon"},
        {"{hunter2: 1, hunter2: 2}", "already given on line 2"},
        {"shared_secret: !hunter2hunter2hunter2", "a YAML tag"},
        {"shared_secret: *hunter2hunter2hunter2", "single quotes"},
        {R"(shared_secret: "\hunter2hunter2hunter2")", "single quotes"},
        {"shared_secret: \"hunter2hunter2hunter2", "closing quote"},
        {"\tshared_secret: hunter2hunter2hunter2", "a tab"}};
    for (const auto& [line, cause] : cases) {
        const Result<Secrets> secrets = load("# ours\n" + line + "\n");
        ASSERT_THAT(secrets, test::FailsWith(ErrorCode::invalid_argument, cause)) << line;
        EXPECT_THAT(secrets.error().message, ::testing::HasSubstr("secrets.yaml:2:")) << line;
        EXPECT_THAT(secrets.error().message, ::testing::Not(::testing::HasSubstr("unter2"))) << line;
    }
}

TEST_F(SecretsFile, MustNotBeOpenToEveryUser) {
    const std::filesystem::path file = write("secrets.yaml", "sa_key: 2");
    permissions(file, perms::owner_read | perms::group_read);
    EXPECT_THAT(load_secrets({.secrets_file = file}), test::Succeeds());
    permissions(file, perms::owner_read | perms::others_read);
    EXPECT_THAT(load_secrets({.secrets_file = file}),
                test::FailsWith(ErrorCode::permission_denied, "chmod o="));
}

TEST_F(SecretsFile, HasALimitOfSize) {
    EXPECT_THAT(load(std::string(100'000, '#')), test::FailsWith(ErrorCode::limit_exceeded, "64 KiB"));
}

TEST_F(SecretsFile, TheFlagComesBeforeACredentialAndThatBeforeTheDefaultFolder) {
    Sources sources{.default_folder = write("etc/secrets.yaml", "sa_key: 2").parent_path(),
                    .credentials_folder = write("credentials/other", "").parent_path()};
    EXPECT_EQ(load_secrets(sources)->sa_key, 2);
    write("credentials/secrets.yaml", "sa_key: 3");
    EXPECT_EQ(load_secrets(sources)->sa_key, 3);
    sources.secrets_file = write("named.yaml", "sa_key: 4");
    EXPECT_EQ(load_secrets(sources)->sa_key, 4);
}

TEST(ProtectionSettings, MKeysNeedALeaseThatCanBeKeptUp) {
    Settings settings{.protection = {.m_keys = true}};
    EXPECT_THAT(check_protection(settings), test::Succeeds());
    settings.protection.m_key_lease = 19s;
    EXPECT_THAT(check_protection(settings), test::FailsWith(ErrorCode::invalid_argument, "at least 20s"));
    settings.protection.m_key_lease = 0s;
    EXPECT_THAT(check_protection(settings), test::Succeeds());
}

TEST(ProtectionSettings, LevelsThatRefuseGetsAreRefusedWithTheReason) {
    EXPECT_THAT(load_settings({.overrides = {"protection.m_key_level=2"}}),
                test::FailsWith(ErrorCode::invalid_argument, "locked out"));
    EXPECT_THAT(load_settings({.overrides = {"protection.m_key_level=0", "protection.m_key_lease=0s"}}),
                test::Succeeds());
}

TEST(ListOfManagers, IsAYamlListOrTextWithCommas) {
    const test::ScratchFolder folder;
    const auto load = [&](std::string_view text) {
        return load_settings({.settings_file = folder.write("weft.yaml", text)});
    };
    for (const char* text :
         {"sm:\n  managers: [0x22, 0x11]", "sm:\n  managers:\n    - 0x11\n    - 0x22\n    - 0x11",
          "sm:\n  managers: 0x11, 0x22"}) {
        EXPECT_THAT(load(text).value().sm.managers, ::testing::ElementsAre(Guid{0x11}, Guid{0x22})) << text;
    }
    EXPECT_EQ(load("sm:\n  managers: []"), Settings{});
    EXPECT_THAT(load("sm:\n  managers:\n    - 0x11\n    - gpu001"),
                test::FailsWith(ErrorCode::invalid_argument, "weft.yaml:4:"));
    EXPECT_THAT(load("sm:\n  managers: [[0x11]]"),
                test::FailsWith(ErrorCode::invalid_argument, "a single value"));
}

}  // namespace
}  // namespace weft::config
