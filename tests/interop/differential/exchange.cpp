#include "interop/differential/exchange.hpp"

#include <algorithm>
#include <sstream>
#include <stdexcept>

#include <fmt/ranges.h>

namespace weft::test::differential {
namespace {

std::string line_for(const Question& question, std::uint64_t transaction) {
    constexpr int long_wait = 20'000;  // milliseconds
    constexpr int short_wait = 500;
    ib_sa_mad_t mad{};
    mad.base_ver = 1;
    mad.mgmt_class = IB_MCLASS_SUBN_ADM;
    mad.class_ver = 2;
    mad.method = question.method;
    mad.trans_id = cl_hton64(transaction);
    mad.attr_id = question.attribute;
    mad.attr_mod = question.modifier;
    mad.sm_key = question.key;
    mad.comp_mask = question.mask;
    std::ranges::copy(question.record, std::begin(mad.data));
    return fmt::format("{:x} {:x}\n", question.may_be_ignored ? short_wait : long_wait,
                       fmt::join(bytes_of(mad), " "));
}

Reply reply_in(const std::string& line) {
    Bytes bytes;
    std::istringstream numbers{line};
    for (unsigned byte = 0; numbers >> std::hex >> byte;) bytes.push_back(static_cast<std::uint8_t>(byte));
    if (bytes.size() < IB_SA_MAD_HDR_SIZE) return {};
    const auto mad = read_as<ib_sa_mad_t>(bytes);
    Reply reply{true, mad.method, mad.attr_id, mad.status, mad.sm_key};
    std::size_t stride = ib_get_attr_size(mad.attr_offset);
    // These never come in tables, so their stride means nothing.
    if (mad.attr_id == IB_MAD_ATTR_CLASS_PORT_INFO) stride = sizeof(ib_class_port_info_t);
    if (mad.attr_id == IB_MAD_ATTR_INFORM_INFO) stride = sizeof(ib_inform_info_t);
    if (mad.status != 0 || stride == 0) return reply;

    const std::span data = std::span{bytes}.subspan(IB_SA_MAD_HDR_SIZE);
    const std::size_t length = mad.method == IB_MAD_METHOD_GETTABLE_RESP ? data.size() : stride;
    for (std::size_t at = 0; at < length && !reply.is_cut; at += stride) {
        // A ServiceRecord is too long even alone.
        const std::size_t size = std::min(stride, intact_bytes);
        reply.is_cut = at + size > intact_bytes;
        if (!reply.is_cut)
            reply.records.emplace_back(
                data.begin() + static_cast<std::ptrdiff_t>(at),
                data.begin() + static_cast<std::ptrdiff_t>(std::min(at + size, data.size())));
    }
    // It counts the manager's own packets.
    if (mad.attr_id == IB_MAD_ATTR_SMINFO_RECORD)
        reply.edit<ib_sminfo_record_t>([](auto& record) { record.sm_info.act_count = 0; });
    return reply;
}

}  // namespace

std::string describe(const Question& question) {
    return fmt::format("{} sends method {:#x}, attribute {:#x}, mask {:#x}, key {:#x}\n    {:02x}",
                       question.caller, question.method, cl_ntoh16(question.attribute),
                       cl_ntoh64(question.mask), cl_ntoh64(question.key), fmt::join(question.record, ""));
}

std::string describe(const Reply& reply) {
    if (!reply.came) return "no answer";
    std::string text = fmt::format("method {:#x}, status {:#x}{}", reply.method, cl_ntoh16(reply.status),
                                   reply.is_cut ? ", cut" : "");
    for (const Bytes& record : reply.records) text += fmt::format("\n    {:02x}", fmt::join(record, ""));
    return text;
}

std::vector<Reply> ask(const Ibsim& fabric, std::span<const Question> questions) {
    const ScratchFolder folder;
    std::vector<Reply> replies;
    while (replies.size() < questions.size()) {
        const std::string& caller = questions[replies.size()].caller;
        std::string text;
        std::size_t end = replies.size();
        for (; end < questions.size() && questions[end].caller == caller; ++end)
            text += line_for(questions[end], end + 1);

        const Outcome outcome = run(
            {{WEFT_SA_CLIENT, folder.write("requests", text)}, folder.path(), fabric.environment(caller)});
        std::istringstream lines{outcome.output};
        for (std::string line; std::getline(lines, line);) replies.push_back(reply_in(line));
        if (outcome.status != 0 || replies.size() != end)
            throw std::runtime_error{"sa-client failed: " + outcome.errors};
    }
    return replies;
}

}  // namespace weft::test::differential
