// A folder for one test's files.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace weft::test {

class ScratchFolder {
public:
    ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder();

    const std::filesystem::path& path() const { return path_; }
    // Makes any folders on the way, and returns the file's path.
    std::filesystem::path write(const std::filesystem::path& name, std::string_view content) const;

private:
    std::filesystem::path path_;
};

std::string contents_of(const std::filesystem::path& file);  // byte for byte

}  // namespace weft::test
