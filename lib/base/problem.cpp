#include "base/problem.hpp"

#include "base/text.hpp"

namespace weft {

void report(std::vector<Problem>& problems, Problem kind, std::span<const std::string> cases) {
    if (cases.empty()) return;
    kind.message += ": " + listed(cases);
    problems.push_back(std::move(kind));
}

}  // namespace weft
