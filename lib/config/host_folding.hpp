// Host names folded back into the lists that Slurm writes.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "config/policy.hpp"

namespace weft::config {

// Words that parse_selectors reads as these selectors, each once: keywords, then GUIDs, then host lists such
// as "gpu[01-16,20]". The order of the selectors does not matter.
std::vector<std::string> fold_selectors(std::span<const Selector> selectors);
// The same of plain words. Any that is no selector follows as it is.
std::vector<std::string> fold_words(std::span<const std::string> words);

}  // namespace weft::config
