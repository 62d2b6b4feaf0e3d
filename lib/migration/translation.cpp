#include "migration/translation.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "config/setting_table.hpp"
#include "wire/selection.hpp"

namespace weft::migration {
namespace {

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
            } else if (carried_.contains(option.name)) {
                continue;
            }
            translation_.left_out.push_back(std::move(left));
        }
    }

    const OpenSmConf& conf_;
    Translation translation_;
    // These three show in the other files.
    std::set<std::string_view> carried_{"partition_config_file", "node_name_map_name", "allow_both_pkeys"};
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

}  // namespace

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
        notes.push_back("qos is off, so service level 0 is imported for " + listed(with_levels));
    return notes;
}

}  // namespace weft::migration
