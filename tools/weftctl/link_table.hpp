// A table with a link in each row. Both ends come first, each with its LID, since names need not be unique.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "weftctl/format.hpp"
#include "weftctl/table.hpp"

namespace weft::ctl {

class LinkTable {
public:
    LinkTable(std::string_view from_heading, std::string_view to_heading, std::vector<Column> more)
        : table_(after({{from_heading}, {"LID", Align::right}, {to_heading}, {"LID", Align::right}},
                       std::move(more))) {}

    void add(const api::Port& from, const api::Port* to, std::vector<std::string> more) {
        table_.add(
            after({as_text(from.name), as_lid(from.lid), to != nullptr ? as_text(to->name) : "(unknown)",
                   as_lid(to != nullptr ? to->lid : Lid{})},
                  std::move(more)));
    }
    template <class End>
    void add(const api::Link<End>& link, std::vector<std::string> more) {
        add(*port_of(link.from), link.to ? port_of(*link.to) : nullptr, std::move(more));
    }

    std::string text() const { return table_.text(); }

private:
    template <class End>
    static const api::Port* port_of(const End& end) {
        if constexpr (std::same_as<End, api::Port>) {
            return &end;
        } else {
            return &end.port;
        }
    }

    template <class T>
    static std::vector<T> after(std::initializer_list<T> first, std::vector<T> rest) {
        rest.insert(rest.begin(), first);
        return rest;
    }

    Table table_;
};

}  // namespace weft::ctl
