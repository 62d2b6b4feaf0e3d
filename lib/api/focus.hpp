// The busiest and the worst links.
#pragma once

#include "api/statistics.hpp"
#include "history/focus.hpp"

namespace weft::api {

struct JudgedPort {
    WEFT_FIELDS((Flat<Port>, port),
                (Flat<Reading>, reading),
                (std::optional<double>, utilization_percent, "Of what it sent, as are the next two"),
                (std::optional<double>, packets_per_second),
                (std::optional<double>, discards_percent),
                (std::optional<double>, integrity_score),
                (std::optional<double>, congestion_score),
                (std::optional<double>, sma_congestion_score),
                (std::optional<double>, bubble_score),
                (std::optional<double>, security_score),
                (std::optional<double>, routing_score),
                (std::optional<double>, xmit_bytes_per_second, "The rate behind the utilisation"),
                (bool, xmit_is_lower_bound, "Its counter saturated"),
                (bool, whole_port, "That is all that the port sent, and not one service level's"),
                (ByName<Count>, errors, "The error counters that moved within the image"))

    // By a ranking's `field`.
    std::optional<double> measure(std::string_view name) const {
        std::optional<double> found;
        each_field(*this, [&]<class Value>(Field field, const Value& value) {
            if constexpr (std::same_as<Value, std::optional<double>>) {
                if (field.name == name) found = value;
            }
        });
        return found;
    }
};

struct Ranking {
    WEFT_FIELDS((Word, by, "The measure"),
                (Word, field, "The field of each end that holds its value"),
                (bool, supported, "False for `bubble`"),
                (std::optional<double>, threshold),
                (bool, lowest),
                (std::optional<std::string>, status),
                (std::optional<std::string>, where),
                (Count, offset),
                (Count, total, "Of all pages. A plain ranking by a score or `discards` leaves out zeros"),
                (Count, without_data, "Active links that could not be ranked, as in the first image"),
                (Count, shared, "Links left out, since their load is not the virtual fabric's alone"),
                (std::vector<Link<JudgedPort>>, links, "10 by default. `from` is the end that ranks first"))
};

struct Focus {
    WEFT_FIELDS((Flat<Scope>, scope),
                (std::vector<Ranking>, rankings, "By utilisation, integrity and congestion, or the one asked for"))
};

inline std::vector<std::string_view> port_statuses() {
    return {history::port_status_names.begin(), history::port_status_names.end()};
}

struct GetFocus {
    static constexpr Endpoint endpoint{"GET", "/v1/focus", Audience::tenants,
                                       "Rank the busiest and the worst links"};
    using Reply = Focus;
    WEFT_FIELDS((std::optional<OneOf<history::measure_names>>, by, "Only this ranking"),
                (Flat<Page>, page),
                (bool, lowest, "The lowest values first"),
                (std::optional<OneOf<port_statuses>>, status, "Only links with an end in this state"),
                (std::optional<std::string>, where, "Such as `utilization > 80 and congestion > 0`"),
                (std::optional<std::string>, group, "Only the links of this group"),
                (std::optional<std::string>, virtual_fabric, "Only this one's links and traffic"),
                (bool, whole_port, "Count all that its ports carry, not only its share"),
                (Flat<HostsAndTime>, within))
};

}  // namespace weft::api
