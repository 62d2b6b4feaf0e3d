// Debian's Slurm, on loopback, with Weft's topology.conf and the shipped prolog and epilog.
#include <csignal>

#include <netinet/in.h>
#include <pwd.h>
#include <unistd.h>

#include "interop/rig/ibsim.hpp"
#include "interop/rig/matchers.hpp"
#include "interop/rig/weftd.hpp"

namespace weft::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

unsigned free_loopback_port() {
    const FileDescriptor socket{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    if (::bind(socket.get(), reinterpret_cast<sockaddr*>(&address), size) != 0 ||
        ::getsockname(socket.get(), reinterpret_cast<sockaddr*>(&address), &size) != 0)
        throw std::runtime_error{"there is no free port"};
    return ntohs(address.sin_port);
}

class SlurmScripts : public testing::Test {
protected:
    SlurmScripts() {
        for (const char* name : {"prolog", "epilog"})
            std::filesystem::copy_file(std::filesystem::path{"config/slurm"} / name, home.path() / name);
        weftd.start({"--set", "counters.interval=200ms", "--set", "api.listen=127.0.0.1:0"});
        set_up_scripts("WEFT_SOCKET=" + weftd.socket.string());
    }

    void set_up_scripts(const std::string& settings) const {
        home.write("weft.env", "PATH=" WEFT_PROGRAMS ":$PATH\r\n" + settings + "\r\n");
    }
    Outcome run_script(const std::string& name) const {
        return run({{home.path() / name}, "/", {{"SLURM_JOB_ID", "7"}, {"SLURM_JOB_NODELIST", "h[2-3]"}}});
    }
    std::size_t running_jobs() const { return weftd.ask({"job", "list"})["jobs"].size(); }

    ScratchFolder home;
    Ibsim fabric{leaves_and_spines(2, 2, 2), Simulator::weft_sim};
    Weftd weftd{fabric.environment()};
};

class Slurm : public SlurmScripts {
protected:
    // slurmd listens at the address of this machine's name, which may have none, or one on a network.
    Command command(const std::string& program, const Words& words) const {
        return {Words{WEFT_SLURM "/" + program} + words,
                home.path(),
                {{"SLURM_CONF", home.path() / "slurm.conf"},
                 {"LD_LIBRARY_PATH", WEFT_SLURM_PLUGINS},
                 {"LD_PRELOAD", "libnss_wrapper.so"},
                 {"NSS_WRAPPER_HOSTNAME", "localhost"},
                 {"NSS_WRAPPER_HOSTS", home.path() / "hosts"}}};
    }

    void start_slurm() {
        // NOLINTNEXTLINE(concurrency-mt-unsafe): the test has one thread
        const std::string user = ::getpwuid(::getuid())->pw_name;
        std::string settings =
            fmt::format(R"(ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={2}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={1}
SlurmdUser={1}
AuthType=auth/none
CredType=cred/none
PluginDir={3}
ProctrackType=proctrack/linuxproc
StateSaveLocation={0}/state
SlurmdSpoolDir={0}/%n
SlurmctldPidFile={0}/slurmctld.pid
SlurmdPidFile={0}/%n.pid
MailProg=/bin/true
TopologyPlugin=topology/tree
PrologSlurmctld={0}/prolog
EpilogSlurmctld={0}/epilog
PartitionName=main Nodes=ALL Default=YES
)",
                        home.path().native(), user, free_loopback_port(), WEFT_SLURM_PLUGINS);
        for (const char* node : {"h1", "h2", "h3", "h4"})
            settings += fmt::format("NodeName={} NodeHostname=localhost NodeAddr=127.0.0.1 Port={}\n", node,
                                    free_loopback_port());
        home.write("slurm.conf", settings);
        // Nothing here uses cgroups. Left to choose, slurmd stops if none are mounted.
        home.write("cgroup.conf", "CgroupPlugin=cgroup/v1\n");
        home.write("hosts", "127.0.0.1 localhost\n");
        const std::string step_daemon = WEFT_SLURM "/sbin/slurmstepd";
        daemons.push_back(std::make_unique<Process>(command("sbin/slurmctld", {"-D"})));
        for (const char* node : {"h2", "h3"})
            daemons.push_back(
                std::make_unique<Process>(command("sbin/slurmd", {"-D", "-N", node, "-d", step_daemon})));
        ASSERT_TRUE(eventually([&] {
            return run(command("bin/sinfo", {"-h", "-t", "idle", "-r", "-o", "%N"})).output == "h[2-3]\n";
        })) << daemons.front()->errors()
            << daemons.back()->errors();
    }

    std::vector<std::unique_ptr<Process>> daemons;
};

TEST_F(Slurm, LoadsTheTopologyAndRunsAJobWhoseReportFindsABadCable) {
    ASSERT_TRUE(eventually([&] { return weftd.control({"topology", "check"}).status == 0; }));
    fabric.console(R"(Unlink "h4")");
    ASSERT_TRUE(eventually([&] { return weftd.ask({"status"})["hosts"] == 3; }));
    home.write("topology.conf", weftd.control({"topology", "--format", "slurm"}).output);
    ASSERT_NO_FATAL_FAILURE(start_slurm());
    EXPECT_THAT(run(command("bin/scontrol", {"show", "topology"})).output,
                AllOf(testing::ContainsRegex(R"(SwitchName=leaf2 Level=0 .*Nodes=h\[3-4\])"),
                      HasSubstr("Switches=leaf[1-2]")));

    ASSERT_THAT(
        run(command("bin/sbatch",
                    {"--nodes", "2", "--wrap",
                     "touch running; for _ in $(seq 600); do [ -e done ] && break; sleep 0.1; done"})),
        ExitsSaying(0, "job 1"));
    ASSERT_TRUE(eventually([&] { return exists(home.path() / "running"); }))
        << daemons.front()->errors() << daemons.back()->errors();
    EXPECT_EQ(weftd.ask({"job", "list"})["jobs"][0]["hosts"], "h[2-3]");
    const Json trunk = weftd.ask({"explain", "h2", "h3"})["route"][1]["from"];
    weftd.wait_for_next_image();
    fabric.console(fmt::format(R"(BadCable "leaf1"[{}] 500)", trunk["number"].get<unsigned>()));
    for (int image = 0; image < 3; ++image) weftd.wait_for_next_image();
    home.write("done", "");
    ASSERT_TRUE(eventually([&] { return running_jobs() == 0; }));

    EXPECT_THAT(weftd.control({"job", "report", "1"}).output,
                AllOf(HasSubstr("The fabric slowed it: " + trunk["name"].get<std::string>()),
                      HasSubstr("too many errors")));
}

TEST_F(SlurmScripts, WorkWithATokenThatMayDoNothingElse) {
    const std::string log = weftd.process().errors();
    const std::size_t url = log.find("https://");
    set_up_scripts(fmt::format("WEFT_URLS='https://127.0.0.1:{} {}'\nWEFT_CA_FILE={}\nWEFT_TOKEN={}",
                               free_loopback_port(), log.substr(url, log.find(',', url) - url),
                               (weftd.state_folder / "api-certificate.pem").native(),
                               weftd.ask({"token", "create", "slurm", "--role", "job"}).value("token", "")));

    EXPECT_THAT(run_script("prolog"), ExitsWith(0));
    EXPECT_EQ(weftd.ask({"job", "list"})["jobs"][0]["started_by"], "token slurm");
    EXPECT_THAT(run_script("epilog"), ExitsWith(0));
    EXPECT_EQ(running_jobs(), 0);
}

TEST_F(SlurmScripts, SucceedWhileWeftIsFrozenOrGoneOrTheirSettingsAreBroken) {
    weftd.process().signal(SIGSTOP);
    EXPECT_THAT(run_script("prolog"), ExitsWith(0));
    weftd.process().signal(SIGCONT);

    weftd.stop();
    EXPECT_THAT(run_script("epilog"), ExitsWith(0));
    for (const char* settings : {"WEFT_URLS='no end", "exit 3", "set -e"}) {
        set_up_scripts(settings);
        EXPECT_THAT(run_script("prolog"), ExitsWith(0)) << settings;
    }
}

}  // namespace
}  // namespace weft::test
