// A request whose sender is known, and the answer that a handler gives to it.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "base/task.hpp"
#include "mad/transport.hpp"
#include "sa/matcher.hpp"
#include "sa/view.hpp"
#include "wire/records.hpp"

namespace weft::sa {

struct Request {
    View view;
    PortIndex caller;  // an end port
    bool is_trusted = false;
    mad::Packet packet;
    wire::Header header;
    wire::ComponentMask given;

    template <wire::Record Record>
    Record record() const {
        return packet.mad.payload<Record>();
    }
    Guid caller_guid() const { return view.fabric()[caller].guid; }
    bool sees(PortIndex port) const { return view.sees(caller, port); }
    bool sees(Guid port) const {
        const std::optional<PortIndex> index = view.fabric().find_end_port(port);
        return index && sees(*index);
    }

    // What the request says of a record's MTU, rate or lifetime, which counts only with its selector.
    template <class Code>
    wire::Selected<Code> wish(wire::Selected<Code> field, auto part) const {
        const auto selector = static_cast<unsigned>(part) - 1;
        return given.has(selector, part) ? field : wire::Selected<Code>{.selector = wire::Selector::best};
    }
    // Of a path or a group: it asks for an MTU or a rate that does not exist.
    template <wire::Record Record>
    bool has_unknown_code(const Record& asked) const {
        const auto is_unknown = [](auto wish) {
            return wish.selector != wire::Selector::best && magnitude(wish.code) == 0;
        };
        return is_unknown(wish(asked.mtu, Record::Part::mtu)) ||
               is_unknown(wish(asked.rate, Record::Part::rate));
    }
};

// The records of an answer, as they will go out.
class Table {
public:
    static constexpr std::size_t largest = std::size_t{64} << 20;  // bytes

    Table() = default;
    // It takes the records that match the request in these components.
    template <wire::Record Record>
    Table(const Request& request, const Record& asked, wire::ComponentMask components)
        : matcher_(asked, components, request.header.modifier), record_size_(Record::record_size) {}

    template <wire::Record Record>
    bool matches(const Record& record) {
        ++effort_;
        return matcher_.matches(bytes_of(record));
    }
    template <wire::Record Record>
    bool offer(const Record& record) {
        ++effort_;
        const RecordBytes bytes = bytes_of(record);
        const bool is_wanted = matcher_.matches(bytes);
        if (is_wanted) append(bytes, Record::record_size);
        return is_wanted;
    }
    template <wire::Record Record>
    void add(const Record& record) {
        append(bytes_of(record), Record::record_size);
    }

    wire::ConstBytes bytes() const {
        return wire::ConstBytes{message_}.subspan(std::min(message_.size(), wire::record_offset));
    }
    // The records behind this MAD's headers. To copy a large table would hold up other requests.
    wire::ConstBytes as_message(const wire::Mad& start) {
        message_.resize(wire::record_offset + bytes().size());
        std::copy_n(start.bytes.begin(), wire::record_offset, message_.begin());
        return message_;
    }
    std::size_t record_size() const { return record_size_; }
    std::size_t size() const { return record_size_ == 0 ? 0 : bytes().size() / record_size_; }

    // In records looked at, which is what a request costs its sender.
    std::size_t effort() const { return effort_; }
    void add_effort(std::size_t records) { effort_ += records; }

private:
    void append(const RecordBytes& record, std::size_t size) {
        record_size_ = size;
        constexpr std::size_t quick_to_copy = std::size_t{1} << 20;
        if (message_.empty()) message_.resize(wire::record_offset);
        // Pages that are never written cost nothing.
        if (message_.size() > quick_to_copy) message_.reserve(largest + quick_to_copy);
        message_.insert(message_.end(), record.data(), record.data() + size);
    }

    Matcher matcher_;
    std::size_t record_size_ = 0;
    std::size_t effort_ = 0;
    std::vector<std::uint8_t> message_;
};

// A search is made in small steps, so that other requests are served between those of a long one.
struct Answer {
    wire::Status status = wire::Status::ok;
    Table table;
    std::size_t steps = 0;
    std::function<void(const Request& request, std::size_t step, Table& table)> take_step;
    // Runs before the steps, for the few records that only a device has.
    std::function<Task<>(const Request& request, Table& table)> ask_devices;
    bool any_match_will_do = false;  // for a Get, which otherwise needs exactly one

    template <wire::Record Record>
    static Answer of(const Record& record) {
        Answer answer;
        answer.table.add(record);
        return answer;
    }
};

}  // namespace weft::sa
