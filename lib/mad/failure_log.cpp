#include "mad/failure_log.hpp"

#include <algorithm>

#include "wire/blanking.hpp"

namespace weft::mad {

void FailureLog::add(Exchange exchange) {
    wire::blank_keys(exchange.request.mad.bytes);
    if (exchange.response) wire::blank_keys(exchange.response->bytes);
    const wire::Header header = exchange.request.mad.header();
    std::deque<Exchange>& kept =
        kinds_[{header.mad_class, header.attribute, header.method, exchange.response.has_value()}];
    if (kept.size() == kept_of_a_kind) kept.pop_front();
    kept.push_back(exchange);
}

std::vector<Exchange> FailureLog::all() const {
    std::vector<Exchange> all;
    for (const auto& [kind, kept] : kinds_) all.insert(all.end(), kept.begin(), kept.end());
    std::ranges::stable_sort(all, {}, &Exchange::at);
    return all;
}

}  // namespace weft::mad
