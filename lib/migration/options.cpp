#include "migration/options.hpp"

#include <algorithm>
#include <initializer_list>
#include <vector>

namespace weft::migration {
namespace {

// NOLINTNEXTLINE(readability-function-size): one table, with a row for each option and no logic.
std::vector<Option> all_options() {
    using enum Option::Kind;
    std::vector<Option> all;
    const auto add = [&](std::string_view advice, std::initializer_list<Option> options) {
        for (const Option& option : options) all.emplace_back(option).advice = advice;
    };
    // These have counterparts.
    add("it has no effect by itself", {{"guid", number, "0"},
                                       {"sm_key", key, "1"},
                                       {"sa_key", key, "1"},
                                       {"subnet_prefix", number, "0xfe80000000000000"},
                                       {"lmc", number, "0"},
                                       {"partition_config_file", file, "partitions.conf"},
                                       {"allow_both_pkeys", flag, "FALSE"},
                                       {"sweep_interval", number, "10"},
                                       {"sm_priority", number, "0"},
                                       {"sminfo_polling_timeout", number, "10000"},
                                       {"polling_retry_number", number, "4"},
                                       {"max_wire_smps", number, "4"},
                                       {"transaction_timeout", number, "200"},
                                       {"transaction_retries", number, "3"},
                                       {"use_original_extended_sa_rates_only", flag, "FALSE"},
                                       {"perfmgr", flag, "FALSE"},
                                       {"perfmgr_sweep_time_s", number, "180"},
                                       {"node_name_map_name", file, no_value},
                                       {"congestion_control", flag, "FALSE"},
                                       {"cc_key", key, "0"},
                                       {"max_rate_enum", number, "63"},
                                       {"allowed_sm_guids", text, no_value},
                                       {"max_wire_smps_per_device", number, "2"}});
    add("Weft routes any topology by itself, with no adaptive routing",
        {{"routing_engine", text, no_value},
         {"port_profile_switch_nodes", flag, "FALSE"},
         {"port_prof_ignore_file", text, no_value},
         {"hop_weights_file", text, no_value},
         {"port_search_ordering_file", text, no_value},
         {"dimn_ports_file", text, no_value},
         {"avoid_throttled_links", flag, "FALSE"},
         {"connect_roots", flag, "FALSE"},
         {"use_ucast_cache", flag, "FALSE"},
         {"lid_matrix_dump_file", text, no_value},
         {"lfts_file", text, no_value},
         {"root_guid_file", text, no_value},
         {"cn_guid_file", text, no_value},
         {"io_guid_file", text, no_value},
         {"quasi_ftree_indexing", flag, "FALSE"},
         {"max_reverse_hops", number, "0"},
         {"ids_guid_file", text, no_value},
         {"guid_routing_order_file", text, no_value},
         {"do_mesh_analysis", flag, "FALSE"},
         {"lash_start_vl", number, "0"},
         {"nue_max_num_vls", number, "1"},
         {"nue_include_switches", flag, "FALSE"},
         {"port_shifting", flag, "FALSE"},
         {"scatter_ports", number, "0"},
         {"guid_routing_order_no_scatter", flag, "FALSE"},
         {"torus_config", file, "torus-2QoS.conf"}});
    add("it has no effect unless qos is TRUE", {{"qos", flag, "FALSE"},
                                                {"qos_policy_file", file, "qos-policy.conf"},
                                                {"qos_high_limit", text, "-1"},
                                                {"qos_vlarb_high", text, no_value},
                                                {"qos_vlarb_low", text, no_value},
                                                {"qos_sl2vl", text, no_value},
                                                {"qos_ca_high_limit", text, "-1"},
                                                {"qos_ca_vlarb_high", text, no_value},
                                                {"qos_ca_vlarb_low", text, no_value},
                                                {"qos_ca_sl2vl", text, no_value},
                                                {"qos_sw0_high_limit", text, "-1"},
                                                {"qos_sw0_vlarb_high", text, no_value},
                                                {"qos_sw0_vlarb_low", text, no_value},
                                                {"qos_sw0_sl2vl", text, no_value},
                                                {"qos_swe_high_limit", text, "-1"},
                                                {"qos_swe_vlarb_high", text, no_value},
                                                {"qos_swe_vlarb_low", text, no_value},
                                                {"qos_swe_sl2vl", text, no_value},
                                                {"qos_rtr_high_limit", text, "-1"},
                                                {"qos_rtr_vlarb_high", text, no_value},
                                                {"qos_rtr_vlarb_low", text, no_value},
                                                {"qos_rtr_sl2vl", text, no_value}});
    add("it changes no table in OpenSM either", {{"qos_max_vls", number, "0"},
                                                 {"qos_ca_max_vls", number, "0"},
                                                 {"qos_sw0_max_vls", number, "0"},
                                                 {"qos_swe_max_vls", number, "0"},
                                                 {"qos_rtr_max_vls", number, "0"}});
    add("Weft finds out what each switch takes",
        {{"suppress_sl2vl_mad_status_errors", flag, "FALSE"}, {"use_optimized_slvl", flag, "FALSE"}});
    add("Weft makes M_Keys of its own; have OpenSM set m_key_protection_level 0 first",
        {{"m_key", key, "0"},
         {"m_key_lease_period", number, "0"},
         {"m_key_protection_level", number, "0"},
         {"m_key_lookup", flag, "TRUE"},
         {"m_key_per_port", flag, "FALSE"}});
    add("a link that comes up gets all the lanes that both ends have", {{"max_op_vls", number, "5"}});
    add("Weft leaves speeds and widths as the ports have them", {{"force_link_speed", number, "15"},
                                                                 {"force_link_speed_ext", number, "31"},
                                                                 {"force_link_width", number, "255"},
                                                                 {"fdr10", number, "1"}});
    add("Weft writes OpenSM's default", {{"sm_sl", number, "0"},
                                         {"packet_life_time", number, "18"},
                                         {"vl_stall_count", number, "7"},
                                         {"leaf_vl_stall_count", number, "7"},
                                         {"head_of_queue_lifetime", number, "18"},
                                         {"leaf_head_of_queue_lifetime", number, "16"},
                                         {"subnet_timeout", number, "18"},
                                         {"local_phy_errors_threshold", number, "8"},
                                         {"overrun_errors_threshold", number, "8"},
                                         {"use_mfttop", flag, "TRUE"}});
    add("Weft always enforces partitions, in both directions",
        {{"no_partition_enforcement", flag, "FALSE"}, {"part_enforce", text, "both"}});
    add("Weft keeps the LIDs and key indices that ports have", {{"reassign_lids", flag, "FALSE"},
                                                                {"honor_guid2lid_file", flag, "FALSE"},
                                                                {"keep_pkey_indexes", flag, "TRUE"},
                                                                {"lmc_esp0", flag, "FALSE"}});
    add("Weft reads only what has changed",
        {{"force_heavy_sweep", flag, "FALSE"}, {"sweep_on_trap", flag, "TRUE"}});
    add("Weft always stores what hosts register", {{"sa_db_file", text, no_value},
                                                   {"sa_db_dump", flag, "FALSE"},
                                                   {"fsync_high_avail_files", flag, "TRUE"}});
    add("Weft sizes its windows and queues by itself", {{"max_wire_smps2", number, "4"},
                                                        {"max_smps_timeout", number, "600000"},
                                                        {"long_transaction_timeout", number, "500"},
                                                        {"max_msg_fifo_timeout", number, "10000"},
                                                        {"single_thread", flag, "FALSE"},
                                                        {"perfmgr_max_outstanding_queries", number, "500"},
                                                        {"cc_max_outstanding_mads", number, "500"}});
    add("see sm.managers, and weftd --observe",
        {{"ignore_other_sm", flag, "FALSE"}, {"sm_inactive", flag, "FALSE"}});
    add("Weft mutes trap storms, and routes around links that flap",
        {{"babbling_port_policy", flag, "FALSE"}});
    add("see the settings counters and thresholds", {{"perfmgr_redir", flag, "TRUE"},
                                                     {"perfmgr_ignore_cas", flag, "FALSE"},
                                                     {"perfmgr_rm_nodes", flag, "TRUE"},
                                                     {"perfmgr_log_errors", flag, "TRUE"},
                                                     {"perfmgr_query_cpi", flag, "TRUE"},
                                                     {"perfmgr_xmit_wait_log", flag, "FALSE"},
                                                     {"perfmgr_xmit_wait_threshold", number, "65535"},
                                                     {"event_db_dump_file", text, no_value}});
    add("Weft has no plugins; see weftctl events and the metrics",
        {{"event_plugin_name", text, no_value}, {"event_plugin_options", text, no_value}});
    add("Weft logs to the journal; see log.level",
        {{"log_flags", number, "3"},
         {"force_log_flush", flag, "FALSE"},
         {"log_file", text, "/var/log/opensm.log"},
         {"log_max_size", number, "0"},
         {"accum_log_file", flag, "TRUE"},
         {"per_module_logging_file", file, "per-module-logging.conf"},
         {"dump_files_dir", text, "/var/log/"},
         {"log_prefix", text, no_value}});
    add("Weft runs under systemd, and weftctl is its console", {{"daemon", flag, "FALSE"},
                                                                {"exit_on_fatal", flag, "TRUE"},
                                                                {"console", text, "off"},
                                                                {"console_port", number, "10000"}});
    add("it has no effect unless congestion_control and its bit of the control map are set",
        {{"cc_sw_cong_setting_control_map", number, "0"},
         {"cc_sw_cong_setting_victim_mask", mask, "0"},
         {"cc_sw_cong_setting_credit_mask", mask, "0"},
         {"cc_sw_cong_setting_threshold", number, "0"},
         {"cc_sw_cong_setting_packet_size", number, "0"},
         {"cc_sw_cong_setting_credit_starvation_threshold", number, "0"},
         {"cc_sw_cong_setting_credit_starvation_return_delay", text, "0:0"},
         {"cc_sw_cong_setting_marking_rate", number, "0"},
         {"cc_ca_cong_setting_port_control", number, "0"},
         {"cc_ca_cong_setting_control_map", number, "0"},
         {"cc_ca_cong_setting_ccti_timer", per_level, "0"},
         {"cc_ca_cong_setting_ccti_increase", per_level, "0"},
         {"cc_ca_cong_setting_trigger_threshold", per_level, "0"},
         {"cc_ca_cong_setting_ccti_min", per_level, "0"},
         {"cc_cct", text, no_value}});
    add("Weft's subnet administrator has no such setting",
        {{"sm_assigned_guid", number, "0"},
         {"drop_event_subscriptions", flag, "FALSE"},
         {"ipoib_mcgroup_creation_validation", flag, "TRUE"},
         {"mcgroup_join_validation", flag, "TRUE"},
         {"enable_quirks", flag, "FALSE"},
         {"no_clients_rereg", flag, "FALSE"},
         {"disable_multicast", flag, "FALSE"},
         {"prefix_routes_file", file, "prefix-routes.conf"},
         {"consolidate_ipv6_snm_req", flag, "FALSE"},
         {"default_mcg_mtu", number, "0"},
         {"default_mcg_rate", number, "0"},
         {"sa_enhanced_trust_model", flag, "FALSE"}});
    add("Weft has no SR-IOV virtual ports", {{"virt_enabled", number, "0"}});
    add("Weft has no SHARP", {{"sharp_enabled", number, "0"}});
    add("write the tenants as partitions", {{"tenants_policy_enabled", flag, "FALSE"}});
    add("see the settings congestion_control", {{"mlnx_congestion_control", number, "0"}});
    add("as master, OpenSM has this priority; Weft needs a higher one to be handed the fabric",
        {{"master_sm_priority", number, "0"}});
    return all;
}

}  // namespace

const Option* find_option(std::string_view name) {
    static const std::vector<Option> options = all_options();
    const auto found = std::ranges::find(options, name, &Option::name);
    return found != options.end() ? &*found : nullptr;
}

}  // namespace weft::migration
