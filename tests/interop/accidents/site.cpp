#include "interop/accidents/site.hpp"

#include <algorithm>
#include <stdexcept>

namespace weft::test {
namespace {

testing::AssertionResult status_comes_to(const Weftd& weftd, const std::function<bool(Json&)>& condition) {
    Json status;
    if (eventually([&] { return condition(status = status_of(weftd)); }, soon))
        return testing::AssertionSuccess();
    Json brief;
    for (const char* field : {"state", "healthy", "problems", "warnings", "error"})
        brief[field] = status[field];
    for (Json& other : status["other_managers"])
        brief["others"].push_back({other["port"]["name"], other["state"], other["same_policy"]});
    return testing::AssertionFailure() << brief.dump();
}

bool has_code(const Json& list, const std::string& code) {
    return std::ranges::any_of(list, [&](const Json& each) { return each.at("code") == code; });
}

}  // namespace

bool stays(const std::function<bool()>& condition) {
    return !eventually(std::not_fn(condition), 1s);
}

testing::AssertionResult becomes(const Weftd& weftd, const std::string& state) {
    return status_comes_to(weftd, [&](Json& status) { return status["state"] == state; });
}

testing::AssertionResult becomes_healthy(const Weftd& weftd) {
    return status_comes_to(weftd, [](Json& status) { return status["healthy"] == true; });
}

testing::AssertionResult reports_problem(const Weftd& weftd, const std::string& code) {
    return status_comes_to(weftd, [&](Json& status) {
        return status["healthy"] == false && has_code(status["problems"], code);
    });
}

testing::AssertionResult reports_warning(const Weftd& weftd, const std::string& code) {
    return status_comes_to(weftd, [&](Json& status) { return has_code(status["warnings"], code); });
}

testing::AssertionResult sees_standby(const Weftd& weftd) {
    return status_comes_to(weftd, [](Json& status) {
        return !status["other_managers"].empty() && status["other_managers"][0]["state"] == "standby";
    });
}

testing::AssertionResult holds(const Weftd& weftd) {
    return status_comes_to(weftd, [](Json& status) {
        return status["state"] == "master" && status["healthy"] == false &&
               has_code(status["problems"], "policy_on_hold");
    });
}

Json status_of(const Weftd& weftd) {
    return weftd.ask({"status"});
}

std::optional<std::string> message_of(const Weftd& weftd, const std::string& code) {
    Json status = status_of(weftd);
    for (const char* list : {"problems", "warnings"}) {
        for (const Json& each : status[list]) {
            if (each.at("code") == code) return each.at("message").get<std::string>();
        }
    }
    return std::nullopt;
}

Words partitions_of(const Weftd& weftd) {
    Json list = weftd.ask({"partition", "list"});
    Words names;
    for (const Json& partition : list["partitions"]) names.push_back(partition.at("name"));
    return names;
}

Words audit_trail_of(const Weftd& weftd) {
    Json trail = weftd.ask({"partition", "audit"});
    Words entries;
    for (const Json& entry : trail["entries"]) entries.push_back(entry.dump());
    return entries;
}

std::string bytes_of(const std::filesystem::path& file) {
    return read_binary_file(file, 1U << 24).value();
}

Site::Site() {
    master.write_policy(policy);
    keys.allow_manager_on("h2");
}

void Site::TearDown() {
    keys.pause();
    if (!HasFailure()) {
        EXPECT_THAT(keys.differences(), testing::IsEmpty());
    }
}

void Site::bring_up(const Words& flags) {
    master.start(flags);
    if (!becomes_healthy(master) || !fabric_is_up() || keys.tenant_keys("h3") != Keys{red})
        throw std::runtime_error{"the fabric did not come up: " + status_of(master).dump()};
    keys.start();
}

void Site::move_h4_to_blue() {
    keys.expect("h4", {blue});
    EXPECT_THAT(master.control({"partition", "remove", "red", "h4"}), ExitsWith(0));
    EXPECT_THAT(master.control({"partition", "add", "blue", "h4"}), ExitsWith(0));
    EXPECT_THAT(keys.differences(), testing::IsEmpty());
}

void Site::create_green_with_h8() {
    keys.expect("h8", {green});
    EXPECT_THAT(master.control({"partition", "create", "green", "--pkey", "0x30", "--full", "h8"}),
                ExitsWith(0));
    EXPECT_THAT(keys.differences(), testing::IsEmpty());
}

void Site::enrol(const Weftd& standby) const {
    Json reply = master.ask({"enrol"});
    ASSERT_TRUE(reply["token"].is_string()) << reply;
    ASSERT_THAT(standby.control({"enrol", reply["token"].get<std::string>()}), ExitsWith(0));
}

testing::AssertionResult Site::keys_settle() {
    if (eventually([&] { return keys.differences().empty(); }, soon)) return testing::AssertionSuccess();
    return testing::AssertionFailure() << testing::PrintToString(keys.differences());
}

testing::AssertionResult Site::fabric_is_up() {
    std::string audit;
    if (eventually([&] { return (audit = keys.console("Audit")) == "audit: 0 defects\n"; }, soon))
        return testing::AssertionSuccess();
    return testing::AssertionFailure() << audit;
}

bool Site::has_m_key(const std::string& node) const {
    const std::string port_info = fabric.tool({"smpquery", "portinfo", lid(node)});
    return testing::Value(port_info, testing::ContainsRegex("ProtectBits:\\.+1\n"));
}

Outcome Site::on(const std::string& host, const Words& words) const {
    return run({words, elsewhere.path(), fabric.environment(host)});
}

std::string Site::guid(const std::string& host) const {
    return to_string(fabric.wiring().port_guid({host}));
}

std::string Site::lid(const std::string& node) const {
    return std::to_string(fabric.lids().at(node));
}

}  // namespace weft::test
