#include "migration/translation.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "config/setting_table.hpp"
#include "config/values.hpp"
#include "wire/selection.hpp"

namespace weft::migration {
namespace {

// In the order of config::PortKind. Where an option with one of these is not set, that with "qos_" counts.
constexpr std::array lane_option_prefixes{"qos_ca_", "qos_swe_", "qos_sw0_", "qos_rtr_"};

bool is_lane_option(std::string_view name) {
    return name.starts_with("qos_") && (name.ends_with("sl2vl") || name.ends_with("high_limit") ||
                                        name.find("vlarb_") != std::string_view::npos);
}

class Translator {
public:
    explicit Translator(const OpenSmConf& conf) : conf_(conf) {}

    Result<Translation> run() && {
        WEFT_TRY(check_range("sm_priority", 15));
        WEFT_TRY(check_range("lmc", 7));
        carry_identity();
        carry_timing();
        carry_rate_limit();
        carry_keys();
        if (conf_.flag("congestion_control")) {
            carry("congestion_control", "congestion_control.enabled", "true");
            carry_switch_congestion();
            carry_host_congestion();
        }
        list_the_rest();
        return std::move(translation_);
    }

private:
    Result<> check_range(std::string_view option, unsigned most) const {
        if (conf_.number(option) <= most) return {};
        return conf_.place_of(option).refuse("{}: {} is not from 0 to {}", option, conf_.number(option),
                                             most);
    }

    // By way of the setting's own parser, so that the daemon is sure to take the result.
    void carry(std::string_view option, std::string_view key, const std::string& value) {
        const config::SettingValue& setting =
            std::ranges::find(config::setting_table(), key, &config::Setting::key)->value;
        config::Settings settings;
        if (const Result<> taken = setting.assign(settings, value); !taken) {
            refusals_[option] = fmt::format("{}: {}", key, taken.error().message);
            return;
        }
        translation_.settings.push_back({std::string{key}, setting.show(settings), option});
        carried_.insert(option);
    }

    void carry_number(std::string_view option, std::string_view key, std::string_view unit = "") {
        carry(option, key, fmt::format("{}{}", conf_.number(option), unit));
    }

    void carry_if_changed(std::string_view option, std::string_view key, std::string_view unit = "") {
        if (conf_.is_changed(option)) carry_number(option, key, unit);
    }

    void carry_identity() {
        if (conf_.is_changed("guid")) {
            carry("guid", "port.device", to_string(Guid{conf_.number("guid")}));
            translation_.notes.emplace_back(
                "port.device is OpenSM's own port; a standby beside it needs another");
        }
        if (conf_.is_changed("subnet_prefix"))
            carry("subnet_prefix", "sm.subnet_prefix",
                  fmt::format("{:#018x}", conf_.number("subnet_prefix")));
        carry_if_changed("lmc", "sm.lmc");
        carry_if_changed("sm_priority", "sm.priority");
        if (!conf_.is_changed("allowed_sm_guids")) return;
        carry("allowed_sm_guids", "sm.managers", std::string{conf_.text("allowed_sm_guids")});
        translation_.notes.emplace_back("allowed_sm_guids and sm.managers must both list Weft's port");
    }

    void carry_timing() {
        carry_if_changed("sweep_interval", "sm.poll_interval", "s");
        carry_if_changed("max_wire_smps", "sm.smp_window");
        carry_if_changed("max_wire_smps_per_device", "sm.smp_window_per_switch");
        carry_if_changed("transaction_timeout", "sm.smp_timeout", "ms");
        carry_if_changed("transaction_retries", "sm.smp_retries");
        const bool has_own_timeout = conf_.is_changed("sminfo_polling_timeout");
        if (has_own_timeout || conf_.is_changed("polling_retry_number")) {
            const double milliseconds = static_cast<double>(conf_.number("sminfo_polling_timeout")) *
                                        static_cast<double>(conf_.number("polling_retry_number"));
            carry(has_own_timeout ? "sminfo_polling_timeout" : "polling_retry_number",
                  "sm.foreign_master_timeout", fmt::format("{:.0f}ms", milliseconds));
            if (carried_.contains("sminfo_polling_timeout")) carried_.insert("polling_retry_number");
        }
        if (!conf_.flag("perfmgr")) return;
        carry("perfmgr", "counters.enabled", "true");
        carry_if_changed("perfmgr_sweep_time_s", "counters.interval", "s");
    }

    void carry_rate_limit() {
        constexpr std::string_view old_option = "use_original_extended_sa_rates_only";
        constexpr std::uint64_t last_original_code = 18;
        const std::uint64_t code = conf_.number("max_rate_enum");
        const auto rate_of = [](std::uint64_t of) {
            return to_string(bit_rate(wire::RateCode{std::min<std::uint64_t>(of, 0xff)}));
        };
        if (conf_.flag(old_option) && code > last_original_code) {
            carry(old_option, "sa.max_rate", rate_of(last_original_code));
        } else if (conf_.is_changed("max_rate_enum")) {
            carry("max_rate_enum", "sa.max_rate", rate_of(code));
        }
    }

    void carry_keys() {
        for (const std::string_view option : {"sm_key", "sa_key", "cc_key"}) {
            if (!conf_.is_changed(option)) continue;
            if (conf_.number(option) == 0) {
                refusals_[option] = "Weft takes no key of 0; give OpenSM another, and import again";
                continue;
            }
            translation_.secrets[std::string{option}] = fmt::format("{:#018x}", conf_.number(option));
            carried_.insert(option);
        }
    }

    // Weft's defaults are not OpenSM's, so every value that OpenSM sends is carried, changed or not.
    void carry_switch_congestion() {
        constexpr std::string_view control_map = "cc_sw_cong_setting_control_map";
        const std::bitset<5> is_sent{conf_.number(control_map)};
        const auto carry_ports = [&](std::string_view option, std::string_view key) {
            carry(option, key, config::show_switch_ports({.numbers = conf_.mask(option)}));
        };
        if (is_sent[0]) carry_ports("cc_sw_cong_setting_victim_mask", "congestion_control.victim_ports");
        if (is_sent[1]) carry_ports("cc_sw_cong_setting_credit_mask", "congestion_control.starvation_ports");
        if (is_sent[2]) {
            carry_number("cc_sw_cong_setting_threshold", "congestion_control.threshold");
            carry_number("cc_sw_cong_setting_packet_size", "congestion_control.packet_size");
        }
        if (is_sent[3]) {
            constexpr std::string_view delay = "cc_sw_cong_setting_credit_starvation_return_delay";
            carry_number("cc_sw_cong_setting_credit_starvation_threshold",
                         "congestion_control.starvation_threshold");
            carry(delay, "congestion_control.starvation_delay", std::string{conf_.text(delay)});
        }
        if (is_sent[4]) carry_number("cc_sw_cong_setting_marking_rate", "congestion_control.marking_rate");
        carried_.insert(control_map);
        if (!is_sent.all()) {
            translation_.notes.push_back(fmt::format(
                "{} leaves some settings to the switches; Weft writes its defaults there", control_map));
        }
    }

    void carry_host_congestion() {
        constexpr std::string_view port_control = "cc_ca_cong_setting_port_control";
        constexpr std::string_view control_map = "cc_ca_cong_setting_control_map";
        const auto carry_levels = [&](std::string_view option, std::string_view key) {
            carry(option, key, config::show_per_service_level(conf_.per_level(option)));
        };
        carry(port_control, "congestion_control.throttle",
              conf_.number(port_control) % 2 == 1 ? "service_level" : "queue_pair");
        carry(control_map, "congestion_control.service_levels",
              config::show_service_levels(config::ServiceLevels{conf_.number(control_map)}));
        carry_levels("cc_ca_cong_setting_ccti_timer", "congestion_control.ccti_timer");
        carry_levels("cc_ca_cong_setting_ccti_increase", "congestion_control.ccti_increase");
        carry_levels("cc_ca_cong_setting_trigger_threshold", "congestion_control.trigger_threshold");
        carry_levels("cc_ca_cong_setting_ccti_min", "congestion_control.ccti_min");
        if (conf_.is_changed("cc_cct"))
            carry("cc_cct", "congestion_control.table", std::string{conf_.text("cc_cct")});
    }

    void list_the_rest() {
        for (const ConfLine& line : conf_.changed_lines()) {
            const Option& option = *line.option;
            LeftOut left{.option = option.name, .advice = std::string{option.advice}};
            if (option.kind != Option::Kind::key) left.value = line.value;
            if (line.is_placeholder()) {
                left.advice = "a template's placeholder, so the default was taken";
            } else if (refusals_.contains(option.name)) {
                left.advice = refusals_[option.name];
            } else if (carried_.contains(option.name) ||
                       (conf_.flag("qos") &&
                        (option.name == "qos_policy_file" || is_lane_option(option.name)))) {
                continue;
            }
            translation_.left_out.push_back(std::move(left));
        }
    }

    const OpenSmConf& conf_;
    Translation translation_;
    // These show in the other files.
    std::set<std::string_view> carried_{"partition_config_file", "node_name_map_name", "allow_both_pkeys",
                                        "qos"};
    std::map<std::string_view, std::string> refusals_;
};

bool make_both_full(config::Partition& partition) {
    bool has_changed = false;
    for (std::vector<config::Member>* members : {&partition.members, &partition.in_order}) {
        for (config::Member& member : *members) {
            if (member.membership != config::Membership::both) continue;
            member.membership = config::Membership::full;
            has_changed = true;
        }
    }
    return has_changed;
}

Result<config::LaneTables> with_lane_options(config::LaneTables tables, const OpenSmConf& conf,
                                             const std::string& prefix) {
    const auto read = [&](auto& target, const std::string& option, const auto& parse) -> Result<> {
        if (!conf.is_changed(option)) return {};
        const auto value = parse(conf.text(option));
        if (!value) return conf.place_of(option).refuse("{}: {}", option, value.error().message);
        target = *value;
        return {};
    };
    const auto parse_limit = [](std::string_view text) -> Result<std::uint8_t> {
        return static_cast<std::uint8_t>(WEFT_TRY(config::parse_number(text, 0, UINT8_MAX)));
    };
    WEFT_TRY(read(tables.sl2vl, prefix + "sl2vl", config::parse_sl2vl));
    WEFT_TRY(read(tables.vlarb_low, prefix + "vlarb_low", config::parse_arbitration));
    WEFT_TRY(read(tables.vlarb_high, prefix + "vlarb_high", config::parse_arbitration));
    WEFT_TRY(read(tables.high_limit, prefix + "high_limit", parse_limit));
    return tables;
}

}  // namespace

// Weft gives a new link all its lanes, so the tables keep to those that max_op_vls allows.
Result<config::LaneTablesByKind> lane_tables_of(const OpenSmConf& conf, std::vector<std::string>& notes) {
    const unsigned lanes = 1U << (std::clamp<std::uint64_t>(conf.number("max_op_vls"), 1, 5) - 1);
    const config::LaneTables common =
        WEFT_TRY(with_lane_options(config::LaneTables::of_opensm(), conf, "qos_"));
    config::LaneTablesByKind all;
    for (std::size_t kind = 0; kind < all.size(); ++kind) {
        all.at(kind) =
            WEFT_TRY(with_lane_options(common, conf, lane_option_prefixes.at(kind))).folded_to(lanes);
        const Result<> sound = all.at(kind).check();
        if (sound) continue;
        const std::string words =
            fmt::format("with the options {}*, {}", lane_option_prefixes.at(kind), sound.error().message);
        // Sites often leave the tables of routers and of port 0 unfinished.
        if (kind <= static_cast<std::size_t>(config::PortKind::switch_port))
            return conf.place_of("qos").refuse("{}", words);
        notes.push_back(words + "; those ports get the tables of qos_swe_*");
        all.at(kind) = all.at(static_cast<std::size_t>(config::PortKind::switch_port));
    }
    return all;
}

Result<Translation> translate(const OpenSmConf& conf) {
    return Translator{conf}.run();
}

std::vector<std::string> apply_options(config::Policy& policy, const OpenSmConf& conf) {
    std::vector<std::string> with_both;
    std::vector<std::string> with_levels;
    policy.partitions.edit_each([&](config::Partition& partition) {
        if (!conf.flag("allow_both_pkeys") && make_both_full(partition)) with_both.push_back(partition.name);
        if (!conf.flag("qos") && std::exchange(partition.service_level, 0) != 0)
            with_levels.push_back(partition.name);
    });
    std::vector<std::string> notes;
    if (!with_both.empty())
        notes.push_back("allow_both_pkeys is off, so `both` is imported as `full` in " + listed(with_both));
    if (!with_levels.empty())
        notes.push_back("qos is off, so service level 0 is imported for " + listed(with_levels) +
                        "; if OpenSM runs with -Q, set qos TRUE");
    return notes;
}

}  // namespace weft::migration
