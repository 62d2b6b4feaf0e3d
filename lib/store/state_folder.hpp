// The state folder, which one instance holds at a time, and its files besides state.db. Every call blocks.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/file.hpp"
#include "base/secret_key.hpp"

namespace weft::store {

// A mark is an empty file, for which a full disk still has room.
constexpr std::string_view claim_mark = "claim";
constexpr std::string_view running_mark = "running";
constexpr std::string_view on_hold_mark = "policy-on-hold";
constexpr std::string_view policy_behind = "policy-behind";  // state.db lacks what has been in force
constexpr std::string_view registrations_behind = "registrations-behind";
constexpr std::string_view reregistration_due = "reregistration-due";

class StateFolder {
public:
    // Creates it if it is missing. An error says what to do about it.
    static Result<StateFolder> lock(const std::filesystem::path& path);

    const std::filesystem::path& path() const { return path_; }
    std::vector<std::string> file_names() const;
    bool has_mark(std::string_view name) const;
    void set_mark(std::string_view name, bool is_set) const;
    // Whether it was copied to here, so that its manager may have done more than it shows.
    bool is_copy() const;
    void take_as_original() const;
    void set_database_aside(std::string_view ending) const;  // as state.db.ENDING

    // The one that Weft has made or was enrolled with, and then the one before it. A damaged one is left out.
    Result<std::vector<SecretKey>> load_secrets() const;
    Result<> save_secret(const SecretKey& secret) const;

private:
    StateFolder(std::filesystem::path path, FileDescriptor lock)
        : path_(std::move(path)), lock_(std::move(lock)) {}

    std::string lock_id() const;

    std::filesystem::path path_;
    FileDescriptor lock_;
};

}  // namespace weft::store
