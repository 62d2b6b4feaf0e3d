// Routes as they are stored: a base with whole tables, which many images share, and what differs from it.
#pragma once

#include <string>

#include "archive/table.hpp"
#include "history/routes.hpp"

namespace weft::archive {

struct EncodedRoutes {
    std::string base;  // both are empty if the routes are unknown
    std::string changes;
};

// For the images of one file, in the order of writing.
class RouteEncoder {
public:
    EncodedRoutes encode(const history::RoutesPtr& routes);

private:
    history::RoutesPtr base_;
    history::RoutesPtr last_;
    EncodedRoutes encoded_;  // of the last
    std::size_t spent_ = 0;  // on changes since the base
};

history::Routes decode_route_base(const Table& table);
history::Routes decode_routes(const history::Routes& base, const Table& changes);

}  // namespace weft::archive
