#include <algorithm>

#include "compare/client/port.hpp"
#include "compare/client/verbs.hpp"
#include "sim/random.hpp"
#include "wire/records.hpp"

namespace weft::compare {
namespace {

wire::Mad path_query(Lid source, Lid destination) {
    using Part = wire::PathRecord::Part;
    wire::Mad query;
    query.set_header({.mad_class = wire::MadClass::subnet_administration,
                      .class_version = 2,
                      .method = wire::Method::get,
                      .attribute = wire::PathRecord::id});
    query.set_payload(wire::AdministrationHeader{
        .components = wire::ComponentMask::of(Part::source_lid, Part::destination_lid, Part::path_count)});
    query.set_payload(
        wire::PathRecord{.destination_lid = destination, .source_lid = source, .path_count = 1});
    return query;
}

}  // namespace

void ask_for_paths(Lid top, Duration duration) {
    const auto now = [] { return std::chrono::steady_clock::now(); };
    ClientPort port{wire::MadClass::subnet_administration};
    sim::Random random{1};
    const auto any_lid = [&] { return Lid{1 + random.below(top.value())}; };

    std::vector<TimePoint> asked_at;
    std::size_t granted = 0;
    Duration slowest{};
    const TimePoint began = now();
    for (std::size_t answered = 0;; ++answered) {
        while (asked_at.size() < answered + client_window && now() < began + duration) {
            const Lid source = any_lid();
            asked_at.push_back(now());
            port.send(path_query(source, any_lid()), static_cast<std::uint32_t>(asked_at.size()));
        }
        if (answered == asked_at.size()) break;
        const ClientPort::Answer answer = port.receive();
        slowest = std::max<Duration>(slowest, now() - asked_at.at(answer.number - 1));
        granted += answer.is_good ? 1 : 0;
    }
    fmt::print("{} {}\n", static_cast<double>(granted) / to_seconds(now() - began), to_seconds(slowest));
}

}  // namespace weft::compare
