#include "interop/accidents/key_watch.hpp"

#include <regex>
#include <sstream>

#include <gtest/gtest.h>

namespace weft::test {
namespace {

bool is_tenant_key(const std::string& entry) {
    return entry.starts_with("0x") && entry != "0x7fff" && entry != "0xffff";
}

Keys without(Keys keys, const Keys& others) {
    std::erase_if(keys, [&](const std::string& key) { return others.contains(key); });
    return keys;
}

// [3] active to "h3"[1] enforces-inbound enforces-outbound pkeys 0:0x7fff 1:0x8010
Keys entries_of(const std::string& port_line) {
    Keys entries;
    std::istringstream words{port_line};
    for (std::string word; words >> word;) {
        if (word.starts_with("enforces-")) entries.insert(word);
        if (const auto colon = word.find(":0x"); colon != std::string::npos)
            entries.insert(word.substr(colon + 1));
    }
    return entries;
}

}  // namespace

void KeyWatch::allow_manager_on(const std::string& host) {
    const std::scoped_lock lock{mutex_};
    managers_.insert(host);
    for (Tables* tables : {&seen_, &expected_}) {
        for (auto& [port, keys] : *tables) {
            if (port.host == host && keys.erase("0xffff") > 0) keys.insert("0x7fff");
        }
    }
}

void KeyWatch::start() {
    pause();
    expected_ = parse(fabric_.console("Dump"));
    seen_ = expected_;
    resume();
}

void KeyWatch::pause() {
    if (!thread_.joinable()) return;
    thread_ = {};
    look();
}

void KeyWatch::resume() {
    last_dump_ = fabric_.console("Dump");
    seen_ = parse(last_dump_);
    thread_ = std::jthread{[this](const std::stop_token& stop) {
        try {
            for (; !stop.stop_requested(); std::this_thread::sleep_for(1ms)) {
                const std::scoped_lock lock{mutex_};
                look();
            }
        } catch (const std::exception& error) {
            ADD_FAILURE() << error.what();
        }
    }};
}

void KeyWatch::expect(const std::string& host, const Keys& tenant_keys) {
    const std::scoped_lock lock{mutex_};
    look();
    for (const bool is_on_switch : {false, true}) {
        Keys& keys = expected_.at({host, is_on_switch});
        std::erase_if(keys, is_tenant_key);
        keys.insert(tenant_keys.begin(), tenant_keys.end());
    }
}

Words KeyWatch::differences() {
    const std::scoped_lock lock{mutex_};
    Tables now = parse(fabric_.console("Dump"));
    Words found;
    for (const auto& [port, expected] : expected_) {
        for (const auto& key : without(now[port], expected)) found.push_back(name_of(port) + " has " + key);
        for (const auto& key : without(expected, now[port])) found.push_back(name_of(port) + " lacks " + key);
    }
    return found;
}

Keys KeyWatch::tenant_keys(const std::string& host) {
    const std::scoped_lock lock{mutex_};
    Keys keys = parse(fabric_.console("Dump")).at({host});
    std::erase_if(keys, std::not_fn(is_tenant_key));
    return keys;
}

std::string KeyWatch::console(const std::string& line) {
    const std::scoped_lock lock{mutex_};
    std::string output = fabric_.console(line);
    EXPECT_EQ(output.find("refused:"), std::string::npos) << output;
    return output;
}

std::string KeyWatch::name_of(const Port& port) {
    return port.is_on_switch ? "the switch port of " + port.host : port.host;
}

KeyWatch::Tables KeyWatch::parse(const std::string& dump) const {
    static const std::regex node_line{R"re(^(\w+) "(\w+)")re"};
    static const std::regex cable_to_host{R"re( to "(h\d+)")re"};
    Tables tables;
    std::string host;  // empty among the lines of a switch
    std::istringstream lines{dump};
    for (std::string line; std::getline(lines, line);) {
        std::smatch match;
        if (std::regex_search(line, match, node_line)) {
            host = match[1] == "host" ? match.str(2) : "";
        } else if (!host.empty() || std::regex_search(line, match, cable_to_host)) {
            const Port port{host.empty() ? match.str(1) : host, host.empty()};
            Keys& keys = tables[port] = entries_of(line);
            if (managers_.contains(port.host) && keys.erase("0xffff") > 0) keys.insert("0x7fff");
        }
    }
    return tables;
}

void KeyWatch::look() {
    std::string dump = fabric_.console("Dump");
    if (dump == last_dump_) return;
    Tables now = parse(dump);
    Words steps;
    for (const auto& [port, expected] : expected_) {
        for (const auto& key : without(without(now[port], seen_[port]), expected))
            steps.push_back(name_of(port) + " gained " + key);
        for (const auto& key : without(seen_[port], now[port])) {
            if (expected.contains(key)) steps.push_back(name_of(port) + " lost " + key);
        }
    }
    if (!steps.empty()) ADD_FAILURE() << testing::PrintToString(steps);
    seen_ = std::move(now);
    last_dump_ = std::move(dump);
}

}  // namespace weft::test
