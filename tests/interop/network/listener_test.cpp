// The API over HTTPS: certificates, tokens, streams and crowds.
#include "interop/network/listener.hpp"

#include <csignal>

#include "support/raw_client.hpp"

namespace weft::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

struct Https : testing::Test, ListeningWeftd {
    // NAME.pem and NAME.key, signed by itself unless the options say otherwise.
    void make_certificate(const std::string& name, const std::string& alternative_name,
                          const Words& options = {}) const {
        ASSERT_THAT(run({Words{"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                               "ec_paramgen_curve:P-256", "-nodes", "-days", "90", "-subj", "/CN=" + name,
                               "-addext", "subjectAltName=" + alternative_name, "-out", name + ".pem",
                               "-keyout", name + ".key"} +
                             options,
                         home().path()}),
                    ExitsWith(0));
    }
    std::string file(const std::string& name) const { return contents_of(home().path() / name); }

    HttpCall status{"GET /v1/status"};
};

TEST_F(Https, ItIsOffByDefault) {
    start({"--simulate"});
    EXPECT_THAT(process().errors(), Not(HasSubstr("https://")));
    EXPECT_FALSE(exists(std::filesystem::path{authority}));
}

TEST_F(Https, PlainHttpGetsNoReply) {
    listen();
    const std::string token = make_token({"reader", "--role", "read"});
    url.replace(0, 5, "http");
    EXPECT_EQ(send(status, bearer(token)).status, 0);
}

TEST_F(Https, ItsOwnCertificateStaysOverARestartAndWeftctlChecksIt) {
    listen();
    const std::string fingerprint = logged_fingerprint;
    const Environment token{{"WEFT_TOKEN", make_token({"reader", "--role", "read"})}};
    EXPECT_THAT(
        run({{"openssl", "x509", "-noout", "-fingerprint", "-sha256", "-in", authority}, home().path()}),
        ExitsSaying(0, fingerprint));
    EXPECT_THAT(stop(), ExitsWith(0));
    listen();

    EXPECT_THAT(control_remotely({"nodes", "--fingerprint", fingerprint}, token), ExitsSaying(0, "gpu001"));
    EXPECT_THAT(control_remotely({"nodes", "--ca-file", authority}, token), ExitsSaying(0, "gpu001"));
    EXPECT_THAT(control_remotely({"nodes"}, token), ExitsSaying(1, "--fingerprint"));
    EXPECT_THAT(control_remotely({"nodes", "--fingerprint", std::string(64, 'a')}, token),
                ExitsSaying(1, "fingerprint"));
}

TEST_F(Https, ATokenFileMayBeSavedAsPeopleDo) {
    listen();
    const std::string token = make_token({"reader", "--role", "read"});
    for (const std::string& text : {token, token + "\n", "\xef\xbb\xbf" + token + "\r\n\r\n"})
        EXPECT_THAT(
            control_remotely({"nodes", "--ca-file", authority, "--token-file", home().write("token", text)}),
            ExitsWith(0));
}

TEST_F(Https, AReloadTakesANewCertificateAndKeepsTheOldOneForABadPair) {
    make_certificate("old", "IP:127.0.0.1");
    make_certificate("new", "IP:127.0.0.1");
    home().write("site.pem", file("old.pem") + file("old.key"));
    listen({"--set", "api.certificate_file=" + (home().path() / "site.pem").string()});
    const Words token = bearer(make_token({"reader", "--role", "read"}));
    authority = "old.pem";

    home().write("site.pem", file("new.pem") + file("old.key"));
    EXPECT_THAT(control({"reload"}), ExitsSaying(1, "site.pem"));
    EXPECT_EQ(send(status, token).status, 200);

    home().write("site.pem", std::regex_replace(file("new.key") + file("new.pem"), std::regex{"\n"}, "\r\n"));
    EXPECT_THAT(control({"reload"}), ExitsWith(0));
    EXPECT_EQ(send(status, token).status, 0);
    authority = "new.pem";
    EXPECT_EQ(send(status, token).status, 200);
}

TEST_F(Https, AClientsCertificateCountsOnlyWithATokenOfItsNameAndATrustedSigner) {
    make_certificate("ca", "DNS:ca.example.org");
    const Words signed_by_ca{"-CA", "ca.pem", "-CAkey", "ca.key"};
    make_certificate("cloud", "DNS:Cloud.example.org", signed_by_ca);
    make_certificate("other", "DNS:other.example.org", signed_by_ca);
    make_certificate("unsigned", "DNS:cloud.example.org");
    listen({"--set", "api.client_ca_file=" + (home().path() / "ca.pem").string()});
    control({"token", "create", "cloud", "--role", "admin", "--certificate-name", "cloud.example.org"});
    const auto version_for = [&](const std::string& name) {
        return send({"GET /ufmRest/app/ufm_version"},
                    {"--cert", name + ".pem", "--key", name + ".key", "--header", "Authorization;"})
            .status;
    };

    EXPECT_EQ(version_for("cloud"), 200);
    EXPECT_EQ(version_for("other"), 401);
    EXPECT_EQ(version_for("unsigned"), 401);
}

TEST_F(Https, UfmsRoutesTakeATokenAsItsClientsSendItAndWeftsOwnDoNot) {
    listen();
    const std::string token = make_token({"cloud", "--role", "admin"});
    for (const Words& form :
         {Words{"--user", "anyone:" + token}, Words{"--header", "Authorization: Basic " + token}}) {
        EXPECT_EQ(send({"GET /ufmRest/app/ufm_version"}, form).status, 200);
        EXPECT_EQ(send({"DELETE /ufmRestV3/resources/pkeys/0x30/hosts/gpu%5B001-002%5D"}, form).body, "{}");
        EXPECT_EQ(send(status, form).status, 401);
    }
    EXPECT_EQ(send({"GET /ufmRest/app/ufm_version"}, {"--header", "X-Remote-User: ufmsystem"}).status, 401);
    EXPECT_THAT(process().errors(), Not(HasSubstr(token)));
}

TEST_F(Https, AStreamHasEachEventAsItHappensAndEndsWithItsToken) {
    listen();
    Process stream{curl({"GET /v1/events/stream"}, bearer(make_token({"wall", "--role", "read"})))};
    ASSERT_TRUE(eventually([&] { return stream.output().starts_with("id: "); }));

    EXPECT_THAT(control({"link", "drain", "leaf01:18"}), ExitsWith(0));
    EXPECT_TRUE(
        eventually([&] { return stream.output().find(R"("kind":"link_drained")") != std::string::npos; }));
    control({"token", "revoke", "wall"});
    stream.wait();
}

TEST_F(Https, TheDaemonStopsWithAStreamOpen) {
    listen();
    const Process stream{curl({"GET /v1/events/stream"}, bearer(make_token({"wall", "--role", "read"})))};
    ASSERT_TRUE(eventually([&] { return stream.output().starts_with("id: "); }));
    EXPECT_THAT(stop(), ExitsWith(0));
}

TEST_F(Https, ACrowdThatNeverFinishesItsHandshakesKeepsNobodyOut) {
    listen();
    const Words token = bearer(make_token({"cloud", "--role", "admin"}));
    std::vector<RawClient> crowd;
    crowd.reserve(600);
    for (int count = 0; count < 600; ++count)
        crowd.emplace_back(RawClient::at_loopback(port, "\x16\x03\x01")).send();

    EXPECT_EQ(send({"POST /v1/partitions", R"({"name": "red", "full": ["gpu002"]})"}, token).status, 200);
    EXPECT_THAT(control({"partition", "list"}), ExitsSaying(0, "red"));
    EXPECT_TRUE(
        eventually([&] { return std::ranges::count_if(crowd, &RawClient::receive) == std::ssize(crowd); }));
}

TEST_F(Https, WrongTokensAreSlowedAndLockNobodyOut) {
    listen();
    const Words token = bearer(make_token({"cloud", "--role", "read"}));
    const Words hundred_more(100, url + "/v1/status");

    EXPECT_THAT(run(curl(status, bearer("wrong") + hundred_more)).output,
                AllOf(HasSubstr("401"), HasSubstr("429"), Not(HasSubstr("master"))));
    EXPECT_EQ(send(status, token).status, 200);
}

}  // namespace
}  // namespace weft::test
