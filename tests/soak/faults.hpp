// Everything that goes wrong with cables, devices, MADs, managers and disks.
#pragma once

#include "soak/invariants.hpp"
#include "soak/stranger.hpp"

namespace weft::soak {

class Faults {
public:
    Faults(World& world, Promises& promises, Invariants& invariants)
        : world_(world), promises_(promises), invariants_(invariants) {}

    void pull_cable();
    void put_cable_back();
    void flap_link();
    void swap_hosts();
    void split();
    void merge();
    void reboot_switch();
    void reboot_host();
    void silence_or_wake_node();
    void upset_or_mend_agent();
    void change_weather();
    void send_garbage();

    void crash_manager();
    void start_manager();
    void stop_manager();
    void freeze_or_thaw_manager();
    void fill_or_free_disk();
    void copy_state();
    void lose_state();  // all of it, or a bit, or it goes back to the copy

    void start_or_stop_stranger();
    void let_stranger_lead();

    void start(Machine& machine);
    void end_all();  // but managers that are down stay so

private:
    using Cable = std::pair<sim::PortIndex, sim::PortIndex>;

    struct Copy {
        Machine* machine = nullptr;
        Promises::Moment moment;
        test::ScratchFolder folder;
    };

    std::vector<Cable> cables() const;
    void pull(Cable cable);
    void put_back(Cable cable);
    void crash(Machine& machine);

    World& world_;
    Promises& promises_;
    Invariants& invariants_;
    std::vector<Cable> pulled_;
    std::optional<std::string> silent_;
    std::optional<std::string> upset_;
    std::unique_ptr<Copy> copy_;
    std::optional<Stranger> stranger_;
};

}  // namespace weft::soak
