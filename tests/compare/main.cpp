// Weft beside OpenSM. `./dev bench` runs this.
#include <cstdio>
#include <iostream>
#include <stdexcept>

#include "base/text.hpp"
#include "compare/comparisons.hpp"

namespace weft::compare {
namespace {

std::vector<unsigned> radixes_in(const std::vector<std::string>& words, const std::vector<unsigned>& usual) {
    std::vector<unsigned> radixes;
    for (const std::string& word : words) {
        const std::uint64_t radix = parse_unsigned(word).value_or(0);
        if (radix < 4 || radix > 64 || radix % 2 != 0)
            throw std::runtime_error{in_quotes(word) + " is not a radix; give an even number from 4 to 64"};
        radixes.push_back(static_cast<unsigned>(radix));
    }
    return radixes.empty() ? usual : radixes;
}

void carry_out(const std::string& verb, const std::vector<std::string>& words) {
    if (verb == "speed") {
        for (const unsigned radix : radixes_in(words, {20})) compare_speed(radix);
    } else if (verb == "failover") {
        for (const unsigned radix : radixes_in(words, {20})) compare_failover(radix);
    } else if (verb == "changes") {
        measure_changes(radixes_in(words, {20, 36}));
    } else if (verb == "clients") {
        for (const unsigned radix : radixes_in(words, {20})) measure_clients(radix);
    } else if (verb == "routes") {
        compare_routes(words);
    } else if (verb == "jobs") {
        compare_jobs();
    } else if (verb == "scale") {
        for (const unsigned radix : radixes_in(words, {56})) measure_scale(radix);
    } else {
        throw std::runtime_error{"there is no benchmark " + in_quotes(verb) + "; see ./dev help"};
    }
}

}  // namespace
}  // namespace weft::compare

int main(int count, char** words) try {
    ::setlinebuf(stdout);
    if (count > 1) {
        weft::compare::carry_out(words[1], {words + 2, words + count});
    } else {
        for (const char* verb : {"speed", "changes", "clients", "failover", "routes", "jobs"})
            weft::compare::carry_out(verb, {});
    }
} catch (const std::exception& error) {
    std::cerr << "bench: " << error.what() << '\n';
    return 1;
}
