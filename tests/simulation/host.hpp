// A simulated host's side of subnet administration. The named requests are those that Linux sends.
#pragma once

#include <map>

#include "simulation/rig.hpp"
#include "weftctl/command.hpp"
#include "wire/notice.hpp"
#include "wire/records.hpp"

namespace weft::test {

using wire::ComponentMask;
using wire::Method;
using wire::Status;

template <class Record>
struct Answered {
    std::optional<Status> status;  // nothing if no answer came
    std::vector<Record> records;

    const Record& record() const { return records.at(0); }
};

class Host final : private mad::Receiver {
public:
    Host(Rig& rig, std::string name);
    Host(const Host&) = delete;
    Host& operator=(const Host&) = delete;
    ~Host() override = default;

    const std::string& name() const { return name_; }
    Lid lid() const { return rig_.network.lid({name_}); }
    Gid gid() const { return Gid::of_port(link_local_prefix, rig_.network.guid({name_})); }

    template <class Record>
    wire::Mad request(Method method, const Record& record, ComponentMask components) {
        wire::Mad mad = blank_request(method, Record::id, components);
        mad.set_payload(record);
        return mad;
    }
    wire::Mad blank_request(Method method, wire::AttributeId attribute, ComponentMask components = {});
    void send(const wire::Mad& request);
    bool has_answer_to(const wire::Mad& request) const;

    template <class Record>
    Answered<Record> exchange(const wire::Mad& request) {
        const std::vector<std::uint8_t> message = await(request);
        if (message.empty()) return {};
        const wire::Header header = wire::Codec<wire::Header>::decode(message);
        Answered<Record> answered{header.status};
        const std::size_t end =
            header.method == Method::get_table_response ? message.size() : wire::record_offset + 1;
        for (std::size_t at = wire::record_offset; header.status == Status::ok && at < end;
             at += Record::record_size)
            answered.records.push_back(wire::Codec<Record>::decode(wire::ConstBytes{message}.subspan(at)));
        return answered;
    }
    template <class Record>
    Answered<Record> ask(Method method, const Record& record, ComponentMask components) {
        return exchange<Record>(request(method, record, components));
    }
    template <class Record>
    std::vector<Record> table(const Record& record = {}, ComponentMask components = {}) {
        Answered<Record> answered = ask(Method::get_table, record, components);
        EXPECT_EQ(answered.status, Status::ok);
        return std::move(answered.records);
    }

    Answered<wire::PathRecord> ipoib_path(Gid destination, PKey key);
    Answered<wire::PathRecord> rdma_cm_path(Gid destination, PKey key, bool is_ipv6 = false);
    Answered<wire::MemberRecord> join_broadcast(PKey key);
    // Any other IP group, with the values of the broadcast group.
    wire::Mad join_request(Gid mgid, const wire::MemberRecord& broadcast, std::uint8_t state = 1);
    Answered<wire::MemberRecord> join(Gid mgid, const wire::MemberRecord& broadcast, std::uint8_t state = 1) {
        return exchange<wire::MemberRecord>(join_request(mgid, broadcast, state));
    }
    wire::Mad leave_request(Gid mgid, std::uint8_t state = 1);
    std::optional<Status> leave(Gid mgid, std::uint8_t state = 1) {
        return exchange<wire::MemberRecord>(leave_request(mgid, state)).status;
    }

    std::uint64_t key = 0;
    unsigned reports_to_ignore = 0;
    std::vector<wire::Notice> reports;  // those that it acknowledged
    wire::ReportedNotice last_report;

private:
    void on_packet(const mad::Packet& packet) override;
    void on_table(const mad::Packet& start, wire::ConstBytes message) override;
    void on_unanswered(const wire::Header& /*request*/) override {}
    std::vector<std::uint8_t> await(const wire::Mad& request);

    Rig& rig_;
    std::string name_;
    std::unique_ptr<mad::Transport> transport_;
    std::uint32_t last_transaction_ = 0;
    std::map<std::uint32_t, std::vector<std::uint8_t>> answers_;
};

Gid gid(std::string_view text);
ctl::Outcome run_weftctl(Rig& rig, const Site& site, const std::vector<std::string>& words);
// What weftctl prints for these words, errors included.
std::string weftctl(Rig& rig, const Site& site, const std::vector<std::string>& words);
inline std::string weftctl(Rig& rig, const std::vector<std::string>& words) {
    return weftctl(rig, rig.site, words);
}

}  // namespace weft::test
