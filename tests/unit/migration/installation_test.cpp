// Finding OpenSM's files, and putting Weft's in place.
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config/node_names.hpp"
#include "store/state_store.hpp"
#include "unit/migration/installed_opensm.hpp"

namespace weft::migration {
namespace {

class Importing : public InstalledOpenSm {
protected:
    Importing() {
        write_conf("sm_priority 5\nsm_key 0x5ec2e7\n");
        write_partitions("red=0x10 : 0x21=full;\n");
        write_lids("0x21 0x9 0x9\n\n0x31 0xa 0xa\n");
    }

    std::unique_ptr<store::StateStore> open_store() const {
        return store::StateStore::open(destination.state_folder).value();
    }
    std::vector<std::string> weft_files() const {
        std::vector<std::string> names;
        std::error_code ignored;
        for (const auto& entry : std::filesystem::directory_iterator{destination.config_folder, ignored})
            names.push_back(entry.path().filename());
        return names;
    }
    std::tuple<uid_t, gid_t, mode_t> rights_of(const std::filesystem::path& name) const {
        struct stat facts{};
        EXPECT_EQ(::stat((root.path() / name).c_str(), &facts), 0) << name;
        return {facts.st_uid, facts.st_gid, facts.st_mode & 0777};
    }

    static constexpr fabric::LidLease first_lease{Guid{0x21}, Lid{9}};
    static constexpr fabric::LidLease second_lease{Guid{0x31}, Lid{10}};
};

TEST_F(Importing, TheUsualPlacesGiveFilesThatTheDaemonReads) {
    root.write("etc/opensm/ib-node-name-map", "0x20 \"gpu001\"\r\n");
    ASSERT_THAT(import(), Succeeds());
    EXPECT_EQ(settings().sm.priority, 5);
    EXPECT_EQ(secrets().sm_key, 0x5ec2e7);
    EXPECT_EQ(policy().partitions.back().name, "red");
    EXPECT_EQ(settings().names.map_file, destination.config_folder / "node-name-map");
    EXPECT_EQ(config::load_node_names(settings().names.map_file).value().at(Guid{0x20}), "gpu001");
    EXPECT_THAT(open_store()->load_assignments().value().leases, ElementsAre(first_lease, second_lease));
}

TEST_F(Importing, AFlagComesBeforeTheOptionAndThatBeforeTheFolderOfOpensmConf) {
    const std::filesystem::path by_option = root.write("site/tenants.conf", "blue=0x20 : ALL;");
    named.conf = root.write("copy/opensm.conf", "partition_config_file " + by_option.native());
    const std::filesystem::path beside = root.write("copy/tenants.conf", "green=0x30 : ALL;");
    EXPECT_THAT(read(), FailsWith(ErrorCode::ambiguous, "differ; name the one"));
    root.write("copy/tenants.conf", "blue=0x20 : ALL;");
    EXPECT_EQ(read().value().read.partitions, by_option);
    remove(by_option);
    EXPECT_EQ(read().value().read.partitions, beside);
    named.partitions = root.path() / "mistyped.conf";
    EXPECT_THAT(read(), FailsWith(ErrorCode::not_found, "mistyped.conf"));
}

TEST_F(Importing, OpenSmNeedsNoOptionsButSomethingMustBeThere) {
    remove(root.path() / "etc/opensm/opensm.conf");
    EXPECT_TRUE(read().value().policy);
    remove_all(root.path() / "etc");
    remove_all(root.path() / "cache");
    EXPECT_THAT(read(), FailsWith(ErrorCode::not_found, "none of OpenSM's files is in"));
}

TEST_F(Importing, CommentsAloneLeaveTheFabricOpenAsOpenSmDoes) {
    write_partitions("# red=0x10 : ALL;\r\n\r\n");
    EXPECT_THAT(import().value().translation.notes, Contains(HasSubstr("has only comments")));
    EXPECT_THAT(weft_files(), Not(Contains("partitions.yaml")));
}

TEST_F(Importing, ASettingThatOpenSmNoLongerHasDoesNotSurviveASecondImport) {
    ASSERT_THAT(import(), Succeeds());
    write_conf("sm_priority 0\n");
    EXPECT_THAT(import(), FailsWith(ErrorCode::conflict, "weft.yaml; allow that with --force"));
}

TEST_F(Importing, OneBadFileAndNothingIsWritten) {
    write_partitions("red=0x10 : 0x21=ful1;\n");
    EXPECT_THAT(import(), FailsWith(ErrorCode::invalid_argument, "partitions.conf:1:"));
    EXPECT_FALSE(exists(destination.config_folder) || exists(destination.state_folder));
}

TEST_F(Importing, ADaemonOrADropInThatIsInTheWayLeavesNoFile) {
    {
        const std::unique_ptr<store::StateStore> of_the_daemon = open_store();
        EXPECT_THAT(import(), FailsWith(ErrorCode::conflict, "stop it for the import"));
        EXPECT_THAT(weft_files(), IsEmpty());
    }
    root.write("etc/weft/partitions.d/old.yaml", "partitions: [{name: old, pkey: 0x10}]");
    EXPECT_THAT(import().error().message, HasSubstr("old.yaml"));
    EXPECT_THAT(weft_files(), ElementsAre("partitions.d"));
    EXPECT_THAT(open_store()->load_assignments().value().leases, IsEmpty());
}

TEST_F(Importing, TheShippedFileGivesWayAndASecondImportChangesNothing) {
    root.write("etc/weft/weft.yaml", read_text_file("config/weft.yaml", 1 << 20).value());
    ASSERT_THAT(import(), Succeeds());
    EXPECT_EQ(settings().sm.priority, 5);

    Import again = read().value();
    EXPECT_THAT(draft_files(again, destination.config_folder).value(),
                testing::Each(Field(&Draft::effect, Draft::Effect::unchanged)));
}

TEST_F(Importing, WhatAnAdministratorWroteIsReplacedOnlyByForceAndOtherSecretsStay) {
    root.write("etc/weft/weft.yaml", "sm: {priority: 9}");
    root.write("etc/weft/secrets.yaml", "shared_secret: \"it's a rather: long secret\"\nsm_key: 2\n");
    EXPECT_THAT(import(), FailsWith(ErrorCode::conflict, "secrets.yaml; allow that with --force"));
    EXPECT_EQ(settings().sm.priority, 9);
    EXPECT_THAT(weft_files(), testing::SizeIs(2));

    destination.force = true;
    ASSERT_THAT(import(), Succeeds());
    EXPECT_EQ(settings().sm.priority, 5);
    EXPECT_EQ(secrets(),
              (config::Secrets{.shared = SecretKey{"it's a rather: long secret"}, .sm_key = 0x5ec2e7}));
}

TEST_F(Importing, LidsThatWeftRemembersGiveWayOnlyToForce) {
    const fabric::LidLease own{Guid{0x41}, Lid{9}};
    ASSERT_THAT(open_store()->save({.leases = {own}}), Succeeds());
    ASSERT_THAT(import(), Succeeds());
    EXPECT_THAT(open_store()->load_assignments().value().leases, ElementsAre(own, second_lease));

    destination.force = true;
    ASSERT_THAT(import(), Succeeds());
    EXPECT_THAT(open_store()->load_assignments().value().leases, ElementsAre(first_lease, second_lease));
}

TEST_F(Importing, WithoutTheDaemonsAccountOnlyTheOwnerReadsTheSecrets) {
    destination.account = "no-such-account";
    ASSERT_THAT(import(), Succeeds());
    EXPECT_EQ(std::get<2>(rights_of("etc/weft/secrets.yaml")), 0600);
}

TEST_F(Importing, TheDaemonsAccountCanReadTheFilesAndOwnsTheStateWhateverTheUmask) {
    // Only root can give files away, so anyone else keeps them, and the secret to themselves.
    const uid_t own_uid = ::geteuid();
    const gid_t own_gid = ::getegid();
    // NOLINTNEXTLINE(concurrency-mt-unsafe): one thread
    const passwd* user = own_uid == 0 ? ::getpwnam("daemon") : ::getpwuid(own_uid);
    ASSERT_NE(user, nullptr);
    destination.account = user->pw_name;
    const uid_t uid = user->pw_uid;
    const gid_t gid = user->pw_gid;
    const mode_t usual_mask = ::umask(077);
    EXPECT_THAT(import(), Succeeds());
    ::umask(usual_mask);

    using testing::FieldsAre;
    EXPECT_THAT(rights_of("etc/weft"), FieldsAre(own_uid, own_gid, 0755));
    EXPECT_THAT(rights_of("etc/weft/partitions.yaml"), FieldsAre(own_uid, own_gid, 0644));
    EXPECT_THAT(rights_of("etc/weft/secrets.yaml"), FieldsAre(own_uid, gid, own_uid == 0 ? 0640 : 0600));
    EXPECT_THAT(rights_of("state"), FieldsAre(uid, gid, 0700));
    for (const auto& entry : std::filesystem::directory_iterator{destination.state_folder})
        EXPECT_THAT(rights_of(entry.path()), FieldsAre(uid, gid, 0600)) << entry;
}

}  // namespace
}  // namespace weft::migration
