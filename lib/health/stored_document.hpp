// One document of the replicated state, which another manager's may replace at any time. For the event loop's
// thread.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "state/assignments.hpp"

namespace weft::health {

class StoredDocument {
public:
    enum class Author : std::uint8_t { weft, person };

    StoredDocument(const EventLoop& loop, state::AssignmentKeeper& keeper, std::string name)
        : loop_(loop), keeper_(keeper), name_(std::move(name)) {}

    // Null unless the body is another than was last taken or saved here.
    std::shared_ptr<const std::string> take_news() {
        const auto found = keeper_.all()->health.find(name_);
        if (found == keeper_.all()->health.end() || found->second.rank() == known_.rank()) return nullptr;
        known_ = found->second;
        return known_.body;
    }

    std::shared_ptr<const std::string> stored() const {
        const auto found = keeper_.all()->health.find(name_);
        return (found != keeper_.all()->health.end() ? found->second : known_).body;
    }

    // Nothing is saved over news that have not been taken.
    void save(std::string body, Author author = Author::weft) {
        const auto found = keeper_.all()->health.find(name_);
        if (found != keeper_.all()->health.end() && found->second.rank() != known_.rank()) return;
        if (known_.generation++ == 0) known_.begun = loop_.wall_now();
        if (author == Author::person) ++known_.decisions;
        known_.body = std::make_shared<const std::string>(std::move(body));
        keeper_.remember({.health = {{name_, known_}}});
    }

    Task<> flush() { return keeper_.flush(); }

private:
    const EventLoop& loop_;
    state::AssignmentKeeper& keeper_;
    std::string name_;
    store::Document known_;
};

}  // namespace weft::health
