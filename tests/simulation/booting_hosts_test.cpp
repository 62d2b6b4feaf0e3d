// Honest hosts boot in every way, while tenants try to pass for them.
#include <random>

#include "simulation/gpu_rack.hpp"

namespace weft::test {
namespace {

constexpr unsigned honest_hosts = 5;  // machines 1 to 5, each in a tenant of its own
constexpr unsigned machines = 8;      // 6 and 7 are the cheats' tenant, and 8 is made from a copied disk
constexpr unsigned most_cards = 8;
constexpr unsigned cheats_key = 0x8066;
constexpr unsigned storage_key = 0x0070;

class BootingHosts : public ::testing::TestWithParam<unsigned>, protected GpuRack {
protected:
    BootingHosts() : GpuRack(machines, most_cards, GetParam()) {}

    unsigned draw(unsigned count) { return static_cast<unsigned>(random_() % count); }
    template <class T>
    T one_of(std::initializer_list<T> choices) {
        return std::data(choices)[draw(static_cast<unsigned>(choices.size()))];
    }
    Duration any_delay() { return one_of<Duration>({0ms, 1ms, 5ms, 50ms, 300ms, 2s, 20s}); }
    void at(Duration time, std::function<void()> action) { script_.emplace(time, std::move(action)); }

    static unsigned key_of(unsigned machine) { return 0x8010 + machine; }

    std::string describe(const std::string& name, unsigned rail) const {
        const std::array<std::string, 4> devices{
            fmt::format("mlx5_{}", rail), fmt::format("HCA-{}", rail + 1), fmt::format("ibp{}s0", 24 + rail),
            fmt::format("mlx5_{} port 1", rail)};
        return name + ' ' + devices.at(naming_);
    }

    std::string any_form_of(unsigned machine) {
        return fmt::format("{}0{}{}", one_of({"gpu", "GPU"}), machine,
                           one_of({"", "", ".lab", ".lab.example.org"}));
    }

    std::string policy() {
        std::string text = "partitions:\n";
        for (unsigned machine = 1; machine <= honest_hosts; ++machine) {
            text += fmt::format("  - {{name: t{}, pkey: {:#x}, full: [gpu0{}{}], exclusive: true}}\n",
                                machine, key_of(machine), machine, one_of({"", ".lab.example.org"}));
        }
        std::string cheats = "gpu06";
        for (unsigned rail = 0; rail < most_cards; ++rail) cheats += fmt::format(", {}", guid(7, rail));
        return text + fmt::format("  - {{name: cheats, pkey: {:#x}, full: [{}]}}\n", cheats_key, cheats) +
               fmt::format("  - {{name: storage, pkey: {:#x}, limited: [hosts]}}\n", storage_key);
    }

    void plan_boot(unsigned machine) {
        const Duration start = any_delay();
        for (unsigned rail = 0; rail < cards_[machine]; ++rail) {
            std::vector<std::string> shown;
            for (unsigned early = draw(4); early > 0; --early) {
                const std::string name =
                    one_of({"", "(none)", "localhost", "ubuntu", "fedora.example.org", "ip-10-0-0-7"});
                shown.push_back(draw(3) == 0 ? std::string{factory_name} : describe(name, rail));
            }
            shown.push_back(describe(any_form_of(machine), rail));
            Duration time = start + any_delay();
            at(time, [=, this] { plug(machine, rail, shown.front()); });
            for (const std::string& description : shown)
                at(time += any_delay(),
                   [=, this] { rig.network.rename(card_id(machine, rail), description); });
        }
    }

    void plan_cheat() {
        const unsigned machine = 6 + draw(2);
        const unsigned rail = draw(most_cards);
        const std::string description = describe(any_form_of(1 + draw(honest_hosts)), draw(most_cards + 2));
        const Guid made_up{0x0002c903'77000001 + (16 * ++guids_made_up_)};
        const bool changes_guid = draw(2) == 0;
        at(any_delay() + any_delay(), [=, this] {
            if (changes_guid) replace_card(machine, rail, made_up, description);
            if (!changes_guid) rig.network.rename(card_id(machine, rail), description);
        });
    }

    void play() {
        Duration now{};
        for (const auto& [time, action] : std::exchange(script_, {})) {
            if (time > now) rig.loop.run_for(time - std::exchange(now, time));
            action();
        }
        rig.loop.run_for(40s);
    }

    // By the switches, since those decide what a card can use.
    std::vector<std::string> keys_that_are_not_theirs() const {
        std::vector<std::string> found;
        for (unsigned rail = 0; rail < most_cards; ++rail) {
            for (unsigned machine = 1; machine <= machines; ++machine) {
                const unsigned if_cheat = machine < machines ? cheats_key : 0;
                const unsigned own = machine <= honest_hosts ? key_of(machine) : if_cheat;
                for (const PKey key : rig.network.pkey_table({fmt::format("rail{}", rail), machine})) {
                    if (key.is_valid() && key.base() != default_partition && key.value() != storage_key &&
                        key.value() != own)
                        found.push_back(fmt::format("{} has {}", card_id(machine, rail), key));
                }
            }
        }
        return found;
    }

    std::mt19937 random_{GetParam()};
    unsigned naming_ = draw(4);
    std::map<unsigned, unsigned> cards_;
    std::multimap<Duration, std::function<void()>> script_;
    unsigned guids_made_up_ = 0;
};

TEST_P(BootingHosts, EveryHonestCardGetsItsKeysWithNoCommandAndNoOtherGainsOne) {
    for (unsigned rail = 0; rail < most_cards; ++rail) {
        plug(6, rail, describe("gpu06", rail));
        plug(7, rail, std::string{factory_name});
    }
    start(policy());
    std::vector<std::string> leaks;
    rig.network.after_each_set([&](const sim::AppliedSet& set) {
        if (set.header.attribute == wire::AttributeId::pkey_table && leaks.empty())
            leaks = keys_that_are_not_theirs();
    });
    for (unsigned machine = 1; machine <= honest_hosts; ++machine) {
        cards_[machine] = 1 + draw(most_cards);
        plan_boot(machine);
    }
    for (unsigned tricks = 0; tricks < 16; ++tricks) plan_cheat();
    if (draw(2) == 0) {
        at(any_delay(), [this] {
            rig.site.crash();
            rig.site.start();
        });
    }
    play();

    const unsigned original = 1 + draw(honest_hosts);
    for (unsigned rail = 0; rail < cards_[original]; ++rail) {
        const std::string description = describe(any_form_of(original), rail);
        at(any_delay(), [=, this] { plug(machines, rail, description); });
    }
    play();

    EXPECT_THAT(leaks, IsEmpty());
    for (const auto& [machine, cards] : cards_)
        EXPECT_EQ(rails_with(key_of(machine), machine),
                  std::string(cards, 'x') + std::string(most_cards - cards, '.'))
            << "machine " << machine;
}

INSTANTIATE_TEST_SUITE_P(Seeds, BootingHosts, ::testing::Range(1U, 41U));

}  // namespace
}  // namespace weft::test
