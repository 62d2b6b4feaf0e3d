// The grammar of OpenSM's partitions.conf: definitions of the form "Name=key, flags : members ;".
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "config/lines.hpp"
#include "config/policy.hpp"

namespace weft::config::opensm {

struct GroupFlags {
    GroupSettings settings;
    std::optional<std::uint8_t> service_level;
};

struct Definition {
    Place place;
    std::string_view name;     // as written, so perhaps empty
    std::optional<PKey> pkey;  // the base
    bool index0 = false;
    bool ipoib = false;
    Membership default_membership = Membership::limited;
    GroupFlags flags;
    std::vector<Member> mentions;  // in the order written
    std::vector<MulticastGroup> groups;
};

// Refers to the text and to the name of the file.
class DefinitionReader {
public:
    DefinitionReader(std::string_view text, std::string_view file) : lines_(text, file) {}

    Result<std::optional<Definition>> next();  // nothing at the end of the file

private:
    Result<Definition> read_head();
    Result<> read_body(Definition& definition, std::string_view items);
    Result<> read_group(Definition& definition, std::string_view mgid, std::string_view flags) const;
    Result<> placed(std::string_view item, const Result<>& result) const;

    Lines lines_;
    std::string_view rest_of_line_;
    std::size_t mentions_ = 0;
};

}  // namespace weft::config::opensm
