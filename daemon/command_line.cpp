#include "daemon/command_line.hpp"

#include <cstdlib>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "base/text.hpp"
#include "config/usual_places.hpp"

namespace weft::daemon {

tl::expected<Invocation, ExitStatus> parse_command_line(std::span<const char* const> arguments,
                                                        std::ostream& out, std::ostream& errors) {
    Invocation invocation{.sources = {.default_folder = config::usual_config_folder}};
    std::string settings;
    std::string policy;
    std::string secrets;
    std::string state = config::usual_state_folder;
    std::string socket = config::usual_socket;
    std::string topology;

    CLI::App app{"Weft, an InfiniBand subnet manager and performance manager.", "weftd"};
    app.footer(
        "It stays in the foreground. SIGHUP reloads; SIGTERM stops it, and leaves the fabric as it is\nor to "
        "a standby.");
    app.set_version_flag("--version", "weftd " WEFT_VERSION);
    const auto* has_settings =
        app.add_option("--config", settings, "Settings (/etc/weft/weft.yaml, if it exists)")
            ->type_name("FILE");
    const auto* has_policy =
        app.add_option("--partitions", policy, "The policy (/etc/weft/partitions.yaml, if it exists)")
            ->type_name("FILE");
    const auto* has_secrets =
        app.add_option("--secrets", secrets, "Secrets (/etc/weft/secrets.yaml, if it exists)")
            ->type_name("FILE");
    app.add_option("--config-dir", invocation.sources.instance_folder,
                   "Look for those three here, before /etc/weft")
        ->type_name("DIR");
    const auto* has_state =
        app.add_option("--state-dir", state, "Where to remember things (" + state + ")")->type_name("DIR");
    app.add_option("--socket", socket, "The admin socket (" + socket + ")")->type_name("PATH");
    app.add_option("--set", invocation.sources.overrides, "Any setting, over the file; repeatable")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
    const auto* simulates = app.add_option("--simulate", topology,
                                           "Manage a simulated fabric: built in, or an ibnetdiscover file")
                                ->type_name("[TOPOLOGY]")
                                ->expected(0, 1);
    app.add_flag("--observe", invocation.observe,
                 "Collect counters beside another manager; configure nothing");
    app.add_flag("--capture", invocation.capture,
                 "Record MADs from the start, for the first weftctl capture");
    app.add_flag("--check", invocation.check, "Validate the files and exit");

    try {
        app.parse(static_cast<int>(arguments.size()), arguments.data());
    } catch (const CLI::Success& answered) {
        app.exit(answered, out, errors);
        return tl::unexpected{ExitStatus::done};
    } catch (const CLI::ParseError& mistake) {
        errors << "weftd: " << printable(mistake.what()) << "; see weftd --help\n";
        return tl::unexpected{ExitStatus::usage};
    }

    if (*has_settings) invocation.sources.settings_file = settings;
    if (*has_policy) invocation.sources.policy_file = policy;
    if (*has_secrets) invocation.sources.secrets_file = secrets;
    if (const char* folder = ::secure_getenv("CREDENTIALS_DIRECTORY"))
        invocation.sources.credentials_folder = folder;
    if (!topology.empty()) invocation.topology = topology;
    invocation.simulate = simulates->count() > 0;
    invocation.socket = socket;
    invocation.state_folder = state;
    // What a simulation remembers must never be taken for a real fabric's.
    if (invocation.simulate && !*has_state) invocation.state_folder /= "simulated";
    return invocation;
}

}  // namespace weft::daemon
