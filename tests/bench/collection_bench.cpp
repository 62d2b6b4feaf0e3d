// What an image costs, from the first request to the saved totals, with traffic on every link.
#include <filesystem>
#include <optional>
#include <vector>

#include <benchmark/benchmark.h>
#include <malloc.h>

#include "base/virtual_loop.hpp"
#include "pm/collector.hpp"
#include "support/fabrics.hpp"
#include "support/scratch.hpp"

namespace weft::test {
namespace {

// Agents with 64-bit errors and no optional attributes, at next to no cost: all ports share one answer.
class BusyAgents final : public mad::Transport {
public:
    explicit BusyAgents(EventLoop& loop) : loop_(loop) {}

    void deliver_to(mad::Receiver* receiver) override { receiver_ = receiver; }
    Result<> claim_subnet_manager() override { return {}; }

    void count_ten_busy_seconds() {
        using enum wire::PortCounter;
        for (const auto counter : {xmit_words, rcv_words}) counters_[counter] += 20'000'000'000;
        for (const auto counter :
             {xmit_packets, rcv_packets, unicast_xmit_packets, unicast_rcv_packets, xmit_wait})
            counters_[counter] += 40'000'000;
        busy_.set_payload(counters_);
    }

    Result<> send(const mad::Packet& packet, Duration /*answer_within*/) override {
        answers_.push_back({packet.peer, answer(packet.mad)});
        if (!timer_.is_pending()) timer_ = loop_.after(10us, [this] { deliver(); });
        return {};
    }

private:
    wire::Mad answer(const wire::Mad& request) const {
        constexpr std::size_t first_counter = wire::payload_offset<wire::PortCountersExtended> + 8;
        const wire::AttributeId attribute = request.header().attribute;
        wire::Mad response = response_to(request);
        if (attribute == wire::PortCountersExtended::id) {
            std::copy(busy_.bytes.begin() + first_counter, busy_.bytes.end(),
                      response.bytes.begin() + first_counter);
        } else if (attribute == wire::ClassPortInfo::id) {
            response.set_payload(wire::ClassPortInfo{.capabilities = 0x9200, .capabilities2 = 2});
        } else {
            response = response_to(request, wire::Status::unsupported_attribute);
        }
        return response;
    }

    void deliver() {
        for (const mad::Packet& packet : std::exchange(answers_, {})) receiver_->on_packet(packet);
    }

    EventLoop& loop_;
    mad::Receiver* receiver_ = nullptr;
    wire::PortCountersExtended counters_;
    wire::Mad busy_;
    std::vector<mad::Packet> answers_;
    Timer timer_;
};

double heap_mib() {
    const auto heap = ::mallinfo2();
    return static_cast<double>(heap.uordblks + heap.hblkhd) / (1 << 20);
}

void collect_an_image(benchmark::State& state) {
    const auto snapshot =
        std::make_shared<const fabric::Snapshot>(fabric::Snapshot{three_level_fat_tree(36).build()});
    const ScratchFolder folder;
    VirtualLoop loop;
    BusyAgents agents{loop};
    mad::Dispatcher dispatcher{agents};
    const double heap_before = heap_mib();
    history::History images;
    std::optional<pm::Collector> collector;
    collector.emplace(loop, dispatcher, Log{}, images, config::CounterSettings{}, folder.path());
    collector->on_snapshot(snapshot);
    const auto take_image = [&] {
        agents.count_ten_busy_seconds();
        loop.run_for(10s);
    };
    loop.run_for(5s);
    take_image();
    for ([[maybe_unused]] auto iteration : state) take_image();

    state.counters["saved_MB"] =
        static_cast<double>(std::filesystem::file_size(folder.path() / "counter-totals")) / 1e6;
    state.counters["with_collector_MiB"] = heap_mib() - heap_before;
    collector.reset();
    state.counters["ten_images_MiB"] = heap_mib() - heap_before;
}
BENCHMARK(collect_an_image)->Iterations(10)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace weft::test
