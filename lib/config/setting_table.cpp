#include "config/setting_table.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <set>

#include "base/byte_size.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "config/values.hpp"

namespace weft::config {
namespace {

// How one kind of value is read and written.
template <class T>
struct Syntax {
    std::string accepted;
    std::function<Result<T>(std::string_view)> parse;
    std::function<std::string(const T&)> show = [](const T& value) { return fmt::to_string(value); };
    Shape shape;
};

Shape list_shape() {
    return {Shape::Kind::list};
}

Syntax<bool> true_or_false() {
    return {.accepted = "true or false", .parse = parse_switch, .shape = {Shape::Kind::boolean}};
}

Syntax<std::optional<bool>> auto_true_or_false() {
    const auto parse = [](std::string_view text) -> Result<std::optional<bool>> {
        if (to_lower(text) == "auto") return std::nullopt;
        if (const Result<bool> given = parse_switch(text)) return *given;
        return fail(ErrorCode::invalid_argument, "{} is not auto, true or false", in_quotes(text));
    };
    return {"auto, true or false",
            parse,
            [](std::optional<bool> value) { return value ? fmt::to_string(*value) : "auto"; },
            {.kind = Shape::Kind::boolean, .words = {"auto"}}};
}

Syntax<unsigned> number(unsigned least, unsigned most) {
    return {.accepted = fmt::format("{} to {}", least, most),
            .parse = [=](std::string_view text) { return parse_number(text, least, most); },
            .shape = {Shape::Kind::number, least, most}};
}

Syntax<unsigned> m_key_level() {
    const auto parse = [](std::string_view text) -> Result<unsigned> {
        if (!parse_number(text, 2, 3)) return parse_number(text, 0, 1);
        return fail(ErrorCode::invalid_argument,
                    "use 1; at levels 2 and 3 a port hides the GUID that its key is made from, so a standby "
                    "or a restarted manager would be locked out");
    };
    return {.accepted = "0 or 1", .parse = parse, .shape = {Shape::Kind::number, 0, 1}};
}

Syntax<Duration> duration(Duration least, Duration most) {
    const std::string range = fmt::format("{} to {}", format_duration(least), format_duration(most));
    const auto parse = [=](std::string_view text) -> Result<Duration> {
        const Duration value = WEFT_TRY(parse_duration(text));
        if (value >= least && value <= most) return value;
        return fail(ErrorCode::invalid_argument, "{} is not a duration from {}", in_quotes(text), range);
    };
    return {range, parse, format_duration};
}

Syntax<std::uint64_t> size_from(std::uint64_t least) {
    const auto parse = [=](std::string_view text) -> Result<std::uint64_t> {
        const std::uint64_t value = WEFT_TRY(parse_byte_size(text));
        if (value >= least) return value;
        return fail(ErrorCode::invalid_argument, "{} is less than {}", in_quotes(text),
                    format_byte_size(least));
    };
    return {fmt::format("a size from {}", format_byte_size(least)), parse, format_byte_size};
}

Syntax<std::string> text_or_empty(std::string_view noun, std::size_t longest) {
    return {fmt::format("a {}, or empty", noun), [=](std::string_view text) -> Result<std::string> {
                if (text.size() <= longest && printable(text) == text) return std::string{text};
                return fail(ErrorCode::invalid_argument, "{} is not a {} of up to {} printable characters",
                            in_quotes(text), noun, longest);
            }};
}

Syntax<std::string> name_or_empty() {
    return text_or_empty("name", 255);
}

Syntax<std::string> path_or_empty() {
    return text_or_empty("path", 4095);
}

Syntax<std::optional<ListenAddress>> address_or_empty() {
    const auto parse = [](std::string_view text) -> Result<std::optional<ListenAddress>> {
        if (text.empty()) return std::nullopt;
        return WEFT_TRY(parse_listen_address(text));
    };
    return {"an address and a port, or empty", parse,
            [](const std::optional<ListenAddress>& address) { return address ? to_string(*address) : ""; }};
}

Syntax<std::optional<BitRate>> rate_or_empty() {
    const auto parse = [](std::string_view text) -> Result<std::optional<BitRate>> {
        if (text.empty()) return std::nullopt;
        return WEFT_TRY(parse_link_bit_rate(text));
    };
    return {"a link's rate, or empty", parse,
            [](const std::optional<BitRate>& rate) { return rate ? weft::to_string(*rate) : ""; }};
}

Syntax<double> error_rate() {
    const auto parse = [](std::string_view text) -> Result<double> {
        double rate = 0;
        const char* const end = std::to_address(text.end());
        if (std::from_chars(std::to_address(text.begin()), end, rate).ptr == end && rate >= 1e-16 &&
            rate <= 1e-6)
            return rate;
        return fail(ErrorCode::invalid_argument, "{} is not a rate from 1e-16 to 1e-6", in_quotes(text));
    };
    return {.accepted = "1e-16 to 1e-6", .parse = parse, .shape = {Shape::Kind::real}};
}

Syntax<std::uint64_t> prefix() {
    return {"64 bits, in hexadecimal or as in IPv6", parse_subnet_prefix,
            [](std::uint64_t value) { return fmt::format("{:#018x}", value); }};
}

Syntax<std::vector<Guid>> guids() {
    const auto parse = [](std::string_view text) -> Result<std::vector<Guid>> {
        std::set<Guid> all;
        for (const std::string_view word : split(text, ',')) {
            if (!trim(word).empty()) all.insert(WEFT_TRY(parse_guid(trim(word))));
        }
        return std::vector<Guid>{all.begin(), all.end()};
    };
    return {"a list of GUIDs", parse,
            [](const std::vector<Guid>& all) { return fmt::format("{}", fmt::join(all, ", ")); },
            list_shape()};
}

// The words are in the order of the enumerators.
template <class Enum>
Syntax<Enum> one_of(const std::vector<std::string_view>& words) {
    const auto parse = [=](std::string_view text) -> Result<Enum> {
        const auto found = std::ranges::find(words, to_lower(text));
        if (found != words.end()) return static_cast<Enum>(found - words.begin());
        return fail(ErrorCode::invalid_argument, "unknown value {}; {}", in_quotes(text),
                    suggest(text, words));
    };
    return {fmt::to_string(fmt::join(words, ", ")),
            parse,
            [=](Enum value) { return std::string{words.at(static_cast<std::size_t>(value))}; },
            {.kind = Shape::Kind::word, .words = words}};
}

Syntax<SwitchPorts> switch_ports() {
    return {"none, all, hosts, or ports such as 1-20", parse_switch_ports, show_switch_ports, list_shape()};
}

Syntax<ServiceLevels> service_levels() {
    return {"none, all, or levels such as 0-3", parse_service_levels, show_service_levels, list_shape()};
}

Syntax<PerServiceLevel> per_service_level(unsigned most) {
    return {fmt::format("0 to {}, once or for each of 16 levels", most),
            [=](std::string_view text) { return parse_per_service_level(text, most); },
            show_per_service_level, list_shape()};
}

Syntax<wire::InjectionDelay> delay() {
    return {"shift:multiplier", parse_delay, show_delay};
}

Syntax<DelayTable> delay_table() {
    return {"a list of shift:multiplier, or empty", parse_delay_table, show_delay_table, list_shape()};
}

Syntax<unsigned> ports_in_a_block() {
    return {"48 or 32", [](std::string_view text) -> Result<unsigned> {
                if (const Result<unsigned> count = parse_number(text, 32, 48); count == 32U || count == 48U)
                    return count;
                return fail(ErrorCode::invalid_argument, "{} is neither 48 nor 32", in_quotes(text));
            }};
}

template <class Section, class T>
SettingValue at(Section Settings::* section, T Section::* member, const Syntax<T>& syntax) {
    const auto assign = [=](Settings& settings, std::string_view text) -> Result<> {
        settings.*section.*member = WEFT_TRY(syntax.parse(text));
        return {};
    };
    return {syntax.accepted, assign,
            [=](const Settings& settings) { return syntax.show(settings.*section.*member); }, syntax.shape};
}

template <class T>
SettingValue congestion(T CongestionSettings::* member, const Syntax<T>& syntax) {
    return at(&Settings::congestion, member, syntax);
}

SettingValue weight(unsigned WeightSettings::* member) {
    return at(&Settings::weights, member, number(0, 1'000'000));
}

SettingValue threshold(unsigned ThresholdSettings::* member) {
    return at(&Settings::thresholds, member, number(0, 1'000'000'000));
}

}  // namespace

std::string Setting::values_in_words() const {
    return fmt::format("Values: {}.{}", value.accepted,
                       takes_effect == TakesEffect::on_restart ? " A change needs a restart." : "");
}

// NOLINTNEXTLINE(readability-function-size): one table, with a row for each setting and no logic.
const std::vector<Setting>& setting_table() {
    using enum TakesEffect;
    static const std::vector<Setting> table{
        {"port.device", at(&Settings::port, &PortSettings::device, name_or_empty()),
         "A device (mlx5_0), its port (mlx5_0/1) or a port GUID. Empty: the first InfiniBand port that is "
         "up.",
         on_restart},
        {"port.number", at(&Settings::port, &PortSettings::number, number(0, 254)),
         "The port of that device. 0: the first that is up.", on_restart},

        {"sm.priority", at(&Settings::sm, &SmSettings::priority, number(0, 15)),
         "Of the managers on a fabric, the one with the highest is master, and then the lowest GUID."},
        {"sm.fail_back", at(&Settings::sm, &SmSettings::fail_back, true_or_false()),
         "Whether a running master makes way for a manager that outranks it. False on either one prevents "
         "that."},
        {"sm.managers", at(&Settings::sm, &SmSettings::managers, guids()),
         "The GUIDs of the ports that may run a subnet manager. Empty: any."},
        {"sm.master_timeout", at(&Settings::sm, &SmSettings::master_timeout, duration(1s, 1h)),
         "How long a standby waits for a Weft master that is still there but does not answer."},
        {"sm.foreign_master_timeout",
         at(&Settings::sm, &SmSettings::foreign_master_timeout, duration(1s, 1h)),
         "The same for a master that is not Weft."},
        {"sm.subnet_prefix", at(&Settings::sm, &SmSettings::subnet_prefix, prefix()),
         "The upper half of every port's GID."},
        {"sm.lmc", at(&Settings::sm, &SmSettings::lmc, number(0, 7)),
         "Each port of a host or router gets 2 to this power LIDs, each with a route of its own."},
        {"sm.flap_half_life", at(&Settings::sm, &SmSettings::flap_half_life, duration(1s, 24h)),
         "How fast a link's losses are forgiven. One that flaps is kept out of the routes for 1 to 6 of "
         "these."},
        {"sm.poll_interval", at(&Settings::sm, &SmSettings::poll_interval, duration(100ms, 24h)),
         "How often switches are asked for changes that no trap reported."},
        {"sm.verify_interval", at(&Settings::sm, &SmSettings::verify_interval, duration(1s, 24h)),
         "How long the background check takes to read every P_Key table back once."},
        {"sm.smp_window", at(&Settings::sm, &SmSettings::smp_window, number(1, 1024)),
         "The most SMPs in flight at once. The window shrinks on loss and grows back."},
        {"sm.smp_window_per_switch", at(&Settings::sm, &SmSettings::smp_window_per_switch, number(1, 64)),
         "The most SMPs in flight to one switch and the hosts on it."},
        {"sm.smp_timeout", at(&Settings::sm, &SmSettings::smp_timeout, duration(1ms, 1min)),
         "How long to wait for the answer to an SMP."},
        {"sm.smp_retries", at(&Settings::sm, &SmSettings::smp_retries, number(0, 100)),
         "How many more times an unanswered SMP is sent."},

        {"sa.groups_per_port", at(&Settings::sa, &SaSettings::groups_per_port, number(1, 100'000)),
         "The most multicast groups that one port may be in, in each partition."},
        {"sa.services_per_port", at(&Settings::sa, &SaSettings::services_per_port, number(0, 100'000)),
         "The most services that one port may register."},
        {"sa.subscriptions_per_port",
         at(&Settings::sa, &SaSettings::subscriptions_per_port, number(0, 1'000)),
         "The most subscriptions to notices that one port may hold."},
        {"sa.requests_per_second",
         at(&Settings::sa, &SaSettings::requests_per_second, number(10, 10'000'000)),
         "The most requests a second that one port is answered. A table counts as one for each record."},
        {"sa.max_rate", at(&Settings::sa, &SaSettings::max_rate, rate_or_empty()),
         "The highest rate that a path states, for drivers that know no newer rate codes. Empty: no limit."},

        {"protection.m_keys", at(&Settings::protection, &ProtectionSettings::m_keys, auto_true_or_false()),
         "Whether ports get M_Keys. auto: with tenants, unless sm.managers lists one without the secret."},
        {"protection.m_key_level", at(&Settings::protection, &ProtectionSettings::m_key_level, m_key_level()),
         "1: ports hide their M_Keys. 0: they show them to anyone, which guards against accidents only."},
        {"protection.m_key_lease",
         at(&Settings::protection, &ProtectionSettings::m_key_lease, duration(0s, longest_m_key_lease)),
         "How long after a wrong M_Key a port waits for its manager before it shows its key. 0s: for ever."},

        {"congestion_control.enabled", congestion(&CongestionSettings::enabled, true_or_false()),
         "Whether the master gives devices the settings below, and gathers their logs. Never on ibsim."},
        {"congestion_control.threshold", congestion(&CongestionSettings::threshold, number(0, 15)),
         "How soon a switch marks packets as a queue fills. 0: never; 15: at once."},
        {"congestion_control.packet_size", congestion(&CongestionSettings::packet_size, number(0, 255)),
         "The smallest packet that is marked, in units of 64 bytes."},
        {"congestion_control.marking_rate", congestion(&CongestionSettings::marking_rate, number(0, 65535)),
         "How many packets pass unmarked between two marked ones, on average."},
        {"congestion_control.victim_ports", congestion(&CongestionSettings::victim_ports, switch_ports()),
         "The ports of each switch that mark also when they only lack credits. hosts: those that face one."},
        {"congestion_control.starvation_ports",
         congestion(&CongestionSettings::starvation_ports, switch_ports()),
         "The ports of each switch that hold credits back from senders that ignore the marks."},
        {"congestion_control.starvation_threshold",
         congestion(&CongestionSettings::starvation_threshold, number(0, 15)),
         "How soon those ports do so. 0: never."},
        {"congestion_control.starvation_delay", congestion(&CongestionSettings::starvation_delay, delay()),
         "How long they hold each credit back."},
        {"congestion_control.throttle",
         congestion(&CongestionSettings::throttle, one_of<Throttle>({"queue_pair", "service_level"})),
         "What a host slows down when a mark comes back."},
        {"congestion_control.service_levels",
         congestion(&CongestionSettings::service_levels, service_levels()),
         "The service levels on which hosts slow down."},
        {"congestion_control.ccti_increase",
         congestion(&CongestionSettings::ccti_increase, per_service_level(255)),
         "How many steps down the table each mark moves a flow."},
        {"congestion_control.ccti_timer",
         congestion(&CongestionSettings::ccti_timer, per_service_level(65535)),
         "The time after which a flow moves one step back, in units of 1.024 microseconds."},
        {"congestion_control.ccti_min", congestion(&CongestionSettings::ccti_min, per_service_level(255)),
         "The step beyond which a flow does not move back."},
        {"congestion_control.trigger_threshold",
         congestion(&CongestionSettings::trigger_threshold, per_service_level(255)),
         "The step at which a host writes a flow into its log."},
        {"congestion_control.table", congestion(&CongestionSettings::table, delay_table()),
         "The pause after each packet at each step. Empty: 128 steps of a quarter of a packet's time."},
        {"congestion_control.log_interval",
         congestion(&CongestionSettings::log_interval, duration(100ms, 1h)),
         "How often the switches' logs are read."},
        {"congestion_control.ports_per_block",
         congestion(&CongestionSettings::ports_per_block, ports_in_a_block()),
         "How many ports a block of SwitchPortCongestionSetting has: 32 on devices of IBA 1.2.1."},

        {"names.map_file", at(&Settings::names, &NameSettings::map_file, path_or_empty()),
         "A node-name map, as infiniband-diags reads it. Its names come before those that nodes report."},

        {"topology.plan_file", at(&Settings::topology, &TopologySettings::plan_file, path_or_empty()),
         "A saved topology that the fabric is to match. Empty: Weft expects the fabric that it has run."},

        {"links.auto_drain", at(&Settings::links, &LinkSettings::auto_drain, true_or_false()),
         "Whether routes avoid the bad and the flapping cables between switches. False: they are only "
         "reported."},
        {"links.error_rate", at(&Settings::links, &LinkSettings::error_rate, error_rate()),
         "The BER above which a cable is bad. At ten times as many, it is judged within a minute."},
        {"links.clean_period", at(&Settings::links, &LinkSettings::clean_period, duration(1s, 7 * 24h)),
         "How long a bad cable must be clean before it is used again. Each relapse makes it four times as "
         "long."},
        {"links.keep_percent", at(&Settings::links, &LinkSettings::keep_percent, number(1, 100)),
         "The share of its uplinks' capacity, and of its downlinks', that automatic drains leave each "
         "switch."},
        {"links.most_drained_percent",
         at(&Settings::links, &LinkSettings::most_drained_percent, number(1, 100)),
         "The most cables between switches that are drained automatically at once, but 4 on a small fabric."},
        {"links.read_modules", at(&Settings::links, &LinkSettings::read_modules, true_or_false()),
         "Whether NVIDIA devices are asked for their firmware, bit error rates, modules and reasons for lost "
         "links."},

        {"counters.enabled", at(&Settings::counters, &CounterSettings::enabled, true_or_false()),
         "Whether port counters are collected."},
        {"counters.interval", at(&Settings::counters, &CounterSettings::interval, duration(100ms, 24h)),
         "The time from one image of the counters to the next."},
        {"counters.images", at(&Settings::counters, &CounterSettings::images, number(2, 100'000)),
         "How many of the latest images stay in memory."},
        {"counters.frozen_images",
         at(&Settings::counters, &CounterSettings::frozen_images, number(0, 10'000)),
         "How many images may be frozen at once."},
        {"counters.freeze_lease",
         at(&Settings::counters, &CounterSettings::freeze_lease, duration(100ms, 30 * 24h)),
         "How long a freeze lasts unless it is renewed."},
        {"counters.clear_when_observing",
         at(&Settings::counters, &CounterSettings::clear_when_observing, true_or_false()),
         "Whether narrow hardware counters are cleared before they fill even with --observe."},

        {"weights.symbol_errors", weight(&WeightSettings::symbol_error),
         "Integrity points for each symbol error in ten seconds."},
        {"weights.link_error_recoveries", weight(&WeightSettings::link_error_recovery),
         "Integrity points for each retraining of the link in ten seconds."},
        {"weights.link_downs", weight(&WeightSettings::link_down),
         "Integrity points for each loss of the link in ten seconds."},
        {"weights.rcv_errors", weight(&WeightSettings::rcv_error),
         "Integrity points for each damaged packet in ten seconds."},
        {"weights.local_link_integrity_errors", weight(&WeightSettings::local_link_integrity_error),
         "Integrity points for each burst of physical errors in ten seconds."},
        {"weights.excessive_buffer_overruns", weight(&WeightSettings::excessive_buffer_overrun),
         "Integrity points for each overrun of the far end's buffer in ten seconds."},
        {"weights.lanes_down", weight(&WeightSettings::lane_down),
         "Integrity points for each lane that both ends have enabled and the link does not use."},
        {"weights.stalled_percent", weight(&WeightSettings::stalled_percent),
         "Congestion points for each percent of the sending time that is spent waiting."},
        {"weights.congested_percent", weight(&WeightSettings::congested_percent),
         "Congestion points for each percent of the time that congestion control finds the port congested."},
        {"weights.marked_percent", weight(&WeightSettings::marked_percent),
         "Congestion points for each percent of packets that arrive with a congestion mark."},
        {"weights.xmit_discards", weight(&WeightSettings::xmit_discard),
         "Congestion points for each discarded packet in ten seconds."},
        {"weights.vl15_dropped", weight(&WeightSettings::vl15_drop),
         "SMA congestion points for each dropped management packet in ten seconds."},

        {"thresholds.integrity", threshold(&ThresholdSettings::integrity),
         "The integrity score from which a port is in trouble. 0: never."},
        {"thresholds.congestion", threshold(&ThresholdSettings::congestion),
         "The congestion score from which a port is in trouble. 0: never."},
        {"thresholds.sma_congestion", threshold(&ThresholdSettings::sma_congestion),
         "The SMA congestion score from which a port is in trouble. 0: never."},
        {"thresholds.security", threshold(&ThresholdSettings::security),
         "The security score from which a port is in trouble. 0: never."},
        {"thresholds.routing", threshold(&ThresholdSettings::routing),
         "The routing score from which a port is in trouble. 0: never."},

        {"history.enabled", at(&Settings::history, &HistorySettings::enabled, true_or_false()),
         "Whether images of the counters are kept on disk.", on_restart},
        {"history.fine_interval",
         at(&Settings::history, &HistorySettings::fine_interval, duration(100ms, 1h)),
         "The time that one fine image on disk covers."},
        {"history.fine_keep", at(&Settings::history, &HistorySettings::fine_keep, duration(1min, 30 * 24h)),
         "How long fine images are kept."},
        {"history.coarse_interval",
         at(&Settings::history, &HistorySettings::coarse_interval, duration(1s, 24h)),
         "The time that one coarse image covers."},
        {"history.coarse_keep",
         at(&Settings::history, &HistorySettings::coarse_keep, duration(1min, 3650 * 24h)),
         "How long coarse images are kept."},
        {"history.max_size", at(&Settings::history, &HistorySettings::max_size, size_from(1U << 20)),
         "The most that the history takes on disk. Beyond it, the oldest images go early."},
        {"history.reserve", at(&Settings::history, &HistorySettings::reserve, size_from(0)),
         "The history stops growing when the disk has less than this free."},

        {"admin.read_group", at(&Settings::admin, &AdminSettings::read_group, name_or_empty()),
         "The group that may read through the socket, besides root and the daemon's user.", on_restart},
        {"admin.change_group", at(&Settings::admin, &AdminSettings::change_group, name_or_empty()),
         "The group that may also make changes, besides root and the daemon's user.", on_restart},

        {"api.listen", at(&Settings::api, &ApiSettings::listen, address_or_empty()),
         "Where the API is served over HTTPS, to those with a token, such as 0.0.0.0:9443. Empty: nowhere.",
         on_restart},
        {"api.certificate_file", at(&Settings::api, &ApiSettings::certificate_file, path_or_empty()),
         "The listener's certificate and its chain, in PEM. Empty: Weft makes its own."},
        {"api.key_file", at(&Settings::api, &ApiSettings::key_file, path_or_empty()),
         "That certificate's private key, in PEM. Empty: it is in the certificate's file."},
        {"api.client_ca_file", at(&Settings::api, &ApiSettings::client_ca_file, path_or_empty()),
         "The authorities that sign clients' certificates, in PEM. Empty: none is taken."},

        {"metrics.listen", at(&Settings::metrics, &MetricsSettings::listen, address_or_empty()),
         "Where anyone may read the Prometheus metrics over TCP, such as 127.0.0.1:9315. Empty: nowhere.",
         on_restart},

        {"log.level",
         at(&Settings::log, &LogSettings::level, one_of<LogLevel>({"debug", "info", "warning", "error"})),
         "The least severe messages that are logged."},
    };
    return table;
}

}  // namespace weft::config
