#include "soak/rig/machine.hpp"

#include "config/settings_file.hpp"

namespace weft::soak {

class Machine::Tap final : public mad::Transport, private mad::Receiver {
public:
    explicit Tap(Machine& machine) : machine_(machine), port_(machine.network_.attach(machine.name_)) {
        port_->deliver_to(this);
    }

    void deliver_to(mad::Receiver* receiver) override { receiver_ = receiver; }
    void deliver_what_waits() {
        for (const mad::Packet& packet : std::exchange(waiting_, {})) on_packet(packet);
    }
    Result<> send(const mad::Packet& packet, Duration answer_within) override {
        const wire::Header header = packet.mad.header();
        if (header.is_smp() && header.attribute != wire::AttributeId::sm_info &&
            header.method == wire::Method::set && machine_.on_write)
            machine_.on_write(header);
        return port_->send(packet, answer_within);
    }
    Result<> send_rmpp(const mad::Address& peer, wire::ConstBytes message) override {
        return port_->send_rmpp(peer, message);
    }
    Result<> claim_subnet_manager() override { return port_->claim_subnet_manager(); }

private:
    void on_packet(const mad::Packet& packet) override {
        if (machine_.is_frozen()) {
            waiting_.push_back(packet);
        } else if (receiver_ != nullptr) {
            receiver_->on_packet(packet);
        }
    }
    void on_unanswered(const wire::Header& request) override {
        if (receiver_ != nullptr && !machine_.is_frozen()) receiver_->on_unanswered(request);
    }

    Machine& machine_;
    mad::Receiver* receiver_ = nullptr;
    std::vector<mad::Packet> waiting_;
    std::unique_ptr<mad::Transport> port_;
};

Machine::Machine(UnevenLoop& loop, sim::Network& network, Disks& disks, std::string name, Log log)
    : loop_(loop), network_(network), disks_(disks), name_(std::move(name)), log_(std::move(log)) {}

Machine::~Machine() = default;

void Machine::write_secret() const {
    permissions(files_.write("secrets.yaml", "shared_secret: the-same-on-every-manager\n"),
                std::filesystem::perms::owner_read);
}

void Machine::set_disk_full(bool is_full) {
    has_full_disk_ = is_full;
    disks_.set_full(state_folder(), is_full);
}

Result<> Machine::start() {
    auto transport = std::make_unique<Tap>(*this);
    const config::Sources sources{.overrides = overrides_, .default_folder = files_.path()};
    config::Settings settings = WEFT_TRY(config::load_settings(sources));
    manager::Options options{.sources = sources,
                             .settings = std::move(settings),
                             .state_folder = state_folder(),
                             .seed = guid().value() << 16 | ++starts_,
                             .oracle = &oracle};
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

std::optional<Problem> Machine::problem(std::string_view code) const {
    const std::vector<Problem> problems = manager_->status().problems;
    const auto found = std::ranges::find(problems, code, &Problem::code);
    return found != problems.end() ? std::optional{*found} : std::nullopt;
}

void Machine::freeze() {
    loop_.is_frozen = is_running();
}

void Machine::thaw() {
    if (!std::exchange(loop_.is_frozen, false)) return;
    for (Task<>& command : std::exchange(waiting_commands_, {})) run(std::move(command));
    transport_->deliver_what_waits();
}

void Machine::run(Task<> command) {
    if (is_frozen()) {
        waiting_commands_.push_back(std::move(command));
    } else {
        commands_.spawn(std::move(command));
    }
}

void Machine::crash() {
    end_ = {};
    loop_.is_frozen = false;
    waiting_commands_.clear();
    commands_.cancel();
    manager_.reset();
    transport_.reset();
}

}  // namespace weft::soak
