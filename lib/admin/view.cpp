#include "admin/view.hpp"

#include <algorithm>

namespace weft::admin {

bool ManagerStatus::is_healthy() const {
    return subnet.role != sm::Role::discovering &&
           std::ranges::count(problems, Problem::Severity::error, &Problem::severity) == 0;
}

}  // namespace weft::admin
