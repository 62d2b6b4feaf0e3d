// The requests that both managers are sent.
#pragma once

#include "interop/differential/site.hpp"

namespace weft::test::differential {

// Asks for each record that describes the fabric by its name, so that no answer is cut.
std::vector<Question> survey(const Site& site);

// Random requests. Those about the fabric are made from the records that the survey found. None of them
// changes the two managers' registrations in different ways.
std::vector<Question> random_questions(const Site& site, const std::vector<Reply>& surveyed,
                                       std::uint64_t seed);

// Requests that the managers treat differently on purpose. They come last, since some leave them in different
// states.
std::vector<Question> contentious_questions(const Site& site);

}  // namespace weft::test::differential
