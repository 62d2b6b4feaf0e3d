#include "soak/rig/machine.hpp"

#include "config/settings_file.hpp"

namespace weft::soak {

class Machine::Tap final : public mad::Transport {
public:
    explicit Tap(Machine& machine) : machine_(machine), port_(machine.network_.attach(machine.name_)) {}

    void deliver_to(mad::Receiver* receiver) override { port_->deliver_to(receiver); }
    Result<> send(const mad::Packet& packet, Duration answer_within) override {
        const wire::Header header = packet.mad.header();
        if (header.is_smp() && header.attribute != wire::AttributeId::sm_info) {
            machine_.last_smp_ = machine_.loop_.now();
            if (header.method == wire::Method::set && machine_.on_write) machine_.on_write();
        }
        return port_->send(packet, answer_within);
    }
    Result<> send_table(const mad::Address& peer, wire::ConstBytes message) override {
        return port_->send_table(peer, message);
    }
    Result<> claim_subnet_manager() override { return port_->claim_subnet_manager(); }

private:
    Machine& machine_;
    std::unique_ptr<mad::Transport> port_;
};

Machine::Machine(EventLoop& loop, sim::Network& network, Disks& disks, std::string name, Log log)
    : loop_(loop), network_(network), disks_(disks), name_(std::move(name)), log_(std::move(log)) {}

Machine::~Machine() = default;

void Machine::write_secret() const {
    permissions(files_.write("secrets.yaml", "shared_secret: the-same-on-every-manager\n"),
                std::filesystem::perms::owner_read);
}

void Machine::set_disk_full(bool is_full) {
    has_full_disk_ = is_full;
    disks_.set_full(files_.path() / "state", is_full);
}

Result<> Machine::start() {
    auto transport = std::make_unique<Tap>(*this);
    const config::Sources sources{.overrides = overrides_, .default_folder = files_.path()};
    config::Settings settings = WEFT_TRY(config::load_settings(sources));
    manager::Options options{.sources = sources,
                             .settings = std::move(settings),
                             .state_folder = files_.path() / "state",
                             .seed = guid().value() << 16 | ++starts_};
    manager_ = WEFT_TRY(manager::Manager::start(loop_, *transport, log_, std::move(options)));
    transport_ = std::move(transport);
    return {};
}

void Machine::stop() {
    if (is_stopping()) return;
    end_ = loop_.after(600ms, [this] { crash(); });
    run(resign());
}

Task<> Machine::resign() {
    co_await manager_->resign();
    end_ = loop_.after(Duration::zero(), [this] { crash(); });
}

void Machine::crash() {
    end_ = {};
    commands_.cancel();
    manager_.reset();
    transport_.reset();
}

}  // namespace weft::soak
