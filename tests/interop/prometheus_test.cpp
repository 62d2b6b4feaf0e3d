// The metrics, the alert rules and the dashboard, as Debian's Prometheus and promtool take them.
// Everything listens on loopback, at ports that the kernel picks.
#include <regex>
#include <set>

#include "base/text.hpp"
#include "interop/rig/matchers.hpp"
#include "interop/rig/weftd.hpp"

namespace weft::test {
namespace {

using testing::HasSubstr;

// The address that follows these words in the log of a process.
std::string announced_address(const Process& process, const std::string& words) {
    std::string log;
    std::smatch found;
    const std::regex pattern{words + R"(((127\.0\.0\.1|\[::1\]):[1-9]\d*)\D)"};
    if (!eventually([&] { return std::regex_search(log = process.errors(), found, pattern); })) {
        throw std::runtime_error{"no address in this log:\n" + log};
    }
    return found[1];
}

Outcome curl_locally(const Words& words) {
    return run({Words{"curl", "--silent", "--show-error", "--globoff", "--noproxy", "*"} + words, "."});
}

struct ScrapedWeftd : Weftd {
    explicit ScrapedWeftd(const std::string& listen = "127.0.0.1:0") {
        write_policy("partitions: [{name: default, pkey: 0x7fff, full: [all]}]");
        start({"--simulate", "--set", "counters.interval=500ms", "--set", "metrics.listen=" + listen});
        wait_for_next_image();
        address = announced_address(process(), "metrics are at http://");
    }

    std::string address;
};

class PrometheusServer {
public:
    explicit PrometheusServer(const std::string& target) {
        const std::string settings = fmt::format(R"(
global: {{scrape_interval: 500ms, evaluation_interval: 500ms}}
rule_files: ["{}"]
scrape_configs: [{{job_name: weft, params: {{detail: [brief]}}, static_configs: [{{targets: ["{}"]}}]}}]
)",
                                                 absolute(rules_file).native(), target);
        process_.emplace(Command{{"prometheus", "--config.file", folder_.write("prometheus.yaml", settings),
                                  "--storage.tsdb.path=data", "--web.listen-address=127.0.0.1:0"},
                                 folder_.path()});
        address_ = announced_address(*process_, "Listening on\" address=");
    }

    // Null until it is ready.
    Json get(const std::string& route, const Words& flags = {}) const {
        const Outcome reply =
            curl_locally(flags + Words{fmt::format("http://{}/api/v1/{}", address_, route)});
        return reply.output.starts_with('{') ? Json::parse(reply.output) : Json{};
    }
    Json query(const std::string& expression) const {
        return get("query", {"--data-urlencode", "query=" + expression});
    }
    Json series(const std::string& expression) const { return query(expression)["data"]["result"]; }

    static inline const std::filesystem::path rules_file = "config/prometheus/weft-alerts.yaml";

private:
    ScratchFolder folder_;
    std::optional<Process> process_;
    std::string address_;
};

// With the values that Grafana would put in.
std::vector<std::string> dashboard_queries() {
    const Json dashboard =
        Json::parse(read_text_file("config/grafana/weft-dashboard.json", 1U << 20).value());
    std::vector<std::string> queries;
    for (const Json& panel : dashboard.at("panels")) {
        for (const Json& target : panel.at("targets")) {
            const std::string query =
                std::regex_replace(target.at("expr").get<std::string>(), std::regex{R"(\$instance)"}, ".+");
            queries.push_back(std::regex_replace(query, std::regex{R"(\$__rate_interval)"}, "1m"));
        }
    }
    return queries;
}

void expect_every_panel_to_have_data(const PrometheusServer& prometheus) {
    const std::vector<std::string> queries = dashboard_queries();
    ASSERT_FALSE(queries.empty());
    for (const std::string& query : queries) {
        const Json reply = prometheus.query(query);
        EXPECT_EQ(reply.at("status"), "success") << query << ' ' << reply;
        // Panels of trouble leave out what is zero.
        const std::string unfiltered = std::regex_replace(query, std::regex{" > 0"}, "");
        EXPECT_FALSE(prometheus.series(unfiltered).empty()) << query;
    }
}

void expect_every_rule_to_use_served_metrics(const PrometheusServer& prometheus) {
    const std::string rules = read_text_file(PrometheusServer::rules_file, 1U << 20).value();
    const auto served = prometheus.get("label/__name__/values").at("data").get<std::set<std::string>>();
    const std::regex metric{R"((weft|infiniband)_\w+)"};
    for (std::sregex_iterator name{rules.begin(), rules.end(), metric}; name != std::sregex_iterator{};
         ++name) {
        EXPECT_TRUE(served.contains(name->str())) << name->str();
    }
}

TEST(Prometheus, ScrapesWeftAndFindsTheBadCableAndAnswersTheDashboard) {
    const ScrapedWeftd weftd;
    const PrometheusServer prometheus{weftd.address};

    Json alerts;
    const char* const noticed = R"(ALERTS{alertname="InfinibandSymbolErrors"})";
    ASSERT_TRUE(eventually([&] { return !(alerts = prometheus.series(noticed)).empty(); }));
    ASSERT_EQ(alerts.size(), 1U) << alerts;
    EXPECT_EQ(alerts[0]["metric"]["switch"], "leaf01");
    EXPECT_EQ(alerts[0]["metric"]["port"], "17");
    EXPECT_EQ(alerts[0]["metric"]["uplink"], "spine01");
    EXPECT_EQ(prometheus.series("min_over_time(up[1h])")[0]["value"][1], "1");
    EXPECT_EQ(prometheus.series("count(infiniband_hca_info)")[0]["value"][1], "35");
    EXPECT_THAT(prometheus.get("rules").dump(), testing::Not(HasSubstr(R"("health":"err")")));
    EXPECT_TRUE(eventually([&] {
        return !prometheus
                    .series(
                        R"(ALERTS{alertname="InfinibandCableDrained",device="leaf01:17",peer="spine01:1"})")
                    .empty();
    }));
    expect_every_rule_to_use_served_metrics(prometheus);
    expect_every_panel_to_have_data(prometheus);
}

TEST(Promtool, AcceptsTheMetricsOnTheSocket) {
    const ScrapedWeftd weftd;
    const Outcome metrics = curl_locally({"--unix-socket", weftd.socket, "http://localhost/metrics"});
    ASSERT_THAT(metrics.output, HasSubstr("infiniband_switch_port_vl15_dropped_total{"));
    weftd.home().write("metrics.txt", metrics.output);

    EXPECT_THAT(run({{"sh", "-c", "promtool check metrics <metrics.txt"}, weftd.home().path()}),
                ExitsWith(0));
}

TEST(Promtool, AcceptsTheRulesAndTheirTestsPass) {
    const std::filesystem::path folder = absolute(PrometheusServer::rules_file).parent_path();

    EXPECT_THAT(run({{"promtool", "check", "rules", "--lint-fatal", "weft-alerts.yaml"}, folder}),
                ExitsWith(0));
    EXPECT_THAT(run({{"promtool", "test", "rules", "weft-alerts-test.yaml"}, folder}),
                ExitsSaying(0, "SUCCESS"));
}

TEST(MetricsPort, ServesMetricsAndNothingElse) {
    const ScrapedWeftd weftd;
    const std::string url = "http://" + weftd.address;

    EXPECT_THAT(curl_locally({url + "/v1/metrics"}).output, HasSubstr("\nweft_healthy 1\n"));
    EXPECT_THAT(curl_locally({url + "/v1/status"}).output, HasSubstr("serves only /metrics"));
    EXPECT_THAT(curl_locally({"-X", "POST", url + "/v1/reload"}).output, HasSubstr("serves only /metrics"));
}

TEST(MetricsPort, OneThatIsTakenStopsTheStartWithOneSentence) {
    const ScrapedWeftd first;
    Weftd second;
    second.launch({"--simulate", "--set", "metrics.listen=" + first.address});

    const Outcome outcome = second.process().wait();
    EXPECT_THAT(outcome, ExitsSaying(1, "cannot listen on " + first.address));
    EXPECT_THAT(outcome.errors, HasSubstr("give metrics.listen another port"));
    EXPECT_EQ(std::ranges::count(outcome.errors, '\n'), 1);
}

}  // namespace
}  // namespace weft::test
