#include "interop/rig/weftd.hpp"

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <stdexcept>

#include <gtest/gtest.h>

namespace weft::test {

Weftd::Weftd(Environment environment) : environment_(std::move(environment)) {
    environment_["LD_PRELOAD"].insert(0, WEFT_TAP " ");
    environment_["TAP_FILE"] = home_.write("tap", "");
    if (const char* options = ::secure_getenv("TSAN_OPTIONS")) environment_["TSAN_OPTIONS"] = options;
    home_.write("weft.yaml", "sm: {priority: 0}\n");
}

Weftd::~Weftd() {
    if (process_ && (testing::Test::HasFailure() || std::uncaught_exceptions() > 0)) {
        std::cerr << "weftd's log:\n" << process_->errors();
    }
}

void Weftd::write_policy(const std::string& yaml) {
    home_.write("partitions.yaml", yaml);
    has_policy_ = true;
}

void Weftd::write_secrets(const std::string& yaml) {
    permissions(home_.write("secrets.yaml", yaml), std::filesystem::perms::owner_read);
    has_secrets_ = true;
}

void Weftd::launch(const Words& flags) {
    const char* other_build = ::secure_getenv("WEFT_TEST_DAEMON");
    const char* program = other_build != nullptr ? other_build : "weftd";
    Words words{program, "--config", "weft.yaml", "--state-dir", state_folder, "--socket", socket};
    if (has_policy_) words = words + Words{"--partitions", "partitions.yaml"};
    if (has_secrets_) words = words + Words{"--secrets", "secrets.yaml"};
    process_.emplace(Command{words + flags, home_.path(), environment_});
}

void Weftd::start(const Words& flags, const std::string& state) {
    launch(flags);
    const bool settled =
        eventually([&] { return !process_->is_running() || ask({"status"})["state"] == state; });
    if (!settled || !process_->is_running()) throw std::runtime_error{"weftd did not become " + state};
}

Outcome Weftd::stop() {
    process().signal(SIGTERM);
    return process().wait();
}

Outcome Weftd::control(const Words& words) const {
    return run({Words{"weftctl", "--socket", socket} + words, home_.path()});
}

Json Weftd::ask(const Words& words) const {
    const Outcome outcome = control(Words{"--json"} + words);
    return outcome.output.empty() ? Json{} : Json::parse(outcome.output);
}

void Weftd::wait_for_next_image() const {
    const auto live = [this]() -> Json { return ask({"status"})["history"]["live"]["image"]; };
    for (int images = 0; images < 2; ++images) {
        const Json before = live();
        if (!eventually([&] { return live() != before; })) throw std::runtime_error{"no new image came"};
    }
}

std::size_t Weftd::count_sent(char letter) const {
    return std::ranges::count(read_text_file(environment_.at("TAP_FILE"), 1U << 30).value(), letter);
}

}  // namespace weft::test
