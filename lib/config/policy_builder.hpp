// The rules that hold over a whole policy, whichever files or commands its partitions come from.
#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "base/result.hpp"
#include "config/place.hpp"
#include "config/policy.hpp"

namespace weft::config {

// Where the parts of a partition were written.
struct Origin {
    Place name;
    Place pkey;
    Place bandwidth;
};

Failure too_many_members(const Place& place);
Result<> check_size(const Policy& policy, const Place& place = {});

// The names of the files must outlive the builder.
class PolicyBuilder {
public:
    Result<> add(Partition partition, const Origin& origin);
    void set_qos(QosPtr qos, const Place& place);
    std::size_t room_for_members() const;
    Result<Policy> finish(const Place& place) &&;

private:
    struct KeyHolder {
        std::string name;
        Place place;
    };

    Policy policy_;
    std::map<std::string, Place> place_of_name_;
    std::map<PKey, KeyHolder> holder_of_key_;
    Place place_of_qos_;
    std::size_t members_ = 0;
    unsigned bandwidth_percent_ = 0;
};

}  // namespace weft::config
