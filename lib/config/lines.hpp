// The lines of a file that hold more than blanks and a # comment.
#pragma once

#include <string_view>

#include "base/text.hpp"
#include "config/place.hpp"

namespace weft::config {

// Takes everything up to the separator off the front, and the separator too. All, if there is none.
inline std::string_view take_until(std::string_view& text, char separator) {
    const std::string_view taken = text.substr(0, text.find(separator));
    text.remove_prefix(taken.size() + (taken.size() < text.size() ? 1 : 0));
    return taken;
}

class Lines {
public:
    Lines(std::string_view text, std::string_view file) : unread_(text), file_(file) {}

    // Trimmed and without its comment. Empty at the end of the file.
    std::string_view next() {
        while (!unread_.empty()) {
            line_ = take_until(unread_, '\n');
            ++number_;
            const std::string_view words = trim(line_.substr(0, line_.find('#')));
            if (!words.empty()) return words;
        }
        return {};
    }

    bool has_comment() const { return line_.find('#') != std::string_view::npos; }  // the latest line

    // Of a part of the latest line.
    Place place_of(std::string_view part) const {
        return {file_, number_, part.empty() ? 1 : static_cast<int>(part.data() - line_.data()) + 1};
    }

private:
    std::string_view unread_;
    std::string_view file_;
    std::string_view line_;
    int number_ = 0;
};

}  // namespace weft::config
