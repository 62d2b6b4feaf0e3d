// Files and file descriptors.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <utility>

#include "base/result.hpp"

namespace weft {

class FileDescriptor {
public:
    FileDescriptor() = default;
    explicit FileDescriptor(int number) : number_(number) {}
    FileDescriptor(FileDescriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    FileDescriptor& operator=(FileDescriptor other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~FileDescriptor();

    int get() const { return number_; }
    int release() { return std::exchange(number_, -1); }  // to whoever will close it
    explicit operator bool() const { return number_ >= 0; }

private:
    int number_ = -1;
};

// "<what>: <the system's words for it>", with the code that fits.
Failure fail_with_errno(int error_number, std::string_view what);

Result<std::string> read_binary_file(const std::filesystem::path& path, std::size_t most_bytes);

// The text of a regular file, without a byte order mark and with every line ending as \n.
Result<std::string> read_text_file(const std::filesystem::path& path, std::size_t most_bytes);

// Replaces the file whole or not at all, and durably. Only its owner may read it.
Result<> write_private_file(const std::filesystem::path& path, std::string_view bytes);
// Makes the creation, renaming or removal of a file in it durable.
void sync_folder(const std::filesystem::path& folder);

}  // namespace weft
