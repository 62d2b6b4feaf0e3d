// weftctl probe. It asks no daemon.
#include <cstdlib>
#include <numeric>

#include "base/byte_size.hpp"
#include "base/text.hpp"
#include "config/values.hpp"
#include "probe/listener.hpp"
#include "weftctl/commands/families.hpp"
#include "weftctl/probe_view.hpp"
#include "wire/selection.hpp"

namespace weft::ctl {
namespace {

constexpr Duration usual_wait_for_prober = 10min;
constexpr Duration longest_wait_for_prober = 24h;

// Takes the arguments out of an invocation, as what they mean.
class ProbeArguments {
public:
    explicit ProbeArguments(Invocation invocation) : invocation_(std::move(invocation)) {}

    Result<probe::TcpAddress> address() { return probe::parse_tcp_address(text("address").value_or("")); }

    std::optional<std::string> token() {
        if (auto given = text("token")) return given;
        const char* inherited = ::secure_getenv("WEFT_PROBE_TOKEN");
        return inherited == nullptr ? std::nullopt : std::optional<std::string>{inherited};
    }

    Result<probe::LocalEndFilter> local_end() {
        probe::LocalEndFilter filter{.port = {.device = text("device").value_or("")}};
        if (const auto number = text("port"))
            filter.port.number =
                PortNumber{WEFT_TRY(of_flag("--port", config::parse_number(*number, 1, 254)))};
        if (const auto index = text("gid_index"))
            filter.gid =
                local::GidIndex{WEFT_TRY(of_flag("--gid-index", config::parse_number(*index, 0, 255)))};
        return filter;
    }

    Result<Duration> wait() {
        const std::optional<std::string> given = text("wait");
        const Duration time =
            given ? WEFT_TRY(of_flag("--wait", parse_duration(*given))) : usual_wait_for_prober;
        if (time >= 1ms && time <= longest_wait_for_prober) return time;
        return fail(ErrorCode::invalid_argument, "--wait takes 1ms to {}",
                    format_duration(longest_wait_for_prober));
    }

    Result<probe::ProbeSettings> settings() {
        probe::ProbeSettings all{.listener = WEFT_TRY(address())};
        all.local_end = WEFT_TRY(local_end());
        all.workload = WEFT_TRY(workload());
        if (const auto key = text("pkey"))
            all.partition = WEFT_TRY(of_flag("--pkey", config::parse_pkey(*key)));
        if (const auto level = text("service_level")) {
            all.service_level = rdma::ServiceLevel{WEFT_TRY(of_flag(
                "--service-level", config::parse_number(*level, 0, rdma::last_service_level.value())))};
        }
        if (const auto mtu = text("mtu"))
            all.local_end.mtu = wire::mtu_within(WEFT_TRY(of_flag("--mtu", config::parse_mtu(*mtu))));
        if (invocation_.take("post_send")) all.interface = rdma::Interface::post_send;
        return all;
    }

private:
    template <class Value>
    static Result<Value> of_flag(std::string_view flag, Result<Value> parsed) {
        if (parsed) return parsed;
        return fail(parsed.error().code, "{}: {}", flag, parsed.error().message);
    }

    std::optional<std::string> text(std::string_view name) {
        const auto value = invocation_.take(name);
        return value ? std::optional{std::get<std::string>(*value)} : std::nullopt;
    }

    std::uint64_t count_or(std::string_view name, std::uint64_t usual) {
        const auto value = invocation_.take(name);
        return value ? std::get<std::uint64_t>(*value) : usual;
    }

    Result<probe::Workload> workload() {
        probe::Workload load;
        if (const auto size = text("size")) {
            const std::optional<std::uint64_t> bare = parse_digits(*size, 10);
            load.message_bytes = bare ? *bare : WEFT_TRY(of_flag("--size", parse_byte_size(*size)));
        }
        if (const auto time = text("duration"))
            load.duration = WEFT_TRY(of_flag("--duration", parse_duration(*time)));
        load.segments = count_or("segments", std::gcd(load.segments, load.message_bytes));
        load.queue_depth = count_or("queue_depth", load.queue_depth);
        load.batch = count_or("batch", std::min(load.batch, load.queue_depth));
        load.samples = count_or("samples", load.samples);
        WEFT_TRY(load.check());
        return load;
    }

    Invocation invocation_;
};

Outcome probe_misused(const Error& error, const Invocation& invocation) {
    return failure(ExitStatus::usage, "usage", error.message, invocation.json);
}

struct Listening {
    probe::TcpAddress address;
    probe::LocalEndFilter local_end;
    Duration wait;
    std::optional<std::string> made_token;  // one that was given is never shown
    SecretKey key;
};

Result<Listening> read_listening(ProbeArguments arguments) {
    const std::optional<std::string> given = arguments.token();
    const std::string token = given ? *given : probe::make_token();
    const probe::TcpAddress address = WEFT_TRY(arguments.address());
    const probe::LocalEndFilter local_end = WEFT_TRY(arguments.local_end());
    const Duration wait = WEFT_TRY(arguments.wait());
    const SecretKey key = WEFT_TRY(probe::parse_token(token));
    return Listening{address, local_end, wait, given ? std::nullopt : std::optional{token}, key};
}

std::string announcement_of(const Listening& listening, const probe::TcpAddress& address,
                            const probe::LocalEnd& local_end, bool json) {
    if (json) {
        return api::Json::object({{"address", to_string(address)},
                                  {"token", listening.made_token},
                                  {"local", local_end_as_json(local_end)}})
                   .text() +
               '\n';
    }
    const bool is_any_address = address.host == "0.0.0.0" || address.host == "::";
    return fmt::format(
        "Listening on {} for one probe, for up to {}, with\n{}. On the other host:\n\n  weftctl probe "
        "connect {} --token {}\n\n",
        to_string(address), format_duration(listening.wait), printable(local_end_in_words(local_end)),
        to_string(is_any_address ? probe::TcpAddress{"THIS-HOST", address.port} : address),
        listening.made_token.value_or("TOKEN"));
}

Result<probe::Session> listen_and_serve(const Listening& listening, const Invocation& invocation) {
    const probe::LocalEnd local_end = WEFT_TRY(probe::find_local_end(listening.local_end));
    probe::Socket socket = WEFT_TRY(probe::listen_at(listening.address));
    if (!invocation.stream.print(announcement_of(listening, socket.address, local_end, invocation.json)))
        return fail(ErrorCode::io_error, "cannot write the output");
    probe::Admission admission =
        WEFT_TRY(probe::admit_one(std::move(socket), listening.key, probe::time_now() + listening.wait));
    return probe::serve(std::move(admission),
                        {{local_end.port.device, local_end.port.number}, listening.local_end.gid});
}

std::string outcome_of_session(const probe::Session& session, bool json) {
    if (json) {
        return api::Json::object({{"passed", session.passed},
                                  {"prober", to_string(session.prober)},
                                  {"pkey", session.partition},
                                  {"callers_turned_away", session.turned_away}})
                   .text() +
               '\n';
    }
    std::string text =
        fmt::format("The probe from {} in partition {} {}.\n", session.prober.host, session.partition,
                    session.passed ? "passed" : "FAILED; the prober has printed why");
    if (session.turned_away > 0)
        text += fmt::format("Turned away {} without the token.\n", counted(session.turned_away, "caller"));
    return text;
}

Outcome listen_for_probe(const Invocation& invocation, const Send& /*send*/) {
    const Result<Listening> listening = read_listening(ProbeArguments{invocation});
    if (!listening) return probe_misused(listening.error(), invocation);
    const Result<probe::Session> session = listen_and_serve(*listening, invocation);
    if (!session) return failure(session.error(), invocation.json);
    return {.status = session->passed ? ExitStatus::done : ExitStatus::refused,
            .out = outcome_of_session(*session, invocation.json)};
}

Result<SecretKey> listeners_key(const std::optional<std::string>& token) {
    if (token) return probe::parse_token(*token);
    return fail(ErrorCode::invalid_argument,
                "give the listener's token, with --token or in WEFT_PROBE_TOKEN");
}

Outcome connect_and_probe(const Invocation& invocation, const Send& /*send*/) {
    ProbeArguments arguments{invocation};
    const Result<probe::ProbeSettings> settings = arguments.settings();
    if (!settings) return probe_misused(settings.error(), invocation);
    const Result<SecretKey> key = listeners_key(arguments.token());
    if (!key) return probe_misused(key.error(), invocation);
    const Progress progress{invocation.stream.show_progress, "Probing"};
    const Result<probe::Report> report = probe::run_probe(*settings, *key);
    if (!report) return failure(report.error(), invocation.json);
    return {.status = report->passed() ? ExitStatus::done : ExitStatus::refused,
            .out = invocation.json ? probe_as_json(*settings, *report).text() + '\n'
                                   : probe_as_text(*settings, *report)};
}

std::vector<Argument> with_station_arguments(std::vector<Argument> own) {
    own.push_back(
        {.name = "--device",
         .help = "A device or a port GUID; otherwise the first\nActive port, InfiniBand before Ethernet",
         .value_name = "DEVICE"});
    own.push_back({.name = "--port", .help = "The port of that device", .value_name = "N"});
    own.push_back({.name = "--gid-index",
                   .help = "Otherwise the GID that weftctl ports recommends",
                   .value_name = "N"});
    return own;
}

std::vector<Argument> prober_arguments() {
    using enum Argument::Type;
    return with_station_arguments({
        {.name = "ADDRESS", .help = "The listener's: HOST or HOST:PORT", .required = true},
        {.name = "--token", .help = "The listener's; otherwise $WEFT_PROBE_TOKEN", .value_name = "TOKEN"},
        {.name = "--pkey", .help = "The partition; otherwise that of the first P_Key", .value_name = "KEY"},
        {.name = "--service-level", .help = "0 to 15; 0 by default", .value_name = "N"},
        {.name = "--mtu", .help = "256 to 4096; otherwise the smaller port's", .value_name = "BYTES"},
        {.name = "--size", .help = "Of each message; 64KiB by default", .value_name = "SIZE"},
        {.name = "--segments",
         .help = "Equal pieces of each message; 2 by default",
         .value_name = "N",
         .type = count},
        {.name = "--queue-depth",
         .help = "Requests in flight; 128 by default",
         .value_name = "N",
         .type = count},
        {.name = "--batch",
         .help = "Requests to a doorbell; 16 by default",
         .value_name = "N",
         .type = count},
        {.name = "--samples", .help = "Of each latency; 1000 by default", .value_name = "N", .type = count},
        {.name = "--duration", .help = "Of each measurement; 1s by default", .value_name = "TIME"},
        {.name = "--post-send", .help = "Use ibv_post_send even where there is ibv_wr_*", .type = flag},
    });
}

}  // namespace

Commands probe_commands() {
    return {
        {.name = "probe",
         .summary = "Prove with RDMA traffic that two hosts can talk",
         .details =
             "Run probe listen on one host, and what it prints on the other. Neither needs a\ndaemon."},
        {.name = "probe listen",
         .summary = "Wait for one probe, serve it, and end",
         .details = "--json prints two lines: one when it listens, and one when it ends.",
         .arguments = with_station_arguments(
             {{.name = "ADDRESS",
               .help = "One of this host's, for setting up over TCP:\nHOST or HOST:PORT. Port 0 takes any "
                       "that is free",
               .required = true},
              {.name = "--token", .help = "Otherwise $WEFT_PROBE_TOKEN, or a new one", .value_name = "TOKEN"},
              {.name = "--wait", .help = "For the prober; 10m by default", .value_name = "TIME"}}),
         .action = listen_for_probe},
        {.name = "probe connect",
         .summary = "Verify and time writes and reads to a listener",
         .details = "It fills the link for twice --duration. Exit status 1 if the probe fails.",
         .arguments = prober_arguments(),
         .action = connect_and_probe},
    };
}

}  // namespace weft::ctl
